/* Withdraw, flush, room, and the events that a program must ask for. */
#include "posted.h"

enum {
	FEW_SENDS = 64
};

static void withdraw_takes_the_oldest_receive_that_is_not_matched(void)
{
	uint8_t *spared = scratch(8);

	EXPECT_STATUS(cci_withdraw(server.endpoint, CONTEXT(1)), CCI_ERR_NOT_FOUND);
	POST(&server, RECV, .context = CONTEXT(1), PART(spared, 8), ANY_TAG,
	     .flags = CCI_FLAG_SILENT);
	POST(&server, RECV, INTO_SCRATCH(1, 8));
	EXPECT_OK(cci_withdraw(server.endpoint, CONTEXT(1)));
	EXPECT_NEXT(&server, MATCH, 1, CCI_ECANCELED);
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(1, 8), .flags = CCI_FLAG_BLOCKING);
	EXPECT_STATUS(cci_withdraw(server.endpoint, CONTEXT(1)), CCI_ERR_NOT_FOUND);
	EXPECT_MATCH(&server, 1, 1, 8);
	ck_assert(is_untouched(spared, 8));
}

/* A message for which the server has no room keeps the read behind it from finishing. */
static void withdraw_takes_only_operations_that_have_not_begun_to_leave(void)
{
	uint8_t *remote = scratch(8);
	uint64_t key = expose(&server, remote, 8, READ_AND_WRITE);

	option_set(server.endpoint, CCI_OPT_ENDPT_UNEXPECTED_BYTES, 1);
	POST(&client, SEND, TO_SERVER, .flags = CCI_FLAG_BLOCKING);
	POST(&client, SEND, TO_SERVER, .context = CONTEXT(1));
	POST(&client, READ, TO_SERVER, .key = key, INTO_SCRATCH(2, 8));
	POST(&client, WRITE, TO_SERVER, .key = key, FROM_PATTERN(3, 8), .flags = CCI_FLAG_FENCE);
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(4, LONG_BYTES));
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(5, 8));
	EXPECT_STATUS(cci_withdraw(client.endpoint, CONTEXT(1)), CCI_ERR_NOT_FOUND);
	EXPECT_OK(cci_withdraw(client.endpoint, CONTEXT(4)));
	EXPECT_OK(cci_withdraw(client.endpoint, CONTEXT(3)));
	EXPECT_STATUS(cci_withdraw(client.endpoint, CONTEXT(3)), CCI_ERR_NOT_FOUND);

	option_set(server.endpoint, CCI_OPT_ENDPT_UNEXPECTED_BYTES, MIB(1));
	for (uint32_t number = 1; number <= 5; number++)
		EXPECT_SOON(&client, SEND, number,
			    number == 3 || number == 4 ? CCI_ECANCELED : CCI_SUCCESS);
	for (uint32_t number = 3; number <= 5; number++) {
		POST(&server, RECV, INTO_SCRATCH(number, 8));
		EXPECT_MATCH(&server, number, 5, number == 5 ? 8 : 0);
	}
	ck_assert(is_untouched(remote, 8));
}

static void flush_waits_for_what_came_before_it_and_for_no_more(void)
{
	struct pair other = pair_open(&client, &server, CCI_CONN_ATTR_RU);

	POST(&client, RECV, .context = CONTEXT(9), TO_SERVER);
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(1, LONG_BYTES), .tag = 1);
	POST(&client, FLUSH, TO_SERVER, .context = CONTEXT(2));
	POST(&client, FLUSH, .context = CONTEXT(3));
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(4, LONG_BYTES), .tag = 4);

	POST(&client, WRITE, .connection = other.client, .key = 1, FROM_PATTERN(5, LONG_BYTES));
	EXPECT_OK(send_numbered(other.client, 6, 8, 0));
	POST(&client, FLUSH, .connection = other.client, .context = CONTEXT(7));
	EXPECT_SOON(&client, SEND, 5, CCI_ERR_RMA_HANDLE);
	EXPECT_NEXT(&client, SEND, 6, CCI_SUCCESS);
	EXPECT_NEXT(&client, SEND, 7, CCI_SUCCESS);
	expect_message(&server, 6, 8);
	expect_no_event(&client);

	POST(&server, RECV, INTO_SCRATCH(1, LONG_BYTES), .tag = 1, .flags = CCI_FLAG_SILENT);
	EXPECT_NEXT(&client, SEND, 1, CCI_SUCCESS);
	EXPECT_SOON(&client, SEND, 2, CCI_SUCCESS);
	EXPECT_NEXT(&client, SEND, 3, CCI_SUCCESS);
	POST(&server, RECV, INTO_SCRATCH(4, LONG_BYTES), .tag = 4, .flags = CCI_FLAG_SILENT);
	EXPECT_NEXT(&client, SEND, 4, CCI_SUCCESS);
	EXPECT_OK(cci_cancel(client.endpoint, CONTEXT(9)));
	EXPECT_NEXT(&client, MATCH, 9, CCI_ECANCELED);
}

START_TEST(withdraw_and_flush_touch_only_what_they_should)
{
	withdraw_takes_the_oldest_receive_that_is_not_matched();
	withdraw_takes_only_operations_that_have_not_begun_to_leave();
	flush_waits_for_what_came_before_it_and_for_no_more();
	expect_drained(&server);
}
END_TEST

static uint32_t send_room(void)
{
	return option_get(client.endpoint, CCI_OPT_ENDPT_SEND_ROOM);
}

