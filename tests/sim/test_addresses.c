/* An address's connections while they are replaced, refused and closed. */
#include "trio.h"

#include "core/endpoint.h"

static int late_status;

static void post_late(struct appointment *appointment)
{
	const cci_op_t send = {
		.size = sizeof(send), .kind = CCI_OP_SEND, .address = address_of(server, client)};

	(void)appointment;
	late_status = cci_post(client->endpoint, &send);
}

/* The destroy lingers for a send that cannot complete, and meanwhile another thread posts. */
START_TEST(a_post_during_a_destroy_fails_and_does_not_spin)
{
	static struct appointment other_thread = {.keep = post_late};

	post(client, CCI_OP_SEND, CCI_FLAG_AT_MATCH, 1);
	world_schedule(&other_thread, world.now_ns + MILLISECOND);
	ck_assert_int_eq(host_close(client), CCI_ETIMEDOUT);
	ck_assert_int_eq(late_status, CCI_ERR_DISCONNECTED);
}
END_TEST

static void send_to_client(size_t length)
{
	static uint8_t bytes[CCI_OP_EAGER_BYTES];

	post_op(server, (cci_op_t){.kind = CCI_OP_SEND,
				   .address = address_of(client, server),
				   .parts = &(struct iovec){bytes, length},
				   .part_count = 1});
}

/* A send that is never matched keeps a connection open after its address is removed. */
static void open_lingering_connection(void)
{
	post_op(client, (cci_op_t){.kind = CCI_OP_SEND,
				   .flags = CCI_FLAG_AT_MATCH,
				   .address = address_of(server, client),
				   .tag = 1});
}

static void call_again(void)
{
	ck_assert_int_eq(cci_address_remove(client->endpoint, address_of(server, client)),
			 CCI_SUCCESS);
	post(client, CCI_OP_SEND, 0, 1);
}

static void expect_server_to_reach_client(void)
{
	post(client, CCI_OP_RECV, 0, 1);
	send_to_client(1);
	ck_assert_int_eq(next_status(server), CCI_SUCCESS);
	ck_assert_int_eq(next_status(client), CCI_SUCCESS);
}

START_TEST(a_peers_newer_connection_supersedes_the_one_that_it_gave_up)
{
	open_lingering_connection();
	call_again();
	ck_assert_int_eq(next_status(client), CCI_SUCCESS);
	expect_server_to_reach_client();
}
END_TEST

/* Handshakes and acks are shorter than any datagram with a large message's data. */
static bool drop_servers_data(const struct datagram *datagram)
{
	return datagram->from != server || datagram->length < 256;
}

START_TEST(a_newer_connection_waits_until_the_old_one_has_nothing_in_flight)
{
	open_lingering_connection();
	network.filter = drop_servers_data;
	send_to_client(CCI_OP_EAGER_BYTES);
	call_again();
	world_run_for(TIMEOUT_NS / 10);
	ck_assert_int_eq(next_status(client), CCI_EAGAIN);
	network.filter = NULL;
	world_run_for(TIMEOUT_NS / 2);
	ck_assert_int_eq(next_status(server), CCI_ERR_DISCONNECTED);
	ck_assert_int_eq(next_status(client), CCI_SUCCESS);
	expect_server_to_reach_client();
}
END_TEST

static uint32_t connections_of(const struct host *host)
{
	return ((const struct endpoint *)host->endpoint)->live_connections;
}

START_TEST(two_that_call_at_about_one_time_end_with_one_connection_and_no_closed_event)
{
	struct host *const ends[] = {_i % 2 ? client : server, _i % 2 ? server : client};
	cci_op_t sends[2];

	for (int i = 0; i < 2; i++) {
		set_option(ends[i], CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
		sends[i] = (cci_op_t){.size = sizeof(cci_op_t),
				      .kind = CCI_OP_SEND,
				      .address = address_of(ends[1 - i], ends[i])};
	}
	ck_assert_int_eq(cci_post(ends[0]->endpoint, &sends[0]), CCI_SUCCESS);
	world_run_for((uint64_t)(_i / 2) * network.delay_ns * 2 / 3);
	post_op(ends[1], sends[1]);
	for (int i = 0; i < 2; i++) {
		ck_assert_int_eq(next_status(ends[i]), CCI_SUCCESS);
		ck_assert_int_eq(next_status(ends[i]), CCI_EAGAIN);
		ck_assert_uint_eq(connections_of(ends[i]), 1);
	}
}
END_TEST

static bool drop_servers_calls(const struct datagram *datagram)
{
	struct wire_header header;
	struct reader body;

	return datagram->from != server || !datagram_open(datagram, &header, &body) ||
	       header.kind != WIRE_HELLO;
}

/* In the second round the server is already calling in vain. */
START_TEST(a_client_that_cannot_be_called_is_reached_by_its_own_connection)
{
	cci_address_t to_client = address_of(client, server);

	network.filter = drop_servers_calls;
	post_op(server, (cci_op_t){.kind = CCI_OP_RECV, .address = to_client});
	if (_i)
		post_op(server, (cci_op_t){.kind = CCI_OP_SEND,
					   .flags = CCI_FLAG_SILENT,
					   .address = to_client});
	post(client, CCI_OP_SEND, CCI_FLAG_SILENT, 0);
	ck_assert_int_eq(next_status(server), CCI_SUCCESS);
	expect_server_to_reach_client();
}
END_TEST

/* ENOBUFS would promise a ROOM event. */
START_TEST(a_new_peer_at_max_connections_gives_ebusy)
{
	const cci_op_t send = {
		.size = sizeof(send), .kind = CCI_OP_SEND, .address = address_of(victim, client)};

	client->device.limits.max_connections = 1;
	post(client, CCI_OP_SEND, 0, 1);
	ck_assert_int_eq(cci_post(client->endpoint, &send), CCI_EBUSY);
}
END_TEST

START_TEST(a_flush_for_all_peers_with_no_counter_left_gives_ebusy)
{
	const cci_op_t flush = {.size = sizeof(flush), .kind = CCI_OP_FLUSH};
	cci_counter_t *last = NULL;
	cci_counter_t *next = NULL;

	while (cci_counter_open(client->endpoint, &next) == CCI_SUCCESS)
		last = next;
	ck_assert_int_eq(cci_post(client->endpoint, &flush), CCI_EBUSY);
	ck_assert_int_eq(cci_counter_close(last), CCI_SUCCESS);
	post_op(client, flush);
	ck_assert_int_eq(next_status(client), CCI_SUCCESS);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated addresses");
	TCase *topic = runner_add_topic(suite, "addresses", open_hosts, hosts_destroy);

	tcase_add_test(topic, a_post_during_a_destroy_fails_and_does_not_spin);
	tcase_add_test(topic, a_peers_newer_connection_supersedes_the_one_that_it_gave_up);
	tcase_add_test(topic, a_newer_connection_waits_until_the_old_one_has_nothing_in_flight);
	tcase_add_loop_test(
		topic, two_that_call_at_about_one_time_end_with_one_connection_and_no_closed_event,
		0, 30);
	tcase_add_loop_test(topic, a_client_that_cannot_be_called_is_reached_by_its_own_connection,
			    0, 2);
	tcase_add_test(topic, a_new_peer_at_max_connections_gives_ebusy);
	tcase_add_test(topic, a_flush_for_all_peers_with_no_counter_left_gives_ebusy);
	return runner_run(suite);
}
