/* Cancelling what has begun, while the peer is stopped. */
#include "posted.h"

enum {
	REGION_KEY = 77,
	SPOILT = 0x5a,
	CANCELLED = 1,
	FOLLOWING = 2
};

/* More than a lane holds, so that a part of it has not been queued. */
#define HUGE_BYTES MIB(17)

static struct child other;
static uint8_t *shared; /* the other process's buffer or region */

static void say(int channel, int value)
{
	channel_send(channel, &value, sizeof(value));
}

static int hear(int channel)
{
	int value = 0;

	channel_receive(channel, &value, sizeof(value));
	return value;
}

static void open_server(int channel)
{
	cci_region_t region = {sizeof(region), READ_AND_WRITE, shared,
			       HUGE_BYTES,     REGION_KEY,     NULL};
	cci_rma_handle_t *handle = NULL;

	library_start(&device, NULL);
	server = node_open();
	EXPECT_OK(cci_rma_expose(server.endpoint, &region, &handle));
	channel_send(channel, server.uri, sizeof(server.uri));
	accept_next(&server, 2);
	pair.server = expect_accept(&server, 2);
}

static void start_other(void (*body)(int, const void *), uintptr_t argument)
{
	char uri[NODE_URI_BYTES];

	shared = shared_memory(HUGE_BYTES);
	other = child_start(body, CONTEXT(argument));
	setup_library();
	client = node_open();
	channel_receive(other.channel, uri, sizeof(uri));
	pair.client = connect_to(&client, uri, CCI_CONN_ATTR_RO);
	hear(other.channel);
}

/* The event is there when the call returns, so the peer has no part in it. */
static void cancel_and_spoil(uint8_t *buffer, size_t length, cci_event_type_t type)
{
	cci_event_t *event = NULL;

	EXPECT_STATUS(cci_withdraw(client.endpoint, CONTEXT(CANCELLED)), CCI_ERR_NOT_FOUND);
	EXPECT_OK(cci_cancel(client.endpoint, CONTEXT(CANCELLED)));
	EXPECT_OK(cci_get_event(client.endpoint, &event));
	struct outcome outcome = outcome_of(event);

	ck_assert(outcome.type == type && outcome.number == CANCELLED);
	EXPECT_STATUS(outcome.status, CCI_ECANCELED);
	EXPECT_STATUS(cci_cancel(client.endpoint, CONTEXT(CANCELLED)), CCI_ERR_NOT_FOUND);
	memset(buffer, SPOILT, length);
}

static bool is_spoilt(const uint8_t *bytes, size_t length)
{
	return bytes[0] == SPOILT && memcmp(bytes, bytes + 1, length - 1) == 0;
}

static void finish(void)
{
	child_resume(&other);
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(FOLLOWING, LONG_BYTES), .tag = FOLLOWING);
	EXPECT_NEXT(&client, SEND, FOLLOWING, CCI_SUCCESS);
	POST(&client, FLUSH, TO_SERVER, .flags = CCI_FLAG_BLOCKING);
	say(other.channel, 0);
	child_join(&other);
	expect_drained(&client);
}

static void take_the_following(int channel)
{
	POST(&server, RECV, INTO_SCRATCH(FOLLOWING, LONG_BYTES), .tag = FOLLOWING);
	EXPECT_MATCH(&server, FOLLOWING, FOLLOWING, LONG_BYTES);
	hear(channel);
}

enum send_case {
	SHORT_SEND,
	UNMATCHED_SEND,
	SEND_MATCHED_TOO_LATE,
	SEND_IN_MID_MESSAGE,
	SEND_CASES
};

static size_t length_of(enum send_case which)
{
	if (which == SHORT_SEND)
		return CCI_OP_EAGER_BYTES;
	return which == SEND_IN_MID_MESSAGE ? HUGE_BYTES : LONG_BYTES;
}

/* For a message that cannot end before the peer is stopped, every part is the same memory. */
static void post_case(const struct node *node, cci_op_t op, void *bytes, enum send_case which)
{
	struct iovec parts[CCI_OP_MAX_PARTS];

	op.context = CONTEXT(CANCELLED);
	op.tag = CANCELLED;
	op.parts = parts;
	op.part_count = which == SEND_IN_MID_MESSAGE ? CCI_OP_MAX_PARTS : 1;
	for (uint32_t i = 0; i < op.part_count; i++)
		parts[i] = (struct iovec){bytes, length_of(which)};
	EXPECT_OK(cci_post(node->endpoint, &op));
}

