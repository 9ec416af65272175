/* How sends complete, and the flags that change it. Loop tests run once for each attribute. */
#include "conformance.h"

START_TEST(sends_complete_once_each_in_order_while_nothing_is_lost)
{
	pair = pair_open(&client, &server, _i);
	send_series(pair.client, 50, 64, 0);
	expect_completions(&client, 50, CCI_SUCCESS);
	expect_no_event(&client);
}
END_TEST

START_TEST(success_means_that_the_peer_library_holds_the_message)
{
	pair = pair_open(&client, &server, _i);
	for (uint32_t number = 0; number < scaled(100, 20); number++) {
		cci_event_t *event = NULL;

		EXPECT_OK(send_numbered(pair.client, number, 20000, 0));
		expect_completion(&client, number, CCI_SUCCESS);
		EXPECT_OK(cci_get_event(server.endpoint, &event));
		check_message(event, number, 20000);
		EXPECT_OK(cci_return_event(event));
	}
}
END_TEST

START_TEST(silent_success_raises_no_event)
{
	pair = pair_open(&client, &server, _i);
	send_series(pair.client, 10, 64, CCI_FLAG_SILENT);
	EXPECT_OK(send_numbered(pair.client, 10, 64, 0));
	expect_completion(&client, 10, CCI_SUCCESS);
	expect_no_event(&client);
}
END_TEST

START_TEST(blocking_send_returns_its_status_in_place_of_an_event)
{
	pair = pair_open(&client, &server, _i);
	send_series(pair.client, 10, 64, CCI_FLAG_BLOCKING);
	expect_messages(&server, 10, 64);
	expect_no_event(&client);
}
END_TEST

START_TEST(blocking_send_leaves_other_events_in_the_queue)
{
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	EXPECT_OK(send_numbered(pair.server, 7, 8, CCI_FLAG_BLOCKING));
	send_series(pair.client, 3, 8, 0);
	EXPECT_OK(send_numbered(pair.client, 3, 8, CCI_FLAG_BLOCKING));
	expect_message(&client, 7, 8);
	expect_completions(&client, 3, CCI_SUCCESS);
}
END_TEST

START_TEST(no_copy_buffer_may_be_freed_at_completion)
{
	pair = pair_open(&client, &server, _i);
	uint32_t length = pair.client->max_send_size;
	uint8_t *bytes = malloc(length);

	pattern_fill(bytes, length, 1);
	EXPECT_OK(cci_send(pair.client, bytes, length, CONTEXT(1), CCI_FLAG_NO_COPY));
	expect_completion(&client, 1, CCI_SUCCESS);
	explicit_bzero(bytes, length);
	free(bytes);
	expect_message(&server, 1, length);
}
END_TEST

START_TEST(no_copy_with_silent_is_valid_only_on_ro)
{
	pair = pair_open(&client, &server, _i);
	int status = send_numbered(pair.client, 1, 64, CCI_FLAG_NO_COPY | CCI_FLAG_SILENT);

	EXPECT_STATUS(status, _i == CCI_CONN_ATTR_RO ? CCI_SUCCESS : CCI_EINVAL);
	if (status == CCI_SUCCESS)
		expect_message(&server, 1, 64);
	expect_no_event(&server);
}
END_TEST

START_TEST(empty_queue_gives_eagain_and_a_null_event)
{
	static cci_event_t stale;
	cci_event_t *event = &stale;

	EXPECT_STATUS(cci_get_event(client.endpoint, &event), CCI_EAGAIN);
	ck_assert_ptr_null(event);
}
END_TEST

void add_completion_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "completion", setup_nodes, teardown_library);

	tcase_add_loop_test(topic, sends_complete_once_each_in_order_while_nothing_is_lost, 0,
			    UNICAST_ATTRIBUTES);
	tcase_add_loop_test(topic, success_means_that_the_peer_library_holds_the_message, 0,
			    RELIABLE_ATTRIBUTES);
	tcase_add_loop_test(topic, silent_success_raises_no_event, 0, UNICAST_ATTRIBUTES);
	tcase_add_loop_test(topic, blocking_send_returns_its_status_in_place_of_an_event, 0,
			    UNICAST_ATTRIBUTES);
	tcase_add_test(topic, blocking_send_leaves_other_events_in_the_queue);
	tcase_add_loop_test(topic, no_copy_buffer_may_be_freed_at_completion, 0,
			    UNICAST_ATTRIBUTES);
	tcase_add_loop_test(topic, no_copy_with_silent_is_valid_only_on_ro, 0, UNICAST_ATTRIBUTES);
	tcase_add_test(topic, empty_queue_gives_eagain_and_a_null_event);
}
