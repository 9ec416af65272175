/* Disconnecting, and destroying endpoints. */
#include "conformance.h"

enum {
	AT_ONCE = 20
};

START_TEST(accepted_sends_go_out_before_the_peer_is_told)
{
	const uint32_t count = scaled(500, 200);

	send_series(pair.client, count, 5000, 0);
	EXPECT_OK(cci_disconnect(pair.client));
	expect_completions(&client, count, CCI_SUCCESS);
	expect_disconnected(pair.server);
	expect_messages(&server, count, 5000);
	expect_no_event(&server);
}
END_TEST

START_TEST(accepted_rma_finishes_after_disconnect)
{
	struct region local = region_open(&client, MIB(4), 1, READ_AND_WRITE);
	struct region remote = region_open(&server, MIB(4), 2, READ_AND_WRITE);

	EXPECT_OK(region_transfer(pair.client, &local, &remote, 1,
				  _i == 0 ? CCI_FLAG_WRITE : CCI_FLAG_READ));
	EXPECT_OK(cci_disconnect(pair.client));
	expect_completion(&client, 1, CCI_SUCCESS);
	ck_assert(region_holds(_i == 0 ? &remote : &local, _i == 0 ? 1 : 2));
}
END_TEST

START_TEST(disconnect_drops_its_own_messages_and_no_others)
{
	struct pair other = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	send_series(pair.client, 5, 64, CCI_FLAG_BLOCKING);
	EXPECT_OK(send_numbered(other.client, 77, 64, CCI_FLAG_BLOCKING));
	send_series(pair.client, 5, 64, CCI_FLAG_BLOCKING);
	EXPECT_OK(cci_disconnect(pair.server));
	expect_disconnected(pair.client);
	expect_message(&server, 77, 64);
	expect_no_event(&server);
}
END_TEST

START_TEST(dropped_messages_give_their_buffers_back)
{
	struct pair other = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 4);
	send_series(pair.client, 4, 64, CCI_FLAG_BLOCKING);
	EXPECT_OK(cci_disconnect(pair.server));
	send_series(other.client, 4, 32, CCI_FLAG_SILENT);
	expect_messages(&server, 4, 32);
}
END_TEST

START_TEST(connection_is_readable_until_its_last_event_is_returned)
{
	void *context = pair.server->context;

	EXPECT_OK(send_numbered(pair.client, 1, 64, CCI_FLAG_SILENT));
	cci_event_t *held = expect_event(&server, CCI_EVENT_RECV);

	EXPECT_OK(cci_disconnect(pair.server));
	expect_disconnected(pair.client);
	/* This would take over the memory if it had been freed. */
	connect_start(&client, server.uri, CCI_CONN_ATTR_UU, 5, 0);
	pair_accept(&client, &server, 5);

	check_message(held, 1, 64);
	ck_assert_ptr_eq(held->recv.connection->context, context);
	ck_assert_int_eq(held->recv.connection->attribute, CCI_CONN_ATTR_RO);
	EXPECT_OK(cci_return_event(held));
}
END_TEST

START_TEST(both_ends_may_disconnect_at_once)
{
	EXPECT_OK(cci_disconnect(pair.client));
	EXPECT_OK(cci_disconnect(pair.server));
	expect_no_event(&client);
	expect_no_event(&server);
	expect_no_wake_ups(SHORT_TIMEOUT_MS);
}
END_TEST

START_TEST(destroy_sends_what_is_queued)
{
	send_series(pair.client, 100, 2000, CCI_FLAG_MORE);
	node_close(&client);
	expect_messages(&server, 100, 2000);
	expect_disconnected(pair.server);
}
END_TEST

START_TEST(destroy_sends_the_acks_that_it_owes)
{
	EXPECT_OK(send_numbered(pair.client, 1, 64, 0));
	expect_event(&server, CCI_EVENT_RECV);
	node_close(&server);
	expect_completion(&client, 1, CCI_SUCCESS);
}
END_TEST

