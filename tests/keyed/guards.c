/* What someone on the path can see and do. Tests that also run with no key show that they could. */
#include "fixture.h"
#include "relay.h"
#include "sock/wire.h"

#include <unistd.h>

enum {
	PAYLOAD_BYTES = 200,
	SAMPLE_BYTES = 16,
	KEEPALIVE_MS = 2000,
	/* A header, with or without an ack, and the seal add less than this. */
	MOST_OVERHEAD = 200
};

enum seed {
	CONNECT_DATA = 1,
	MESSAGE,
	REPLY,
	WRITTEN,
	UNTOUCHED
};

static struct node client;
static struct node server;
static struct pair pair;
static struct region source;
static struct region target;

static void connect_through_relay(enum transport transport, bool has_key)
{
	uint8_t data[PAYLOAD_BYTES];

	device_add("test", transport, has_key ? FIRST_KEY : NULL);
	library_init();
	client = node_open();
	server = node_open();
	source = region_open(&client, PAYLOAD_BYTES, WRITTEN, READ_AND_WRITE);
	target = region_open(&server, PAYLOAD_BYTES, UNTOUCHED, READ_AND_WRITE);
	pattern_fill(data, sizeof(data), CONNECT_DATA);
	EXPECT_OK(cci_connect(client.endpoint,
			      relay_start(transport == TCP ? SOCK_STREAM : SOCK_DGRAM, &server),
			      data, sizeof(data), CCI_CONN_ATTR_RO, CONTEXT(1), 0, NULL));
	pair = pair_accept(&client, &server, 1);
}

static void teardown_relay(void)
{
	teardown_library();
	relay_stop();
}

static void transfer(int direction)
{
	EXPECT_OK(region_transfer(pair.client, &source, &target, 1, direction));
	expect_completion(&client, 1, CCI_SUCCESS);
}

static bool capture_shows(enum seed seed)
{
	uint8_t payload[PAYLOAD_BYTES];

	pattern_fill(payload, sizeof(payload), seed);
	for (size_t at = 0; at + SAMPLE_BYTES <= sizeof(payload); at += SAMPLE_BYTES)
		if (relay_saw(payload + at, SAMPLE_BYTES))
			return true;
	return false;
}

START_TEST(capture_shows_payloads_only_without_a_key)
{
	const bool has_key = _i % 2;

	connect_through_relay(_i / 2, has_key);
	EXPECT_OK(send_numbered(pair.client, MESSAGE, PAYLOAD_BYTES, CCI_FLAG_SILENT));
	expect_message(&server, MESSAGE, PAYLOAD_BYTES);
	EXPECT_OK(send_numbered(pair.server, REPLY, PAYLOAD_BYTES, CCI_FLAG_SILENT));
	expect_message(&client, REPLY, PAYLOAD_BYTES);
	transfer(CCI_FLAG_READ);
	ck_assert(region_holds(&source, UNTOUCHED));
	pattern_fill(source.bytes, source.length, WRITTEN);
	transfer(CCI_FLAG_WRITE);
	ck_assert(region_holds(&target, WRITTEN));

	for (enum seed seed = CONNECT_DATA; seed <= UNTOUCHED; seed++)
		REQUIRE(capture_shows(seed) != has_key, "payload %d %s", seed,
			has_key ? "shows" : "does not show");
}
END_TEST

static const struct datagram *hold_a_write(void)
{
	relay_hold(PAYLOAD_BYTES, PAYLOAD_BYTES + MOST_OVERHEAD);
	EXPECT_OK(region_transfer(pair.client, &source, &target, 1, CCI_FLAG_WRITE));
	return relay_await_held();
}

static void expect_the_connection_to_go_on(void)
{
	expect_no_event(&server);
	relay_release();
	expect_completion(&client, 1, CCI_SUCCESS);
	expect_delivery(pair.client, &server);
	expect_delivery(pair.server, &client);
}

static uint64_t drops(void)
{
	cci_stats_t stats = node_stats(&server);

	return stats.dropped_forged + stats.dropped_replayed + stats.dropped_malformed +
	       stats.dropped_stray;
}

static void expect_drop(const uint8_t *bytes, size_t length)
{
	uint64_t before = drops();

	relay_send(bytes, length);
	WAIT_UNTIL(drops() > before);
}

START_TEST(altered_and_truncated_datagrams_are_counted_and_change_nothing)
{
	uint8_t copy[PAYLOAD_BYTES + MOST_OVERHEAD];

	connect_through_relay(SOCK, true);
	const struct datagram *write = hold_a_write();

	for (size_t at = 0; at < write->length; at++) {
		memcpy(copy, write->bytes, write->length);
		copy[at] ^= 1 << at % 8;
		expect_drop(copy, write->length);
		expect_drop(write->bytes, at);
		REQUIRE(region_holds(&target, UNTOUCHED), "byte %zu let the write through", at);
	}
	ck_assert_uint_ge(node_stats(&server).dropped_forged, 2 * PAYLOAD_BYTES);
	ck_assert_uint_ge(connection_stats(pair.server).dropped_forged, 2 * PAYLOAD_BYTES);

	/* They have not even used up the number of the real one. */
	uint64_t before = connection_stats(pair.server).packets_received;

	relay_send(write->bytes, write->length);
	WAIT_UNTIL(connection_stats(pair.server).packets_received > before);
	expect_completion(&client, 1, CCI_SUCCESS);
	ck_assert(region_holds(&target, WRITTEN));
	relay_release();
	expect_delivery(pair.client, &server);
}
END_TEST

