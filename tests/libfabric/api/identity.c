/* Endpoints of the library's own that are not who they say, or not who was expected. */
#include "topics.h"

#include "conformance/posted/impostor.h"
#include "util/bytes.h"

enum {
	INVITE = 3,
	WELCOME = 5
};

static struct sockaddr_in name_of_node(const struct node *node)
{
	uint16_t port = (uint16_t)strtoul(uri_port(node->uri), NULL, 10);

	return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
}

/* The provider's untagged messages are on the channel 0. */
static void send_from_node(const struct node *node, uint32_t number)
{
	struct iovec part = {bytes_new(SMALL_BYTES, number), SMALL_BYTES};
	cci_op_t op = {.size = sizeof(op),
		       .kind = CCI_OP_SEND,
		       .flags = CCI_FLAG_BLOCKING,
		       .parts = &part,
		       .part_count = 1};
	char uri[NODE_URI_BYTES];

	fi_av_straddr(site.av, (struct sockaddr_in[]){name_of(&receiver.ep->fid)}, uri,
		      &(size_t){sizeof(uri)});
	EXPECT_OK(cci_address_insert(node->endpoint, uri, &op.address));
	EXPECT_OK(cci_post(node->endpoint, &op));
}

static int peek_at(const struct node *node)
{
	return cci_peek(node->endpoint, &(cci_op_t){.size = sizeof(cci_op_t), .kind = CCI_OP_RECV},
			&(cci_details_t){0}, sizeof(cci_details_t));
}

static fi_addr_t source_of_receive(uint32_t number)
{
	return EXPECT_DONE(receiver.rx_cq, number, FI_RECV).source;
}

START_TEST(an_impostor_is_not_the_source_that_it_claims_and_gets_nothing_of_its)
{
	struct fi_info *hints = hints_new(FI_EP_RDM);

	hints->caps |= FI_SOURCE | FI_DIRECTED_RECV;
	site_open_with(hints);
	receiver = side_open();
	library_init();

	struct node victim = node_open_addressed(NULL);
	struct node impostor = node_open_addressed(NULL);
	fi_addr_t to_victim = av_insert(site.av, name_of_node(&victim));

	pose_as(impostor.endpoint, victim.endpoint);
	POST(fi_recv(receiver.ep, bytes_new(SMALL_BYTES, 0), SMALL_BYTES, NULL, to_victim,
		     CONTEXT(1)));
	post_receive(receiver.ep, 2);
	send_from_node(&impostor, 2);
	EXPECT_EQUAL(source_of_receive(2), FI_ADDR_NOTAVAIL);
	post_send(receiver.ep, to_victim, 3);
	EXPECT_DONE(receiver.tx_cq, 3, FI_SEND);
	EXPECT_OK(peek_at(&victim));
	EXPECT_STATUS(peek_at(&impostor), CCI_ENOMSG);
	send_from_node(&victim, 1);
	EXPECT_EQUAL(source_of_receive(1), to_victim);
	node_close(&victim);
	node_close(&impostor);
	EXPECT_OK(cci_finalize());
}
END_TEST

/* Accepts the next request, and answers with a greeting that names the node, if there is one. */
static void greet_caller(const struct node *node, uint8_t kind, uint64_t countersign,
			 const struct node *named)
{
	uint8_t bytes[64];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	write_u32(&writer, 0x66690002);
	write_u8(&writer, kind);
	write_u32(&writer, 0);
	write_u64(&writer, 1);
	write_u64(&writer, 2);
	write_u64(&writer, countersign);
	if (named)
		write_bytes(&writer, (struct sockaddr_in[]){name_of_node(named)},
			    sizeof(struct sockaddr_in));
	accept_next(node, 1);
	EXPECT_OK(cci_send(expect_accept(node, 1), bytes, (uint32_t)(sizeof(bytes) - writer.left),
			   NULL, CCI_FLAG_SILENT));
}

/* As when the server is behind NAT, and another endpoint has its private address here. */
START_TEST(a_client_is_connected_only_to_the_endpoint_that_invited_it)
{
	const uint64_t countersign = 3;
	bool is_stranger = _i;
	struct fi_eq_cm_entry entry;
	uint32_t type = 0;

	site_open(FI_EP_MSG);
	sender = side_prepare(site.info, (struct side_spec){0});
	library_init();

	struct node passive = node_open();
	struct node invited_to = node_open();

	start_connect(&sender, &(struct listener){.name = name_of_node(&passive)}, NULL, 0);
	greet_caller(&passive, INVITE, countersign, &invited_to);
	greet_caller(&invited_to, WELCOME, is_stranger ? 0 : countersign, NULL);
	EXPECT_RESULT(fi_eq_sread(sender.eq, &type, &entry, sizeof(entry), PATIENCE_MS, 0),
		      is_stranger ? -FI_EAVAIL : (ssize_t)sizeof(entry));
	node_close(&passive);
	node_close(&invited_to);
	EXPECT_OK(cci_finalize());
}
END_TEST

void add_identity(TCase *topic)
{
	if (!on_cci())
		return;
	tcase_add_test(topic, an_impostor_is_not_the_source_that_it_claims_and_gets_nothing_of_its);
	tcase_add_loop_test(topic, a_client_is_connected_only_to_the_endpoint_that_invited_it, 0,
			    2);
}