static void receive_what_is_cancelled(int channel, const void *argument)
{
	const enum send_case which = (uintptr_t)argument;
	const size_t length = length_of(which);

	open_server(channel);
	if (which != UNMATCHED_SEND)
		post_case(&server, *OP(RECV), shared, which);
	say(channel, 0);
	if (which == SHORT_SEND)
		EXPECT_MATCH(&server, CANCELLED, CANCELLED, length);
	else if (which != UNMATCHED_SEND)
		EXPECT_NEXT(&server, MATCH, CANCELLED, CCI_ECANCELED);
	take_the_following(channel);
	EXPECT_STATUS(try_peek(&server, OP(RECV, ANY_TAG)), CCI_ENOMSG);
}

START_TEST(cancelled_send_frees_its_buffer_and_never_arrives_in_part)
{
	const size_t length = length_of(_i);

	start_other(receive_what_is_cancelled, _i);
	uint8_t *buffer = patterned(length, CANCELLED);

	if (_i != SEND_IN_MID_MESSAGE)
		child_pause(&other);
	post_case(&client, *OP(SEND, TO_SERVER), buffer, _i);
	if (_i == SEND_IN_MID_MESSAGE) {
		WAIT_UNTIL(pattern_seed(shared) == CANCELLED);
		child_pause(&other);
	}
	cancel_and_spoil(buffer, length, CCI_EVENT_SEND);
	finish();
}
END_TEST

static void serve_the_region(int channel, const void *unused)
{
	(void)unused;
	open_server(channel);
	say(channel, 0);
	take_the_following(channel);
}

START_TEST(cancelled_write_lands_only_bytes_that_were_offered)
{
	const size_t length = _i ? HUGE_BYTES : KIB(100);

	start_other(serve_the_region, 0);
	uint8_t *buffer = patterned(length, CANCELLED);

	child_pause(&other);
	POST(&client, WRITE, TO_SERVER, .context = CONTEXT(CANCELLED), PART(buffer, length),
	     .key = REGION_KEY);
	cancel_and_spoil(buffer, length, CCI_EVENT_SEND);
	finish();

	size_t landed = _i ? MIB(16) : length;

	pattern_fill(buffer, length, CANCELLED);
	memset(buffer + landed, 0, length - landed);
	ck_assert(memcmp(shared, buffer, length) == 0);
}
END_TEST

START_TEST(cancelled_read_or_atomic_never_touches_its_buffer_again)
{
	const size_t length = _i ? sizeof(uint64_t) : HUGE_BYTES;
	const uint64_t one = 1;

	start_other(serve_the_region, 0);
	uint8_t *buffer = scratch(length);

	child_pause(&other);
	if (_i)
		POST(&client, ATOMIC, TO_SERVER, .context = CONTEXT(CANCELLED), PART(&one, length),
		     .key = REGION_KEY, .atomic = CCI_ATOMIC_ADD, .datatype = CCI_UINT64,
		     .result = buffer);
	else
		POST(&client, READ, TO_SERVER, .context = CONTEXT(CANCELLED), PART(buffer, length),
		     .key = REGION_KEY);
	cancel_and_spoil(buffer, length, CCI_EVENT_SEND);
	finish();
	ck_assert(is_spoilt(buffer, length));
}
END_TEST

static void send_what_is_cancelled(int channel, const void *unused)
{
	(void)unused;
	open_server(channel);
	POST(&server, SEND, .connection = pair.server, FROM_PATTERN(CANCELLED, LONG_BYTES),
	     .tag = CANCELLED);
	say(channel, 0);
	EXPECT_NEXT(&server, SEND, CANCELLED, CCI_ECANCELED);
	take_the_following(channel);
}

START_TEST(cancelled_receive_frees_its_buffer_and_fails_the_send)
{
	start_other(send_what_is_cancelled, 0);
	uint8_t *buffer = scratch(LONG_BYTES);

	await_unexpected(&client, OP(RECV, .tag = CANCELLED));
	child_pause(&other);
	POST(&client, RECV, .context = CONTEXT(CANCELLED), PART(buffer, LONG_BYTES),
	     .tag = CANCELLED, .min_room = _i ? LONG_BYTES : 0);
	if (_i) {
		EXPECT_OK(cci_cancel(client.endpoint, CONTEXT(CANCELLED)));
		EXPECT_NEXT(&client, MATCH, CANCELLED, CCI_ECANCELED);
		EXPECT_NEXT(&client, RELEASED, CANCELLED, CCI_SUCCESS);
		memset(buffer, SPOILT, LONG_BYTES);
	} else {
		cancel_and_spoil(buffer, LONG_BYTES, CCI_EVENT_MATCH);
	}
	finish();
	ck_assert(is_spoilt(buffer, LONG_BYTES));
}
END_TEST

