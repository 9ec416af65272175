/* Full send queues and slow receivers. */
#include "conformance.h"

#include <pthread.h>

enum {
	FEW_SENDS = 64,
	FEW_RECEIVES = 8
};

START_TEST(completions_not_yet_taken_keep_the_queue_full)
{
	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, FEW_SENDS);
	uint32_t accepted = send_until_full(pair.client, 8);

	expect_messages(&server, accepted, 8);
	expect_no_event(&server);
	EXPECT_STATUS(send_numbered(pair.client, 0, 8, 0), CCI_ENOBUFS);
	expect_completions(&client, accepted, CCI_SUCCESS);
	ck_assert_uint_eq(send_until_full(pair.client, 8), accepted);
}
END_TEST

START_TEST(busy_connection_gets_nearly_every_buffer_but_not_the_last)
{
	struct pair other = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	uint32_t limit = option_get(client.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT);

	ck_assert_uint_ge(send_until_full(pair.client, 8), limit - limit / 8);
	EXPECT_OK(send_numbered(other.client, 0, 8, 0));
}
END_TEST

START_TEST(room_comes_back_to_a_caller_that_only_retries)
{
	const uint32_t count = scaled(2000, 500);

	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, FEW_SENDS);
	for (uint32_t number = 0; number < count; number++) {
		int status = CCI_SUCCESS;

		WAIT_UNTIL((status = send_numbered(pair.client, number, 64, CCI_FLAG_SILENT)) !=
			   CCI_ENOBUFS);
		EXPECT_OK(status);
	}
	expect_messages(&server, count, 64);
}
END_TEST

START_TEST(single_buffer_at_each_end_is_enough)
{
	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, 1);
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	stream_run(&(struct stream){&client, &server, pair.client, .count = scaled(50, 10),
				    .window = 1, .max_length = MAX_MESSAGE_BYTES});
}
END_TEST

static void *receive_after_a_while(void *count)
{
	sleep_ms(SHORT_TIMEOUT_MS);
	expect_messages(&server, *(const uint32_t *)count, 8);
	return NULL;
}

START_TEST(blocking_send_waits_for_room)
{
	uint32_t count = 0;
	pthread_t receiver;

	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, FEW_SENDS);
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, FEW_RECEIVES);
	/* The second pass takes the room that the first few deliveries gave back. */
	for (int pass = 0; pass < 2; pass++) {
		while (send_numbered(pair.client, count, 8, CCI_FLAG_SILENT) == CCI_SUCCESS)
			REQUIRE(++count < 100000, "the queue never filled");
		sleep_ms(QUIET_MS);
	}
	count++;
	ck_assert_int_eq(pthread_create(&receiver, NULL, receive_after_a_while, &count), 0);
	EXPECT_OK(send_numbered(pair.client, count - 1, 8, CCI_FLAG_BLOCKING));
	pthread_join(receiver, NULL);
}
END_TEST

START_TEST(holding_every_receive_buffer_gives_enobufs_and_loses_nothing)
{
	cci_event_t *held[FEW_RECEIVES];

	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, FEW_RECEIVES);
	send_series(pair.client, 100, 64, 0);
	for (uint32_t i = 0; i < FEW_RECEIVES; i++)
		held[i] = expect_event(&server, CCI_EVENT_RECV);
	cci_event_t *event = held[0];

	EXPECT_STATUS(cci_get_event(server.endpoint, &event), CCI_ENOBUFS);
	ck_assert_ptr_null(event);

	EXPECT_OK(cci_return_events(held, FEW_RECEIVES));
	for (uint32_t number = FEW_RECEIVES; number < 100; number++)
		expect_message(&server, number, 64);
	expect_completions(&client, 100, CCI_SUCCESS);
}
END_TEST

START_TEST(raising_the_receive_count_lets_a_stalled_sender_go_on)
{
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, FEW_RECEIVES);
	send_series(pair.client, 100, 64, 0);
	expect_completions(&client, FEW_RECEIVES, CCI_SUCCESS);
	expect_no_event(&client);

	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 100);
	for (uint32_t number = FEW_RECEIVES; number < 100; number++)
		expect_completion(&client, number, CCI_SUCCESS);
}
END_TEST

