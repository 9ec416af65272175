/* Sends every kind of sock datagram and frame on loopback, for check.py to capture. */
#include "support/key.h"
#include "support/posting.h"
#include "support/runner.h"

#define KEY UINT64_C(0x1122334455667788)

enum {
	CHANNEL = 7,
	TAG = 0xabc,
	LABEL = 9,
	SIDE_DATA = 0xdef,
	OFFSET = 64,
	/* Of three datagrams, so that the next frame starts in the middle of one. */
	WRITE_BYTES = 3000,
	REGION_BYTES = 4096
};

static const struct device_spec device = {"sock", "127.0.0.1", "mtu = 1500"};
static struct node client;
static struct node server;

static void open_nodes(const char *lines)
{
	library_start(&device, lines);
	client = node_open();
	server = node_open();
}

static void finalize(void)
{
	EXPECT_OK(cci_finalize());
}

static void say(cci_connection_t *connection, const struct node *listener, const char *text)
{
	EXPECT_OK(cci_send(connection, text, (uint32_t)strlen(text), NULL, CCI_FLAG_BLOCKING));
	EXPECT_OK(cci_return_event(expect_event(listener, CCI_EVENT_RECV)));
}

static void access_memory(cci_connection_t *connection)
{
	static uint64_t regions[2][REGION_BYTES / sizeof(uint64_t)];
	cci_rma_handle_t *local = NULL;
	cci_rma_handle_t *remote = NULL;
	cci_region_t region = {sizeof(region), CCI_FLAG_READ | CCI_FLAG_WRITE, regions[0],
			       REGION_BYTES, .key = KEY};
	uint64_t word = 1;

	EXPECT_OK(cci_rma_expose(server.endpoint, &region, &remote));
	region.start = regions[1];
	EXPECT_OK(cci_rma_expose(client.endpoint, &region, &local));
	EXPECT_OK(cci_rma(connection, "done", 4, local, 0, remote, OFFSET, WRITE_BYTES, NULL,
			  CCI_FLAG_WRITE | CCI_FLAG_BLOCKING));
	EXPECT_OK(cci_return_event(expect_event(&server, CCI_EVENT_RECV)));
	POST(&client, WRITE, .connection = connection, PART("abcdefgh", 8), .key = KEY,
	     .channel = CHANNEL, .data = SIDE_DATA, .flags = CCI_FLAG_DATA | CCI_FLAG_BLOCKING);
	POST(&client, READ, .connection = connection, PART(regions[1], 8), .key = KEY,
	     .flags = CCI_FLAG_BLOCKING);
	POST(&client, ATOMIC, .connection = connection, PART(&word, sizeof(word)), .key = KEY,
	     .offset = OFFSET, .atomic = CCI_ATOMIC_XOR, .datatype = CCI_UINT64,
	     .flags = CCI_FLAG_BLOCKING);
}

static void send_tagged(cci_connection_t *connection, int flags)
{
	char text[3];

	POST(&server, RECV, PART(text, sizeof(text)), .channel = CHANNEL, .tag = TAG);
	POST(&client, SEND, .connection = connection, PART("tag", 3), .channel = CHANNEL,
	     .tag = TAG, .label = LABEL, .flags = flags | CCI_FLAG_BLOCKING);
	EXPECT_NEXT(&server, MATCH, 0, CCI_SUCCESS);
}

static void stall(cci_connection_t *connection)
{
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	EXPECT_OK(cci_send(connection, "first", 5, NULL, CCI_FLAG_SILENT));
	EXPECT_OK(cci_send(connection, "second", 6, NULL, CCI_FLAG_SILENT));
	WAIT_UNTIL(connection_stats(connection).rnr_received > 0);
	for (int i = 0; i < 2; i++)
		EXPECT_OK(cci_return_event(expect_event(&server, CCI_EVENT_RECV)));
}

static void leave_with_an_offer_and_withdraw_it(void)
{
	cci_connection_t *connection = pair_open(&client, &server, CCI_CONN_ATTR_RO).client;

	option_set(server.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
	POST(&client, SEND, .connection = connection, PART("tag", 3), .context = CONTEXT(2),
	     .flags = CCI_FLAG_AT_MATCH);
	uint64_t heard = node_stats(&client).packets_received;

	EXPECT_OK(cci_disconnect(connection));
	WAIT_UNTIL(node_stats(&client).packets_received > heard);
	EXPECT_OK(cci_cancel(client.endpoint, CONTEXT(2)));
	expect_completion(&client, 2, CCI_ECANCELED);
	EXPECT_OK(cci_return_event(expect_event(&server, CCI_EVENT_CLOSED)));
}

static void be_rejected(void)
{
	EXPECT_OK(cci_connect(client.endpoint, server.uri, "let me in", 9, CCI_CONN_ATTR_RU,
			      CONTEXT(1), 0, NULL));
	cci_event_t *request = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);

	EXPECT_OK(cci_reject(request));
	EXPECT_OK(cci_return_event(request));
	expect_connect(&client, 1, CCI_ECONNREFUSED);
}

static void hang_up(cci_connection_t *connection)
{
	option_set(server.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
	EXPECT_OK(cci_disconnect(connection));
	EXPECT_OK(cci_return_event(expect_event(&server, CCI_EVENT_CLOSED)));
}

START_TEST(clear)
{
	open_nodes(NULL);
	be_rejected();
	cci_connection_t *connection = pair_open(&client, &server, CCI_CONN_ATTR_RO).client;

	say(connection, &server, "hello");
	access_memory(connection);
	send_tagged(connection, 0);
	send_tagged(connection, CCI_FLAG_AT_MATCH);
	say(pair_open(&client, &server, CCI_CONN_ATTR_UU).client, &server, "unreliable");
	connect_to(&server, "sock://239.1.2.3:7000", CCI_CONN_ATTR_UU_MC_RX);
	say(connect_to(&client, "sock://239.1.2.3:7000", CCI_CONN_ATTR_UU_MC_TX), &server, "all");
	stall(connection);
	hang_up(connection);
	leave_with_an_offer_and_withdraw_it();
}
END_TEST

START_TEST(keyed)
{
	struct key_file key = key_file_create(FIRST_KEY);

	open_nodes(key.setting);
	cci_connection_t *connection = pair_open(&client, &server, CCI_CONN_ATTR_RO).client;

	say(connection, &server, "secret");
	hang_up(connection);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("traffic");
	TCase *topic = runner_add_topic(suite, "traffic", NULL, finalize);

	tcase_add_test(topic, clear);
	if (HAS_OPENSSL)
		tcase_add_test(topic, keyed);
	return runner_run(suite);
}
