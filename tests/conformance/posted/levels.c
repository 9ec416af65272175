/* When a tagged send completes, and when its buffer is the program's again. */
#include "posted.h"

static void receive(uint32_t number, size_t length)
{
	POST(&server, RECV, INTO_SCRATCH(number, length));
	EXPECT_MATCH(&server, number, number, length);
}

static void eager_send_completes_once_the_peer_has_it(void)
{
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(1, CCI_OP_EAGER_BYTES));
	ck_assert_ptr_eq(EXPECT_NEXT(&client, SEND, 1, CCI_SUCCESS).connection, pair.client);
	EXPECT_OK(try_peek(&server, OP(RECV, ANY_TAG)));
	receive(1, CCI_OP_EAGER_BYTES);
}

static void buffer_is_free_when_the_call_returns(size_t length, int flags)
{
	uint8_t *bytes = patterned(length, 2);
	cci_event_t *event = NULL;

	POST(&client, SEND, TO_SERVER, .context = CONTEXT(2), PART(bytes, length),
	     .flags = flags | CCI_FLAG_MORE);
	memset(bytes, 0, length);
	if (flags & CCI_FLAG_AT_REUSE) {
		EXPECT_OK(cci_get_event(client.endpoint, &event));
		struct outcome early = outcome_of(event);

		ck_assert(early.type == CCI_EVENT_SEND && early.number == 2);
		EXPECT_OK(early.status);
	}
	receive(2, length);
	if (!(flags & CCI_FLAG_AT_REUSE))
		EXPECT_NEXT(&client, SEND, 2, CCI_SUCCESS);
}

static void send_waits_for_its_receive_and_holds_up_nothing_else(size_t length, int flags)
{
	uint8_t *buffer = scratch(length);

	POST(&client, SEND, TO_SERVER, FROM_PATTERN(3, length), .tag = 3, .flags = flags);
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(4, 8));
	EXPECT_NEXT(&client, SEND, 4, CCI_SUCCESS);
	receive(4, 8);
	await_unexpected(&server, OP(RECV, .tag = 3));
	await_arrival(pair.client);
	expect_drained(&client);

	POST(&server, RECV, .context = CONTEXT(3), PART(buffer, length), .tag = 3);
	EXPECT_NEXT(&client, SEND, 3, CCI_SUCCESS);
	/* The call takes the lock under which the bytes were stored. */
	option_get(server.endpoint, CCI_OPT_ENDPT_RECV_ROOM);
	ck_assert(pattern_holds(buffer, length, 3));
	EXPECT_MATCH(&server, 3, 3, length);
}

static void blocking_and_silent_raise_no_event_on_success(void)
{
	uint8_t *buffer = scratch(LONG_BYTES);

	POST(&server, RECV, PART(buffer, LONG_BYTES), .flags = CCI_FLAG_SILENT);
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(5, LONG_BYTES), .flags = CCI_FLAG_BLOCKING);
	expect_drained(&server);
	ck_assert(pattern_holds(buffer, LONG_BYTES, 5));

	POST(&server, RECV, INTO_SCRATCH(6, 4), .flags = CCI_FLAG_SILENT);
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(6, 8),
	     .flags = CCI_FLAG_SILENT | CCI_FLAG_AT_REUSE);
	EXPECT_NEXT(&server, MATCH, 6, CCI_EMSGSIZE);
	POST(&client, FLUSH, TO_SERVER, .flags = CCI_FLAG_BLOCKING);
}

START_TEST(send_completes_once_and_at_the_level_that_it_asks_for)
{
	eager_send_completes_once_the_peer_has_it();
	buffer_is_free_when_the_call_returns(CCI_OP_INLINE_BYTES, 0);
	buffer_is_free_when_the_call_returns(CCI_OP_INLINE_BYTES, CCI_FLAG_AT_MATCH);
	buffer_is_free_when_the_call_returns(CCI_OP_EAGER_BYTES, CCI_FLAG_AT_REUSE);
	send_waits_for_its_receive_and_holds_up_nothing_else(0, CCI_FLAG_AT_MATCH);
	send_waits_for_its_receive_and_holds_up_nothing_else(SHORT_BYTES, CCI_FLAG_AT_MATCH);
	send_waits_for_its_receive_and_holds_up_nothing_else(CCI_OP_EAGER_BYTES + 1, 0);
	send_waits_for_its_receive_and_holds_up_nothing_else(LONG_BYTES, CCI_FLAG_AT_REUSE);
	blocking_and_silent_raise_no_event_on_success();
	expect_drained(&client);
}
END_TEST

void add_level_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "levels", setup_pair),
		       send_completes_once_and_at_the_level_that_it_asks_for);
}