static void send_room_is_a_promise(void)
{
	uint32_t room = send_room();

	ck_assert(room >= FEW_SENDS / 2 && room <= FEW_SENDS);
	for (uint32_t number = 0; number < room; number++) {
		REQUIRE(send_room() == room - number, "an operation did not take one place");
		POST(&client, SEND, TO_SERVER, .context = CONTEXT(number));
	}
	ck_assert_uint_eq(send_room(), 0);
	expect_completions(&client, room, CCI_SUCCESS);
	ck_assert_uint_eq(send_room(), room);

	POST(&client, SEND, TO_SERVER, FROM_PATTERN(1, LONG_BYTES), .tag = 1);
	await_arrival(pair.client);
	ck_assert_uint_eq(send_room(), room - 1);
	POST(&server, RECV, .tag = 1, .context = CONTEXT(1));
	EXPECT_NEXT(&server, MATCH, 1, CCI_EMSGSIZE);
	EXPECT_NEXT(&client, SEND, 1, CCI_SUCCESS);
	ck_assert_uint_eq(send_room(), room);
}

static void full_send_queue_raises_room_once(bool is_asked_for)
{
	uint32_t accepted = send_until_full(pair.client, 8);
	uint32_t completions = 0;
	uint32_t notices = 0;

	EXPECT_STATUS(TRY_POST(&client, SEND, TO_SERVER), CCI_ENOBUFS);
	expect_messages(&server, accepted, 8);
	while (completions < accepted || notices < is_asked_for) {
		struct outcome outcome = outcome_of(next_event(&client));

		REQUIRE(outcome.connection == pair.client, "the event names no connection");
		if (outcome.type == CCI_EVENT_ROOM)
			ck_assert_uint_eq(outcome.number, number_of(pair.client));
		completions += outcome.type == CCI_EVENT_SEND;
		notices += outcome.type == CCI_EVENT_ROOM;
	}
	ck_assert_uint_eq(notices, is_asked_for);
	expect_drained(&client);
}

static void receive_keeps_its_place_until_its_event_is_returned(bool is_asked_for)
{
	option_set(client.endpoint, CCI_OPT_ENDPT_POSTED_COUNT, 1);
	POST(&client, RECV, .context = CONTEXT(1));
	EXPECT_STATUS(TRY_POST(&client, RECV, ANY_TAG), CCI_ENOBUFS);
	POST(&server, SEND, .connection = pair.server, .flags = CCI_FLAG_BLOCKING);
	cci_event_t *held = expect_event(&client, CCI_EVENT_MATCH);

	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_RECV_ROOM), 0);
	EXPECT_STATUS(TRY_POST(&client, RECV, ANY_TAG), CCI_ENOBUFS);
	expect_drained(&client);
	EXPECT_OK(cci_return_event(held));
	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_RECV_ROOM), 1);
	if (is_asked_for) {
		ck_assert(is_readable(client.handle, PATIENCE_MS));
		struct outcome room = EXPECT_NEXT(&client, ROOM, 0, CCI_SUCCESS);

		ck_assert(!room.connection && room.details.address == 0);
	}
	expect_drained(&client);
}

static void program_that_does_not_ask_sees_no_new_event(void)
{
	uint64_t key = expose(&client, scratch(8), 8, CCI_FLAG_WRITE);
	struct pair other = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	full_send_queue_raises_room_once(false);
	receive_keeps_its_place_until_its_event_is_returned(false);
	POST(&server, SEND, .connection = other.server, .flags = CCI_FLAG_BLOCKING, .tag = 1);
	POST(&server, WRITE, .connection = other.server, .key = key, FROM_PATTERN(1, 8),
	     .flags = CCI_FLAG_DATA | CCI_FLAG_BLOCKING);
	EXPECT_OK(cci_disconnect(other.server));
	WAIT_UNTIL(TRY_POST(&client, WRITE, .connection = other.client, .key = 1,
			    .flags = CCI_FLAG_BLOCKING) == CCI_ERR_DISCONNECTED);
	expect_no_event(&client);
}

static void room_names_the_address_that_was_refused(void)
{
	struct node node = node_open_addressed(NULL);
	cci_address_t self = address_insert(&node, node.uri);

	option_set(node.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_ROOM);
	option_set(node.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, 1);
	POST(&node, SEND, .address = self, .context = CONTEXT(1));
	EXPECT_STATUS(TRY_POST(&node, SEND, .address = self), CCI_ENOBUFS);
	EXPECT_NEXT(&node, SEND, 1, CCI_SUCCESS);
	struct outcome room = EXPECT_NEXT(&node, ROOM, 0, CCI_SUCCESS);

	ck_assert(!room.connection && room.details.address == self);
	POST(&node, SEND, .address = self, .flags = CCI_FLAG_BLOCKING);
}

START_TEST(room_can_be_read_and_is_announced_only_on_request)
{
	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, FEW_SENDS);
	send_room_is_a_promise();
	program_that_does_not_ask_sees_no_new_event();
	option_set(client.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_ROOM);
	full_send_queue_raises_room_once(true);
	full_send_queue_raises_room_once(true);
	receive_keeps_its_place_until_its_event_is_returned(true);
	room_names_the_address_that_was_refused();
}
END_TEST

void add_control_tests(Suite *suite)
{
	TCase *topic = posted_topic(suite, "control", setup_pair);

	tcase_add_test(topic, withdraw_and_flush_touch_only_what_they_should);
	tcase_add_test(topic, room_can_be_read_and_is_announced_only_on_request);
}
