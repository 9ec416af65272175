/* Connect, accept and reject. */
#include "conformance.h"

static int connect_with_data(uint32_t length, cci_conn_attribute_t attribute)
{
	static uint8_t data[CCI_CONN_REQ_LEN + 1];

	pattern_fill(data, length, length);
	int status = cci_connect(client.endpoint, server.uri, data, length, attribute, CONTEXT(1),
				 0, NULL);

	memset(data, 0, sizeof(data));
	return status;
}

static void check_request(cci_event_t *request, uint32_t length)
{
	ck_assert_uint_eq(request->request.data_len, length);
	ck_assert(pattern_holds(request->request.data_ptr, length, length));
}

static cci_event_t *start_request(uint32_t timeout_ms)
{
	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, timeout_ms);
	return expect_event(&server, CCI_EVENT_CONNECT_REQUEST);
}

static struct pair finish_accept(void)
{
	cci_connection_t *connection = expect_connect(&client, 1, CCI_SUCCESS);

	return (struct pair){connection, expect_accept(&server, 2)};
}

static void expect_failed_accept(cci_event_t *request)
{
	EXPECT_OK(cci_accept(request, CONTEXT(2)));
	EXPECT_OK(cci_return_event(request));
	cci_event_t *event = expect_event(&server, CCI_EVENT_ACCEPT);

	ck_assert_int_ne(event->accept.status, CCI_SUCCESS);
	ck_assert_ptr_eq(event->accept.context, CONTEXT(2));
	ck_assert_ptr_null(event->accept.connection);
	EXPECT_OK(cci_return_event(event));
	expect_no_event(&server);
}

START_TEST(both_ends_get_the_attribute_that_was_asked_for)
{
	connect_start(&client, server.uri, _i, 1, 0);
	cci_event_t *request = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);

	ck_assert_int_eq(request->request.attribute, _i);
	EXPECT_OK(cci_accept(request, CONTEXT(2)));
	EXPECT_OK(cci_return_event(request));
	pair = finish_accept();
	ck_assert_int_eq(pair.client->attribute, _i);
	ck_assert_int_eq(pair.server->attribute, _i);
	expect_delivery(pair.client, &server);
	expect_delivery(pair.server, &client);
}
END_TEST

START_TEST(reject_refuses_the_client_and_raises_no_local_event)
{
	cci_event_t *request = start_request(0);

	EXPECT_OK(cci_reject(request));
	EXPECT_OK(cci_return_event(request));
	expect_connect(&client, 1, CCI_ECONNREFUSED);
	expect_no_event(&server);
	expect_no_event(&client);
}
END_TEST

START_TEST(request_must_be_answered_exactly_once)
{
	cci_event_t *request = start_request(0);

	EXPECT_STATUS(cci_return_event(request), CCI_EINVAL);
	EXPECT_OK(_i == 0 ? cci_accept(request, CONTEXT(2)) : cci_reject(request));
	EXPECT_STATUS(cci_accept(request, CONTEXT(3)), CCI_EINVAL);
	EXPECT_STATUS(cci_reject(request), CCI_EINVAL);
	EXPECT_OK(cci_return_event(request));
	expect_connect(&client, 1, _i == 0 ? CCI_SUCCESS : CCI_ECONNREFUSED);
}
END_TEST

START_TEST(slow_server_is_waited_for_and_asked_once)
{
	cci_event_t *request = start_request(0);

	sleep_ms(500);
	expect_no_event(&server);
	expect_no_event(&client);
	EXPECT_OK(cci_accept(request, CONTEXT(2)));
	EXPECT_OK(cci_return_event(request));
	finish_accept();
	expect_no_event(&server);
}
END_TEST

START_TEST(server_that_is_not_up_yet_is_waited_for)
{
	node_close(&server);
	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	sleep_ms(SHORT_TIMEOUT_MS);
	expect_no_event(&client);

	struct node latecomer = node_open_at(NULL, service_of(&server));

	expect_delivery(pair_accept(&client, &latecomer, 1).client, &latecomer);
}
END_TEST

START_TEST(connect_to_nobody_times_out_once_and_not_early)
{
	node_close(&server);
	uint64_t start_ms = now_ms();

	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, SHORT_TIMEOUT_MS);
	expect_connect(&client, 1, CCI_ETIMEDOUT);
	ck_assert_uint_ge(now_ms() - start_ms, SHORT_TIMEOUT_MS);
	expect_no_event(&client);
}
END_TEST