START_TEST(destroy_frees_everything_even_events_that_are_held)
{
	region_open(&server, KIB(4), 1, READ_AND_WRITE);
	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	expect_event(&server, CCI_EVENT_CONNECT_REQUEST);
	send_series(pair.client, 10, MAX_MESSAGE_BYTES, 0);
	expect_event(&server, CCI_EVENT_RECV);
	expect_event(&client, CCI_EVENT_SEND);

	node_close(&server);
	node_close(&client);
	expect_nothing_left_open();
}
END_TEST

/* A few at a time, because a thread that turns from one endpoint to the other waits each time. */
static void connect_send_and_disconnect(void)
{
	struct pair pairs[AT_ONCE];
	cci_event_t *held[AT_ONCE];

	for (int i = 0; i < AT_ONCE; i++)
		connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	for (int i = 0; i < AT_ONCE; i++)
		held[i] = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);
	for (int i = 0; i < AT_ONCE; i++)
		EXPECT_OK(cci_accept(held[i], CONTEXT(2)));
	EXPECT_OK(cci_return_events(held, AT_ONCE));
	for (int i = 0; i < AT_ONCE; i++)
		pairs[i].client = expect_connect(&client, 1, CCI_SUCCESS);
	for (int i = 0; i < AT_ONCE; i++)
		pairs[i].server = expect_accept(&server, 2);

	/* Half of the messages are held, and half still queued, when the ends disconnect. */
	for (int i = 0; i < 2 * AT_ONCE; i++)
		EXPECT_OK(send_numbered(pairs[i / 2].client, 3, 200, 0));
	for (int i = 0; i < AT_ONCE; i++)
		held[i] = next_event(&server);
	for (int i = 0; i < 2 * AT_ONCE; i++)
		expect_completion(&client, 3, CCI_SUCCESS);
	for (int i = 0; i < AT_ONCE; i++) {
		EXPECT_OK(cci_disconnect(i % 2 ? pairs[i].client : pairs[i].server));
		EXPECT_OK(cci_disconnect(i % 2 ? pairs[i].server : pairs[i].client));
	}
	for (int i = 0; i < AT_ONCE; i++) {
		check_message(held[i], 3, 200);
		REQUIRE(held[i]->recv.connection->context == CONTEXT(2),
			"a connection was freed under its event");
	}
	EXPECT_OK(cci_return_events(held, AT_ONCE));
}

static void connect_in_turn(uint32_t count)
{
	for (uint32_t made = 0; made < count; made += AT_ONCE)
		connect_send_and_disconnect();
	/* A connection may have descriptors of its own until its peer has been told. */
	WAIT_UNTIL(usage_new_descriptors().count == 0);
}

START_TEST(many_connections_in_turn_leave_memory_and_descriptors_flat)
{
	usage_mark();
	connect_in_turn(scaled(2000, 40));
	size_t warm_bytes = usage_memory_bytes();

	connect_in_turn(scaled(traits.is_keyed ? 2000 : 8000, 120));
	WAIT_UNTIL(usage_memory_bytes() < warm_bytes + KIB(scaled(1024, 256)));
	expect_nothing_left_open();
}
END_TEST

void add_closing_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "closing", setup_pair, teardown_library);

	tcase_add_test(topic, accepted_sends_go_out_before_the_peer_is_told);
	tcase_add_loop_test(topic, accepted_rma_finishes_after_disconnect, 0, 2);
	tcase_add_test(topic, disconnect_drops_its_own_messages_and_no_others);
	tcase_add_test(topic, dropped_messages_give_their_buffers_back);
	tcase_add_test(topic, connection_is_readable_until_its_last_event_is_returned);
	tcase_add_test(topic, both_ends_may_disconnect_at_once);
	tcase_add_test(topic, destroy_sends_what_is_queued);
	tcase_add_test(topic, destroy_sends_the_acks_that_it_owes);
	tcase_add_test(topic, destroy_frees_everything_even_events_that_are_held);
	tcase_add_test(topic, many_connections_in_turn_leave_memory_and_descriptors_flat);
}