START_TEST(slow_receiver_only_slows_its_sender)
{
	enum {
		COUNT = 40
	};

	/* The whole takes longer than the timeout, but no step does. */
	option_set(pair.client, CCI_OPT_CONN_SEND_TIMEOUT, SAFE_TIMEOUT_MS * 1000);
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 2);
	send_series(pair.client, COUNT, 64, 0);
	for (uint32_t number = 0; number < COUNT; number++) {
		sleep_ms(SAFE_TIMEOUT_MS * 3 / 2 / COUNT);
		expect_message(&server, number, 64);
	}
	expect_completions(&client, COUNT, CCI_SUCCESS);
}
END_TEST

START_TEST(receiver_that_never_makes_room_fails_the_rest_with_rnr)
{
	option_set(pair.client, CCI_OPT_CONN_SEND_TIMEOUT, SAFE_TIMEOUT_MS * 1000);
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, FEW_RECEIVES);
	send_series(pair.client, 50, 64, 0);
	for (uint32_t number = 0; number < 50; number++)
		expect_completion(&client, number,
				  number < FEW_RECEIVES ? CCI_SUCCESS : CCI_ERR_RNR);
	EXPECT_STATUS(send_numbered(pair.client, 0, 8, 0), CCI_ERR_DISCONNECTED);
	expect_messages(&server, FEW_RECEIVES, 64);
}
END_TEST

START_TEST(rma_needs_no_receive_buffer_at_either_end)
{
	struct pair other = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	struct region remote = region_open(&server, MIB(1), 1, READ_AND_WRITE);

	option_set(client.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	send_series(pair.client, 5, 64, CCI_FLAG_SILENT);
	send_series(pair.server, 5, 64, CCI_FLAG_SILENT);
	expect_event(&client, CCI_EVENT_RECV);
	expect_event(&server, CCI_EVENT_RECV);

	struct region local = region_open(&client, remote.length, 2, READ_AND_WRITE);

	EXPECT_OK(region_transfer(other.client, &local, &remote, 0,
				  CCI_FLAG_READ | CCI_FLAG_BLOCKING));
	ck_assert(region_holds(&local, 1));
}
END_TEST

START_TEST(unreliable_messages_beyond_the_receive_count_are_dropped)
{
	pair = pair_open(&client, &server, CCI_CONN_ATTR_UU);
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, FEW_RECEIVES);
	send_series(pair.client, 3 * FEW_RECEIVES, 64, 0);
	expect_completions(&client, 3 * FEW_RECEIVES, CCI_SUCCESS);
	WAIT_UNTIL(node_stats(&server).dropped_no_room > 0);
	expect_messages(&server, FEW_RECEIVES, 64);
}
END_TEST

void add_buffer_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "buffers", setup_pair, teardown_library);

	tcase_add_test(topic, completions_not_yet_taken_keep_the_queue_full);
	tcase_add_test(topic, busy_connection_gets_nearly_every_buffer_but_not_the_last);
	tcase_add_test(topic, room_comes_back_to_a_caller_that_only_retries);
	tcase_add_test(topic, single_buffer_at_each_end_is_enough);
	tcase_add_test(topic, blocking_send_waits_for_room);
	tcase_add_test(topic, holding_every_receive_buffer_gives_enobufs_and_loses_nothing);
	tcase_add_test(topic, raising_the_receive_count_lets_a_stalled_sender_go_on);
	tcase_add_test(topic, slow_receiver_only_slows_its_sender);
	tcase_add_test(topic, receiver_that_never_makes_room_fails_the_rest_with_rnr);
	tcase_add_test(topic, rma_needs_no_receive_buffer_at_either_end);
	tcase_add_test(topic, unreliable_messages_beyond_the_receive_count_are_dropped);
}