START_TEST(replayed_datagram_is_counted_and_changes_nothing)
{
	connect_through_relay(SOCK, true);
	const struct datagram *write = hold_a_write();

	relay_send(write->bytes, write->length);
	expect_completion(&client, 1, CCI_SUCCESS);
	ck_assert(region_holds(&target, WRITTEN));
	pattern_fill(target.bytes, target.length, UNTOUCHED);

	relay_send(write->bytes, write->length);
	WAIT_UNTIL(connection_stats(pair.server).dropped_replayed == 1);
	ck_assert_uint_eq(node_stats(&server).dropped_replayed, 1);
	relay_release();
	expect_delivery(pair.client, &server);
	ck_assert(region_holds(&target, UNTOUCHED));
}
END_TEST

/* Ids are not secret: the client's is in its HELLO, and the server's in each packet for it. */
static uint64_t id_in(const uint8_t *datagram)
{
	struct reader reader = reader_of(datagram, WIRE_HEADER_BYTES);
	struct wire_header header;

	ck_assert(wire_read_header(&reader, &header));
	return header.id;
}

enum ending {
	CLOSE,
	RESET,
	RESET_WITH_A_GUESSED_TOKEN,
	ENDINGS
};

static void send_clear_ending(enum ending ending, const struct datagram *sample)
{
	const struct wire_header close = {
		.kind = WIRE_PACKET, .flags = WIRE_CLOSE, .id = id_in(sample->bytes)};
	const struct wire_header reset = {.kind = WIRE_RESET, .id = id_in(relay_first_bytes())};
	uint8_t datagram[WIRE_SMALLEST_DATAGRAM];
	struct writer writer =
		wire_begin(datagram, sizeof(datagram), ending == CLOSE ? close : reset);

	if (ending == CLOSE)
		write_u64(&writer, 100);
	if (ending == RESET_WITH_A_GUESSED_TOKEN)
		wire_write_cookie(&writer, (struct wire_cookie){0});
	relay_send(datagram, wire_seal(datagram, &writer));
}

