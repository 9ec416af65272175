/* What arrives, at every size. Loop tests run once for each attribute. */
#include "conformance.h"

static void expect_size_arrives(uint32_t length)
{
	EXPECT_OK(send_numbered(pair.client, length, length, CCI_FLAG_SILENT));
	expect_message(&server, length, length);
}

START_TEST(reliable_limit_is_64_kib_whatever_the_mtu)
{
	pair = pair_open(&client, &server, _i);
	ck_assert_uint_eq(client.endpoint->device->max_send_size, MAX_MESSAGE_BYTES);
	ck_assert_uint_eq(pair.client->max_send_size, MAX_MESSAGE_BYTES);
	ck_assert_uint_eq(pair.server->max_send_size, MAX_MESSAGE_BYTES);
}
END_TEST

START_TEST(every_size_up_to_the_limit_arrives_intact_and_aligned)
{
	pair = pair_open(&client, &server, _i);
	uint32_t limit = pair.client->max_send_size;

	/* Every length that could end near a packet's edge, and a sample of the others. */
	for (uint32_t length = 0; length < limit;
	     length += length < 1600 || length + 400 > limit ? scaled(1, 13) : scaled(251, 2503))
		expect_size_arrives(length);
	expect_size_arrives(limit);
}
END_TEST

START_TEST(message_over_the_limit_is_refused_and_sends_nothing)
{
	pair = pair_open(&client, &server, _i);
	EXPECT_STATUS(send_numbered(pair.client, 1, pair.client->max_send_size + 1, 0),
		      CCI_EMSGSIZE);
	expect_delivery(pair.client, &server);
	expect_no_event(&client);
}
END_TEST

START_TEST(empty_message_needs_no_buffer)
{
	pair = pair_open(&client, &server, _i);
	EXPECT_OK(cci_send(pair.client, NULL, 0, CONTEXT(0), 0));
	EXPECT_OK(cci_sendv(pair.client, NULL, 0, CONTEXT(1), 0));
	expect_messages(&server, 2, 0);
	expect_completions(&client, 2, CCI_SUCCESS);
}
END_TEST

START_TEST(sendv_joins_its_pieces)
{
	static uint8_t bytes[MAX_MESSAGE_BYTES];

	pair = pair_open(&client, &server, _i);
	uint32_t length = pair.client->max_send_size;
	const struct iovec pieces[] = {
		{bytes, 1}, {NULL, 0}, {bytes + 1, 200}, {bytes + 201, length - 201}};

	pattern_fill(bytes, length, 1);
	EXPECT_OK(cci_sendv(pair.client, pieces, COUNT_OF(pieces), CONTEXT(1), 0));
	memset(bytes, 0, length);
	expect_message(&server, 1, length);
	expect_completion(&client, 1, CCI_SUCCESS);
}
END_TEST

START_TEST(sendv_refuses_a_total_that_is_too_long_or_overflows)
{
	static uint8_t bytes[MAX_MESSAGE_BYTES];
	const struct iovec too_long[] = {{bytes, sizeof(bytes)}, {bytes, 1}};
	const struct iovec overflowing[] = {{bytes, 2}, {bytes, SIZE_MAX}};

	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	EXPECT_STATUS(cci_sendv(pair.client, too_long, 2, NULL, 0), CCI_EMSGSIZE);
	EXPECT_STATUS(cci_sendv(pair.client, overflowing, 2, NULL, 0), CCI_EMSGSIZE);
}
END_TEST

START_TEST(four_thousand_sends_in_flight_arrive_once_each)
{
	pair = pair_open(&client, &server, _i);
	stream_run(&(struct stream){&client, &server, pair.client, .count = scaled(20000, 5000),
				    .window = 4096, .max_length = 1024});
}
END_TEST

START_TEST(large_messages_in_flight_arrive_once_each)
{
	pair = pair_open(&client, &server, _i);
	stream_run(&(struct stream){&client, &server, pair.client, .count = scaled(400, 80),
				    .window = scaled(200, 60), .max_length = MAX_MESSAGE_BYTES});
}
END_TEST

START_TEST(data_is_copied_before_the_call_returns)
{
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	/* The stalled receiver keeps most of these queued while their buffer is used again. */
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 4);
	send_series(pair.client, scaled(100, 40), 30000, CCI_FLAG_SILENT);
	expect_messages(&server, scaled(100, 40), 30000);
}
END_TEST

START_TEST(held_messages_stay_intact_and_return_in_any_order)
{
	enum {
		HELD = 101,
		LENGTH = 3000
	};
	cci_event_t *held[HELD];

	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	send_series(pair.client, HELD, LENGTH, CCI_FLAG_SILENT);
	for (uint32_t i = 0; i < HELD; i++)
		held[i] = next_event(&server);

	for (uint32_t i = 0; i < HELD; i++) {
		uint32_t scattered = i * 37 % HELD;

		send_series(pair.client, 5, LENGTH, CCI_FLAG_SILENT);
		expect_messages(&server, 5, LENGTH);
		check_message(held[scattered], scattered, LENGTH);
		EXPECT_OK(cci_return_event(held[scattered]));
	}
}
END_TEST

START_TEST(events_name_the_connection_that_they_belong_to)
{
	struct pair pairs[UNICAST_ATTRIBUTES];

	for (int i = 0; i < UNICAST_ATTRIBUTES; i++)
		pairs[i] = pair_open(&client, &server, i);
	for (int i = 0; i < UNICAST_ATTRIBUTES; i++) {
		EXPECT_OK(send_numbered(pairs[i].client, 1, 8, 0));
		ck_assert_ptr_eq(expect_event(&server, CCI_EVENT_RECV)->recv.connection,
				 pairs[i].server);
		ck_assert_ptr_eq(expect_event(&client, CCI_EVENT_SEND)->send.connection,
				 pairs[i].client);
	}
}
END_TEST

void add_message_tests(Suite *suite)
{
	TCase *topic =
		size_sensitive(runner_add_topic(suite, "messages", setup_nodes, teardown_library));

	tcase_add_loop_test(topic, reliable_limit_is_64_kib_whatever_the_mtu, 0,
			    RELIABLE_ATTRIBUTES);
	tcase_add_loop_test(topic, every_size_up_to_the_limit_arrives_intact_and_aligned, 0,
			    UNICAST_ATTRIBUTES);
	tcase_add_loop_test(topic, message_over_the_limit_is_refused_and_sends_nothing, 0,
			    UNICAST_ATTRIBUTES);
	tcase_add_loop_test(topic, empty_message_needs_no_buffer, 0, UNICAST_ATTRIBUTES);
	tcase_add_loop_test(topic, sendv_joins_its_pieces, 0, UNICAST_ATTRIBUTES);
	tcase_add_test(topic, sendv_refuses_a_total_that_is_too_long_or_overflows);
	tcase_add_loop_test(topic, four_thousand_sends_in_flight_arrive_once_each, 0,
			    RELIABLE_ATTRIBUTES);
	tcase_add_loop_test(topic, large_messages_in_flight_arrive_once_each, 0,
			    RELIABLE_ATTRIBUTES);
	tcase_add_test(topic, data_is_copied_before_the_call_returns);
	tcase_add_test(topic, held_messages_stay_intact_and_return_in_any_order);
	tcase_add_test(topic, events_name_the_connection_that_they_belong_to);
}