START_TEST(accept_fails_if_the_client_has_closed)
{
	option_set(server.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, SAFE_TIMEOUT_MS * 1000);
	cci_event_t *request = start_request(0);

	node_close(&client);
	expect_failed_accept(request);
}
END_TEST

START_TEST(accept_fails_if_the_client_has_given_up)
{
	option_set(server.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, SAFE_TIMEOUT_MS * 1000);
	cci_event_t *request = start_request(SAFE_TIMEOUT_MS);

	expect_connect(&client, 1, CCI_ETIMEDOUT);
	expect_failed_accept(request);
	expect_no_event(&client);
}
END_TEST

START_TEST(accept_comes_before_the_first_message)
{
	connect_start(&client, server.uri, _i, 1, 0);
	accept_next(&server, 2);
	EXPECT_OK(send_numbered(expect_connect(&client, 1, CCI_SUCCESS), 3, 8, CCI_FLAG_BLOCKING));
	expect_accept(&server, 2);
	expect_message(&server, 3, 8);
}
END_TEST

START_TEST(connect_comes_before_the_first_message)
{
	connect_start(&client, server.uri, _i, 1, 0);
	accept_next(&server, 2);
	EXPECT_OK(send_numbered(expect_accept(&server, 2), 3, 8, CCI_FLAG_BLOCKING));
	expect_connect(&client, 1, CCI_SUCCESS);
	expect_message(&client, 3, 8);
}
END_TEST

START_TEST(request_held_after_accept_keeps_its_data_under_traffic)
{
	EXPECT_OK(connect_with_data(CCI_CONN_REQ_LEN, CCI_CONN_ATTR_RO));
	cci_event_t *request = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);

	EXPECT_OK(cci_accept(request, CONTEXT(2)));
	pair = finish_accept();
	stream_run(&(struct stream){&client, &server, pair.client, .count = scaled(2000, 300),
				    .window = 100, .max_length = 2000});
	EXPECT_OK(cci_disconnect(pair.server));
	expect_disconnected(pair.client);
	pair_open(&client, &server, CCI_CONN_ATTR_RO);

	check_request(request, CCI_CONN_REQ_LEN);
	EXPECT_OK(cci_return_event(request));
}
END_TEST

START_TEST(request_data_is_copied_and_arrives_whole)
{
	static const uint32_t lengths[] = {0, 1, 56, 57, 500, CCI_CONN_REQ_LEN};

	for (size_t i = 0; i < COUNT_OF(lengths); i++) {
		EXPECT_OK(connect_with_data(lengths[i], _i));
		cci_event_t *request = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);

		check_request(request, lengths[i]);
		EXPECT_OK(cci_accept(request, CONTEXT(2)));
		EXPECT_OK(cci_return_event(request));
		finish_accept();
	}
	EXPECT_STATUS(connect_with_data(CCI_CONN_REQ_LEN + 1, _i), CCI_EINVAL);
}
END_TEST

void add_connecting_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "connecting", setup_nodes, teardown_library);

	tcase_add_loop_test(topic, both_ends_get_the_attribute_that_was_asked_for, 0,
			    UNICAST_ATTRIBUTES);
	tcase_add_test(topic, reject_refuses_the_client_and_raises_no_local_event);
	tcase_add_loop_test(topic, request_must_be_answered_exactly_once, 0, 2);
	tcase_add_test(topic, slow_server_is_waited_for_and_asked_once);
	tcase_add_test(topic, server_that_is_not_up_yet_is_waited_for);
	tcase_add_test(topic, connect_to_nobody_times_out_once_and_not_early);
	tcase_add_test(topic, accept_fails_if_the_client_has_closed);
	tcase_add_test(topic, accept_fails_if_the_client_has_given_up);
	tcase_add_loop_test(topic, accept_comes_before_the_first_message, 0, UNICAST_ATTRIBUTES);
	tcase_add_loop_test(topic, connect_comes_before_the_first_message, 0, UNICAST_ATTRIBUTES);
	tcase_add_test(topic, request_held_after_accept_keeps_its_data_under_traffic);

	topic = size_sensitive(
		runner_add_topic(suite, "request-data", setup_nodes, teardown_library));
	tcase_add_loop_test(topic, request_data_is_copied_and_arrives_whole, 0, UNICAST_ATTRIBUTES);
}
