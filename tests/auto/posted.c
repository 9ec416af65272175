/* Posted operations that reach one endpoint by several transports. */
#include "auto.h"

#include "support/contention.h"
#include "support/pattern.h"
#include "support/posting.h"

static const char *const schemes[] = {"cci", "sock", "tcp"};

enum {
	SCHEMES = COUNT_OF(schemes)
};

static void start_near(void)
{
	library_start(&(struct device_spec){"auto", near.addresses[IPV4], NULL}, NULL);
}

static struct pair pair_open_by(size_t scheme, const struct node *from, const struct node *to)
{
	connect_start(from, plain_uri(schemes[scheme], to->uri), CCI_CONN_ATTR_RO, 1, 0);
	struct pair ends = pair_accept(from, to, 1);

	EXPECT_CARRIED_BY(ends.client, scheme ? schemes[scheme] : "sm");
	return ends;
}

START_TEST(atomics_are_atomic_across_transports)
{
	struct contender contenders[SCHEMES];

	prepare_ends(&near, IPV4, "auto");
	peer_launch(&peer, NULL);
	for (size_t i = 0; i < SCHEMES; i++) {
		struct node initiator = node_open();

		contenders[i].connection =
			connect_to(&initiator, plain_uri(schemes[i], peer.uri), CCI_CONN_ATTR_RO);
		contenders[i].key = cci_rma_key(&peer.region.handle);
		EXPECT_CARRIED_BY(contenders[i].connection, i ? schemes[i] : "sm");
	}
	expect_atomic_additions(contenders, SCHEMES, peer.region.bytes);
	peer_stop(&peer);
}
END_TEST

START_TEST(one_receive_queue_matches_messages_of_every_transport)
{
	struct region message = region_allocate(MIB(1), 1);
	struct region buffer = region_allocate(message.length, 0);

	start_near();
	client = node_open();
	struct node server = node_open();

	for (size_t i = 0; i < SCHEMES; i++)
		POST(&server, RECV, .context = CONTEXT(i), PART(buffer.bytes, buffer.length));
	struct pair ends[SCHEMES];

	for (size_t i = 0; i < SCHEMES; i++)
		ends[i] = pair_open_by(i, &client, &server);
	for (uint32_t i = 0; i < SCHEMES; i++) {
		pattern_fill(message.bytes, message.length, i + 1);
		POST(&client, SEND, .connection = ends[i].client, .flags = CCI_FLAG_BLOCKING,
		     PART(message.bytes, message.length));
		ck_assert_ptr_eq(EXPECT_NEXT(&server, MATCH, i, CCI_SUCCESS).connection,
				 ends[i].server);
		ck_assert(region_holds(&buffer, i + 1));
	}
}
END_TEST

START_TEST(sender_has_one_address_whichever_transport_it_takes)
{
	start_near();
	struct node server = node_open_addressed(NULL);

	for (uint32_t i = 0; i < SCHEMES; i++) {
		struct node sender = node_open_addressed(NULL);
		cci_address_t source = address_insert(&server, sender.uri);

		ck_assert_uint_eq(address_insert(&server, plain_uri(schemes[i], sender.uri)),
				  source);
		POST(&server, RECV, .address = source, .context = CONTEXT(i));
		POST(&sender, SEND, .flags = CCI_FLAG_BLOCKING,
		     .address = address_insert(&sender, plain_uri(schemes[i], server.uri)));
		ck_assert_uint_eq(EXPECT_NEXT(&server, MATCH, i, CCI_SUCCESS).details.address,
				  source);
	}
}
END_TEST

void add_posted_tests(Suite *suite)
{
	TCase *topic = testbed_add_topic(suite, "posted");

	tcase_add_test(topic, atomics_are_atomic_across_transports);
	tcase_add_test(topic, one_receive_queue_matches_messages_of_every_transport);
	tcase_add_test(topic, sender_has_one_address_whichever_transport_it_takes);
}
