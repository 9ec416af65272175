/* More unexpected messages than the receiver will hold. */
#include "posted.h"

static uint64_t successes_of(cci_counter_t *counter)
{
	cci_counts_t counts;

	EXPECT_OK(cci_counter_wait(counter, 0, NULL, &counts));
	return counts.successes;
}

/* Sends of this size are read in place, so what the process gains is the receiver's. */
static void flood_stops_at_the_limit_and_then_arrives_in_order(void)
{
	enum {
		LENGTH = CCI_OP_EAGER_BYTES,
		HELD = 4
	};
	const uint32_t count = scaled(1024, 16);
	const uint8_t *message = patterned(LENGTH, 1);
	uint8_t *buffer = scratch(LENGTH);
	cci_counter_t *sent = counter_open(&client);
	size_t before = usage_memory_bytes();

	option_set(server.endpoint, CCI_OPT_ENDPT_UNEXPECTED_BYTES, HELD * (LENGTH + 1024));
	for (uint32_t number = 0; number < count; number++)
		POST(&client, SEND, TO_SERVER, PART(message, LENGTH), .tag = number,
		     .counter = sent);
	EXPECT_COUNTS(sent, HELD, 0);
	sleep_ms(QUIET_MS);
	ck_assert_uint_eq(successes_of(sent), HELD);
	ck_assert_uint_lt(usage_memory_bytes(), before + MIB(32));

	for (uint32_t number = 0; number < count; number++)
		POST(&server, RECV, .context = CONTEXT(number), PART(buffer, LENGTH), ANY_TAG);
	for (uint32_t number = 0; number < count; number++)
		REQUIRE(EXPECT_NEXT(&server, MATCH, number, CCI_SUCCESS).details.tag == number,
			"message %u is out of order", number);
	ck_assert(pattern_holds(buffer, LENGTH, 1));
	EXPECT_COUNTS(sent, count, 0);
}

static void held_up_message_goes_on_when_it_has_a_receive_or_room(void)
{
	struct pair other = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	option_set(server.endpoint, CCI_OPT_ENDPT_UNEXPECTED_BYTES, 1);
	for (uint32_t number = 1; number <= 4; number++)
		POST(&client, SEND, TO_SERVER, FROM_PATTERN(number, SHORT_BYTES), .tag = number);
	EXPECT_NEXT(&client, SEND, 1, CCI_SUCCESS);
	expect_delivery(other.client, &server);
	expect_no_event(&client);

	POST(&server, RECV, INTO_SCRATCH(2, SHORT_BYTES), .tag = 2);
	EXPECT_MATCH(&server, 2, 2, SHORT_BYTES);
	EXPECT_NEXT(&client, SEND, 2, CCI_SUCCESS);
	POST(&server, RECV, INTO_SCRATCH(1, SHORT_BYTES), .tag = 1);
	EXPECT_MATCH(&server, 1, 1, SHORT_BYTES);
	EXPECT_NEXT(&client, SEND, 3, CCI_SUCCESS);
	option_set(server.endpoint, CCI_OPT_ENDPT_UNEXPECTED_BYTES, KIB(8));
	EXPECT_NEXT(&client, SEND, 4, CCI_SUCCESS);
	for (uint32_t number = 3; number <= 4; number++) {
		POST(&server, RECV, INTO_SCRATCH(number, SHORT_BYTES), ANY_TAG);
		EXPECT_MATCH(&server, number, number, SHORT_BYTES);
	}
}

static void only_the_send_that_is_held_up_runs_out_of_time(void)
{
	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, SAFE_TIMEOUT_MS * 1000);
	struct pair patient = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	struct pair refused = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	/* Both fit, since a long message counts without its data. */
	option_set(server.endpoint, CCI_OPT_ENDPT_UNEXPECTED_BYTES, KIB(2));
	for (uint32_t number = 1; number <= 2; number++)
		POST(&client, SEND, .connection = patient.client, FROM_PATTERN(number, LONG_BYTES));
	await_arrival(patient.client);
	POST(&client, SEND, .connection = refused.client, FROM_PATTERN(3, KIB(2)));
	EXPECT_NEXT(&client, SEND, 3, CCI_ERR_RNR);
	expect_no_event(&client);
	for (uint32_t number = 1; number <= 2; number++) {
		POST(&server, RECV, INTO_SCRATCH(number, LONG_BYTES));
		EXPECT_MATCH(&server, number, number, LONG_BYTES);
		EXPECT_NEXT(&client, SEND, number, CCI_SUCCESS);
	}
}

START_TEST(unexpected_messages_take_bounded_memory_and_then_push_back)
{
	flood_stops_at_the_limit_and_then_arrives_in_order();
	held_up_message_goes_on_when_it_has_a_receive_or_room();
	only_the_send_that_is_held_up_runs_out_of_time();
}
END_TEST

void add_push_back_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "push_back", setup_pair),
		       unexpected_messages_take_bounded_memory_and_then_push_back);
}