START_TEST(flushes_can_be_cancelled_and_cancelled_work_holds_up_no_destroy)
{
	uint8_t unused = 0;

	child_pause(&peer.process);
	POST(&client, SEND, TO_SERVER, .context = CONTEXT(FOLLOWING),
	     PART(scratch(_i ? LONG_BYTES : 8), _i ? LONG_BYTES : 8));
	POST(&client, FLUSH, TO_SERVER, .context = CONTEXT(CANCELLED));
	cancel_and_spoil(&unused, 1, CCI_EVENT_SEND);
	POST(&client, FLUSH, .context = CONTEXT(CANCELLED));
	cancel_and_spoil(&unused, 1, CCI_EVENT_SEND);
	EXPECT_OK(cci_cancel(client.endpoint, CONTEXT(FOLLOWING)));
	EXPECT_NEXT(&client, SEND, FOLLOWING, CCI_ECANCELED);
	option_set(client.endpoint, CCI_OPT_ENDPT_LINGER, UINT32_MAX);
	node_close(&client);
	child_kill(&peer.process);
}
END_TEST

START_TEST(cancelled_send_to_a_silent_peer_gives_its_place_back)
{
	const uint32_t room = option_get(client.endpoint, CCI_OPT_ENDPT_SEND_ROOM);
	uint8_t *buffer = scratch(LONG_BYTES);

	POST(&client, SEND, TO_SERVER, .context = CONTEXT(CANCELLED), PART(buffer, LONG_BYTES));
	await_arrival(pair.client);
	child_pause(&peer.process);
	cancel_and_spoil(buffer, LONG_BYTES, CCI_EVENT_SEND);
	option_set(pair.client, CCI_OPT_CONN_SEND_TIMEOUT, SHORT_TIMEOUT_MS * 1000);
	WAIT_UNTIL(option_get(client.endpoint, CCI_OPT_ENDPT_SEND_ROOM) == room);
	child_kill(&peer.process);
}
END_TEST

START_TEST(next_flush_answers_for_a_loss_that_a_cancelled_one_had_seen)
{
	cci_connection_t *doomed = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	uint8_t unused = 0;

	child_pause(&peer.process);
	POST(&client, SEND, TO_SERVER, .flags = CCI_FLAG_SILENT);
	POST(&client, SEND, .connection = doomed, .context = CONTEXT(FOLLOWING));
	POST(&client, FLUSH, .context = CONTEXT(CANCELLED));
	option_set(doomed, CCI_OPT_CONN_SEND_TIMEOUT, SHORT_TIMEOUT_MS * 1000);
	EXPECT_NEXT(&client, SEND, FOLLOWING, CCI_ETIMEDOUT);
	cancel_and_spoil(&unused, 1, CCI_EVENT_SEND);
	child_resume(&peer.process);
	EXPECT_STATUS(TRY_POST(&client, FLUSH, .flags = CCI_FLAG_BLOCKING), CCI_ETIMEDOUT);
	child_kill(&peer.process);
}
END_TEST

void add_cancel_tests(Suite *suite)
{
	TCase *topic = posted_topic(suite, "cancel", NULL);

	tcase_add_loop_test(topic, cancelled_send_frees_its_buffer_and_never_arrives_in_part, 0,
			    SEND_CASES);
	tcase_add_loop_test(topic, cancelled_write_lands_only_bytes_that_were_offered, 0, 2);
	tcase_add_loop_test(topic, cancelled_read_or_atomic_never_touches_its_buffer_again, 0, 2);
	tcase_add_loop_test(topic, cancelled_receive_frees_its_buffer_and_fails_the_send, 0, 2);

	topic = posted_topic(suite, "abandon", setup_peer);
	tcase_add_loop_test(topic, flushes_can_be_cancelled_and_cancelled_work_holds_up_no_destroy,
			    0, 2);
	tcase_add_test(topic, cancelled_send_to_a_silent_peer_gives_its_place_back);
	tcase_add_test(topic, next_flush_answers_for_a_loss_that_a_cancelled_one_had_seen);
}