START_TEST(forged_ending_is_believed_only_without_a_key)
{
	const bool has_key = _i % 2;

	connect_through_relay(SOCK, has_key);
	option_set(server.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
	send_clear_ending(_i / 2, hold_a_write());
	if (has_key) {
		WAIT_UNTIL(node_stats(&server).dropped_forged == 1);
		expect_the_connection_to_go_on();
	} else {
		EXPECT_OK(cci_return_event(expect_event(&server, CCI_EVENT_CLOSED)));
		relay_release();
		(void)node_abandon(&client);
	}
}
END_TEST

START_TEST(altered_byte_ends_a_tcp_connection_and_is_not_delivered)
{
	connect_through_relay(TCP, true);
	expect_delivery(pair.client, &server);
	relay_alter(PAYLOAD_BYTES / 2);
	if (_i)
		EXPECT_OK(region_transfer(pair.client, &source, &target, 1, CCI_FLAG_WRITE));
	else
		EXPECT_OK(send_numbered(pair.client, 1, PAYLOAD_BYTES, 0));
	expect_completion(&client, 1, CCI_ERR_DISCONNECTED);
	expect_disconnected(pair.server);
	expect_no_event(&server);
	ck_assert(region_holds(&target, UNTOUCHED));
	ck_assert_uint_eq(node_stats(&server).dropped_forged, 1);
}
END_TEST

/* The relay's kernel acknowledges all that it drops, so only sealed answers can count. */
START_TEST(keepalive_on_tcp_needs_the_peer_itself)
{
	connect_through_relay(TCP, true);
	expect_delivery(pair.client, &server);
	option_set(pair.client, CCI_OPT_CONN_KEEPALIVE_TIMEOUT, KEEPALIVE_MS * 1000);
	sleep_ms(KEEPALIVE_MS * 3 / 2);
	expect_no_event(&client);

	relay_hold(1, RELAY_DATAGRAM_BYTES);
	cci_event_t *event = expect_event(&client, CCI_EVENT_KEEPALIVE_TIMEDOUT);

	ck_assert_ptr_eq(event->keepalive.connection, pair.client);
	EXPECT_OK(cci_return_event(event));
	ck_assert_uint_eq(drops(), 0);
}
END_TEST

START_TEST(reset_of_a_restarted_peer_is_believed_only_if_it_has_the_key)
{
	const bool has_the_key = _i;
	struct key_file ours = key_file_create(FIRST_KEY);
	struct key_file theirs = key_file_create(has_the_key ? FIRST_KEY : SECOND_KEY);
	struct peer first =
		peer_start(&(struct peer_spec){.device = {"sock", "127.0.0.1", ours.setting}});
	struct peer successor =
		peer_prepare(&(struct peer_spec){.device = {"sock", "127.0.0.1", theirs.setting}});

	library_start(&devices[SOCK], ours.setting);
	client = node_open();
	cci_connection_t *connection = connect_to(&client, first.uri, CCI_CONN_ATTR_RO);

	expect_echoes(&client, connection);
	child_kill(&first.process);
	peer_launch(&successor, uri_port(first.uri));
	EXPECT_OK(send_numbered(connection, 1, 8, 0));
	if (has_the_key) {
		expect_completion(&client, 1, CCI_ERR_DISCONNECTED);
		ck_assert_uint_eq(node_stats(&client).dropped_forged, 0);
		expect_echoes(&client, connect_to(&client, successor.uri, CCI_CONN_ATTR_RO));
	} else {
		WAIT_UNTIL(node_stats(&client).dropped_forged > 0);
		expect_no_event(&client);
		EXPECT_STATUS(node_abandon(&client), CCI_ETIMEDOUT);
	}
	peer_stop(&successor);
}
END_TEST

/* The token in the RESET with which an endpoint on that port answers an unknown id. */
static uint64_t token_at(uint16_t port, uint64_t id)
{
	const struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
	uint8_t datagram[WIRE_SMALLEST_DATAGRAM] = {0};
	struct writer writer = wire_begin(datagram, sizeof(datagram),
					  (struct wire_header){.kind = WIRE_SEALED, .id = id});
	struct wire_header header;
	struct reader body;
	char service[8];

	snprintf(service, sizeof(service), "%u", port);
	struct node node = node_open_at(NULL, service);
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	writer.at += WIRE_SEALING_BYTES;
	EXPECT_SYSCALL(connect(fd, (const struct sockaddr *)&address, sizeof(address)));
	EXPECT_SYSCALL(send(fd, datagram, wire_seal(datagram, &writer), 0));
	ssize_t length = recv(fd, datagram, sizeof(datagram), 0);

	ck_assert(length > 0 && wire_open(datagram, length, &header, &body));
	ck_assert_uint_eq(header.kind, WIRE_RESET);
	close(fd);
	node_close(&node);
	return wire_read_cookie(&body).tag;
}

/* Else a host with the same key and address would hand out what ends another's connections. */
START_TEST(token_is_bound_to_the_id_the_port_and_the_host)
{
	const struct netns first = netns_create();
	const struct netns second = netns_create();

	netns_enter(first);
	device_add("test", SOCK, FIRST_KEY);
	library_init();
	const uint64_t token = token_at(5000, 1);

	ck_assert_uint_eq(token_at(5000, 1), token);
	ck_assert_uint_ne(token_at(5000, 2), token);
	ck_assert_uint_ne(token_at(5001, 1), token);
	netns_enter(second);
	ck_assert_uint_ne(token_at(5000, 1), token);
}
END_TEST

START_TEST(multicast_is_refused)
{
	cci_device_facts_t facts;

	device_add("test", SOCK, FIRST_KEY);
	library_init();
	struct node node = node_open();

	EXPECT_OK(cci_get_device_facts(NULL, &facts, sizeof(facts)));
	ck_assert_uint_eq(facts.capabilities & (CCI_DEVICE_KEYED | CCI_DEVICE_MULTICAST),
			  CCI_DEVICE_KEYED);
	EXPECT_STATUS(cci_connect(node.endpoint, "sock://239.1.2.3:5000", NULL, 0,
				  _i ? CCI_CONN_ATTR_UU_MC_RX : CCI_CONN_ATTR_UU_MC_TX, NULL, 0,
				  NULL),
		      CCI_ERR_NOT_IMPLEMENTED);
	EXPECT_TEXT(cci_last_error(), "multicast cannot be encrypted");
}
END_TEST

void add_guard_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "guards", NULL, teardown_relay);

	tcase_add_loop_test(topic, capture_shows_payloads_only_without_a_key, 0, 2 * (TCP + 1));
	tcase_add_test(topic, altered_and_truncated_datagrams_are_counted_and_change_nothing);
	tcase_add_test(topic, replayed_datagram_is_counted_and_changes_nothing);
	tcase_add_loop_test(topic, forged_ending_is_believed_only_without_a_key, 0, 2 * ENDINGS);
	tcase_add_loop_test(topic, altered_byte_ends_a_tcp_connection_and_is_not_delivered, 0, 2);
	tcase_add_test(topic, keepalive_on_tcp_needs_the_peer_itself);

	topic = runner_add_topic(suite, "restarts", NULL, teardown_library);
	tcase_add_loop_test(topic, reset_of_a_restarted_peer_is_believed_only_if_it_has_the_key, 0,
			    2);
	tcase_add_test(topic, token_is_bound_to_the_id_the_port_and_the_host);

	topic = runner_add_topic(suite, "groups", NULL, teardown_library);
	tcase_add_loop_test(topic, multicast_is_refused, 0, 2);
}
