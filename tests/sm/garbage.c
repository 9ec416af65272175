/* Scribbles on shared memory. */
#include "suite.h"

#include <sys/mman.h>

enum {
	ROUNDS = 30,
	BURST = 8,
	VICTIM_TIMEOUT_US = 50000,
	/* The control words and the data that light traffic uses. */
	BUSY_BYTES = 4096,
	BOARD_BYTES = 64,
	CONNECTIONS = 20
};

/* A mapping of our own outlives the library's, and is no race to a sanitizer. */
static uint8_t *map_again(const char *name, size_t *length)
{
	struct mapping first;

	ck_assert_uint_eq(find_mappings(name, &first, 1), 1);
	*length = first.end - first.start;

	void *bytes = mremap((void *)first.start, 0, *length, MREMAP_MAYMOVE);

	REQUIRE(bytes != MAP_FAILED, "mremap: %s", strerror(errno));
	return bytes;
}

/* Whatever the other connections raise meanwhile is ignored. */
static void expect_echo(const struct node *node, cci_connection_t *connection, uint32_t number)
{
	bool is_back = false;

	EXPECT_OK(send_numbered(connection, number, 500, CCI_FLAG_SILENT));
	while (!is_back) {
		cci_event_t *event = next_event(node);

		is_back = event->type == CCI_EVENT_RECV && event->recv.connection == connection;
		if (is_back)
			check_message(event, number, 500);
		EXPECT_OK(cci_return_event(event));
	}
}

/* The peer is paused, so that the garbage also lands on chunks that it has yet to read. */
static void spoil_a_burst(const struct peer *peer, cci_connection_t *victim, uint8_t *rings,
			  size_t length, uint64_t *seed)
{
	child_pause(&peer->process);
	for (int i = 0; i < BURST; i++)
		(void)send_numbered(victim, 0, draw(seed, 200), CCI_FLAG_SILENT);
	for (int i = 0; i < BURST; i++) {
		uint8_t *at = rings + draw(seed, 2) * length / 2 + draw(seed, BUSY_BYTES / 4) * 4;

		if (draw(seed, 2))
			pattern_fill(at, 1 + draw(seed, 24), draw(seed, 1 << 20));
		else
			at[draw(seed, 3)] ^= (uint8_t)(1 << draw(seed, 8));
	}
	child_resume(&peer->process);
}

START_TEST(garbage_in_a_ring_breaks_that_connection_only)
{
	struct peer peer = peer_start(&(struct peer_spec){.device = sm_device});
	uint64_t seed = (uint64_t)_i;
	size_t length = 0;

	library_start(&sm_device, NULL);

	struct node client = _i % 2 ? node_open() : poller_open();
	cci_connection_t *victim = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	uint8_t *rings = map_again("memfd:cci-rings", &length);
	cci_connection_t *bystander = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	uint32_t round = 0;

	option_set(victim, CCI_OPT_CONN_SEND_TIMEOUT, VICTIM_TIMEOUT_US);
	for (; round < ROUNDS; round++) {
		spoil_a_burst(&peer, victim, rings, length, &seed);
		expect_echo(&client, bystander, round);
	}
	/* Whatever has survived so far does not survive this. */
	WAIT_UNTIL((memset(rings, 0xee, length), send_numbered(victim, 0, 8, CCI_FLAG_SILENT)) ==
		   CCI_ERR_DISCONNECTED);
	expect_echo(&client, bystander, round);
	EXPECT_OK(cci_disconnect(bystander));
	peer_stop(&peer);
}
END_TEST

START_TEST(impossible_header_is_counted_at_once)
{
	const uint32_t header = 0xc5a7ffff;
	struct peer peer = peer_start(&(struct peer_spec){.device = sm_device});
	size_t length = 0;

	library_start(&sm_device, NULL);

	struct node client = node_open();
	cci_connection_t *victim = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	uint8_t *rings = map_again("memfd:cci-rings", &length);

	child_pause(&peer.process);
	EXPECT_OK(send_numbered(victim, 1, 8, 0));
	for (size_t at = 256; at < BUSY_BYTES; at += 64)
		memcpy(rings + at, &header, sizeof(header));
	child_resume(&peer.process);
	expect_completion(&client, 1, CCI_ERR_DISCONNECTED);
	ck_assert_uint_eq(peer_report(&peer).stats.dropped_malformed, 1);
	peer_stop(&peer);
}
END_TEST

static void send_when_told(int channel, const void *argument)
{
	cci_connection_t *connections[CONNECTIONS];
	char uri[NODE_URI_BYTES];

	(void)argument;
	library_start(&sm_device, NULL);

	struct node node = node_open();

	channel_receive(channel, uri, sizeof(uri));
	for (int i = 0; i < CONNECTIONS; i++)
		connections[i] = connect_to(&node, uri, CCI_CONN_ATTR_RO);
	for (uint32_t i = 0; i < 5 * CONNECTIONS; i++) {
		sleep_ms(1);
		EXPECT_OK(send_numbered(connections[i % CONNECTIONS], i, 8, CCI_FLAG_BLOCKING));
	}
	EXPECT_OK(cci_finalize());
}

/* Every peer can write to the board. The first run wipes its bits, and the second sets them. */
START_TEST(garbage_on_the_board_loses_no_message)
{
	struct child sender = child_start(send_when_told, NULL);
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;
	size_t length = 0;

	library_start(&sm_device, NULL);

	struct node server = poller_open();
	uint8_t *board = map_again("memfd:cci-board", &length);

	channel_send(sender.channel, server.uri, sizeof(server.uri));
	for (uint32_t received = 0; received < 5 * CONNECTIONS;) {
		cci_event_t *event = NULL;

		REQUIRE(now_ms() < give_up_ms, "message %u is lost", received);
		memset(board, -_i, BOARD_BYTES);
		if (cci_get_event(server.endpoint, &event) != CCI_SUCCESS)
			continue;
		if (event->type == CCI_EVENT_CONNECT_REQUEST)
			EXPECT_OK(cci_accept(event, NULL));
		else if (event->type == CCI_EVENT_RECV)
			check_message(event, received++, 8);
		EXPECT_OK(cci_return_event(event));
	}
	child_join(&sender);
}
END_TEST

void add_garbage_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "garbage");

	tcase_add_loop_test(topic, garbage_in_a_ring_breaks_that_connection_only, 0, 12);
	tcase_add_test(topic, impossible_header_is_counted_at_once);
	tcase_add_loop_test(topic, garbage_on_the_board_loses_no_message, 0, 2);
}
