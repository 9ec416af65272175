/* An address's connections while they are replaced, refused and closed. */
#include "trio.h"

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
	tcase_add_test(topic, a_new_peer_at_max_connections_gives_ebusy);
	tcase_add_test(topic, a_flush_for_all_peers_with_no_counter_left_gives_ebusy);
	return runner_run(suite);
}
