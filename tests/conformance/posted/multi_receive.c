/* One buffer that takes many messages. */
#include "posted.h"

static uint8_t *post_multi(size_t length, uint64_t min_room, int flags, cci_counter_t *counter)
{
	uint8_t *buffer = scratch(length);

	POST(&server, RECV, .context = CONTEXT(1), PART(buffer, length), .min_room = min_room,
	     .flags = flags, .counter = counter);
	return buffer;
}

static void send_one(uint32_t number, size_t length)
{
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(number, length), .flags = CCI_FLAG_SILENT);
}

static void expect_at(const uint8_t *place, uint32_t number, size_t length)
{
	ck_assert_ptr_eq(EXPECT_MATCH(&server, 1, number, length).details.buffer, place);
}

static void messages_are_aligned_and_the_buffer_ends_below_its_minimum(void)
{
	send_one(1, 5);
	await_arrival(pair.client);
	uint8_t *buffer = post_multi(64, 16, 0, NULL);

	send_one(2, 0);
	send_one(3, 40);
	send_one(4, 1);
	expect_at(buffer, 1, 5);
	expect_at(buffer + 8, 2, 0);
	expect_at(buffer + 8, 3, 40);
	expect_at(buffer + 48, 4, 1);
	EXPECT_NEXT(&server, RELEASED, 1, CCI_SUCCESS);
	ck_assert(is_untouched(buffer + 5, 3) && is_untouched(buffer + 49, 15));
}

static void only_the_first_message_is_truncated(void)
{
	uint8_t *buffer = post_multi(64, 8, 0, NULL);

	post_multi(32, 8, 0, NULL);
	send_one(1, 0);
	send_one(2, 65);
	expect_at(buffer, 1, 0);
	cci_details_t details = EXPECT_SOON(&server, MATCH, 1, CCI_EMSGSIZE).details;

	ck_assert(details.length == 65 && details.stored == 32);
	ck_assert(pattern_holds(details.buffer, 32, 2) && is_untouched(buffer, 64));
	EXPECT_NEXT(&server, RELEASED, 1, CCI_SUCCESS);
	EXPECT_NEXT(&server, RELEASED, 1, CCI_SUCCESS);
}

static void release_waits_for_a_long_message_even_when_withdrawn(void)
{
	send_one(1, LONG_BYTES);
	await_arrival(pair.client);
	uint8_t *buffer = post_multi(2 * LONG_BYTES, 8, 0, NULL);

	EXPECT_OK(cci_withdraw(server.endpoint, CONTEXT(1)));
	EXPECT_NEXT(&server, MATCH, 1, CCI_SUCCESS);
	EXPECT_NEXT(&server, RELEASED, 1, CCI_ECANCELED);
	ck_assert(pattern_holds(buffer, LONG_BYTES, 1));
}

static void release_is_raised_even_when_matches_are_not(int flags, cci_counter_t *counter)
{
	uint8_t *buffer = post_multi(16, 8, flags, counter);

	send_one(1, 8);
	send_one(2, 8);
	EXPECT_NEXT(&server, RELEASED, 1, CCI_SUCCESS);
	ck_assert(pattern_holds(buffer, 8, 1) && pattern_holds(buffer + 8, 8, 2));
	if (counter)
		EXPECT_COUNTS(counter, 2, 0);
}

static void cancelled_one_is_an_error_of_its_counter(void)
{
	cci_counter_t *counter = counter_open(&server);

	post_multi(16, 8, 0, counter);
	EXPECT_OK(cci_cancel(server.endpoint, CONTEXT(1)));
	EXPECT_NEXT(&server, RELEASED, 1, CCI_ECANCELED);
	EXPECT_COUNTS(counter, 0, 1);
	EXPECT_OK(cci_counter_close(counter));
}

static void matches_that_are_held_count_as_receive_buffers(void)
{
	cci_event_t *held[2];

	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, COUNT_OF(held));
	uint8_t *buffer = post_multi(32, 8, 0, NULL);

	for (uint32_t number = 0; number < 4; number++)
		send_one(number, 8);
	for (size_t i = 0; i < COUNT_OF(held); i++)
		held[i] = expect_event(&server, CCI_EVENT_MATCH);
	sleep_ms(QUIET_MS);
	expect_drained(&server);
	EXPECT_OK(cci_return_events(held, COUNT_OF(held)));
	expect_at(buffer + 16, 2, 8);
	expect_at(buffer + 24, 3, 8);
	EXPECT_NEXT(&server, RELEASED, 1, CCI_SUCCESS);
}

START_TEST(multi_receive_takes_messages_until_it_is_released)
{
	messages_are_aligned_and_the_buffer_ends_below_its_minimum();
	only_the_first_message_is_truncated();
	release_waits_for_a_long_message_even_when_withdrawn();
	release_is_raised_even_when_matches_are_not(CCI_FLAG_SILENT, NULL);
	release_is_raised_even_when_matches_are_not(0, counter_open(&server));
	cancelled_one_is_an_error_of_its_counter();
	matches_that_are_held_count_as_receive_buffers();
	ck_assert_uint_eq(option_get(server.endpoint, CCI_OPT_ENDPT_RECV_ROOM),
			  option_get(server.endpoint, CCI_OPT_ENDPT_POSTED_COUNT));
}
END_TEST

void add_multi_receive_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "multi_receive", setup_pair),
		       multi_receive_takes_messages_until_it_is_released);
}
