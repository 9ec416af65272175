/* What RMA moves, and in which order. */
#include "conformance.h"

enum {
	LOCAL_SEED = 1,
	REMOTE_SEED = 2,
	NOTE_BYTES = 24
};

static const int directions[] = {CCI_FLAG_WRITE, CCI_FLAG_READ};

static struct region local;
static struct region remote;

/* The regions come first: they may be registered before any connection exists. */
static void setup_regions(void)
{
	setup_nodes();
	local = region_open(&client, MIB(scaled(4, 2)) + 64, LOCAL_SEED, READ_AND_WRITE);
	remote = region_open(&server, local.length, REMOTE_SEED, READ_AND_WRITE);
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
}

/* Starts an RMA whose message is numbered like its completion, and overwrites that message. */
static void start_with_note(size_t local_offset, size_t remote_offset, size_t length,
			    uint32_t number, int flags)
{
	static uint8_t note[NOTE_BYTES];

	pattern_fill(note, sizeof(note), number);
	EXPECT_OK(cci_rma(pair.client, note, sizeof(note), &local.handle, local_offset,
			  &remote.handle, remote_offset, length, CONTEXT(number), flags));
	memset(note, 0, sizeof(note));
}

static void expect_exact_transfer(uint32_t length, int direction)
{
	const size_t local_offset = 1 + length % 7;
	const size_t remote_offset = 1 + length % 13;
	bool writing = direction == CCI_FLAG_WRITE;
	uint8_t *source = writing ? local.bytes + local_offset : remote.bytes + remote_offset;
	uint8_t *sink = writing ? remote.bytes + remote_offset : local.bytes + local_offset;

	pattern_fill(source, length, length);
	source[-1] = source[length] = 0xff;
	memset(sink - 1, 0, length + 2);
	start_with_note(local_offset, remote_offset, length, length, direction);

	/* Once the message is there, a write is in place and a read needs its source no more. */
	expect_message(&server, length, NOTE_BYTES);
	if (writing)
		REQUIRE(pattern_holds(sink, length, length), "the message overtook %u bytes",
			length);
	else
		memset(source, 0, length);
	expect_completion(&client, length, CCI_SUCCESS);
	REQUIRE(pattern_holds(sink, length, length), "wrong bytes in a transfer of %u", length);
	REQUIRE(sink[-1] == 0 && sink[length] == 0, "a transfer of %u overran", length);
}

START_TEST(sizes_around_every_fragment_edge_move_exactly_before_their_message)
{
	for (uint32_t length = 1; length <= 3100; length += scaled(1, 31))
		expect_exact_transfer(length, directions[_i]);
	for (uint32_t length = 65400; length <= 65540; length += scaled(1, 17))
		expect_exact_transfer(length, directions[_i]);
	for (uint32_t power = KIB(4); power <= MIB(scaled(2, 1)); power *= 2)
		for (uint32_t length = power - 1; length <= power + 1; length++)
			expect_exact_transfer(length, directions[_i]);
}
END_TEST

START_TEST(large_rma_progresses_while_the_target_never_calls_the_library)
{
	remote = region_open(&server, MIB(scaled(24, 5)) + 1, REMOTE_SEED, READ_AND_WRITE);
	expect_exact_rma(&client, pair_open(&client, &server, _i).client, &remote);
	expect_no_event(&server);
}
END_TEST

START_TEST(rma_progresses_while_the_initiator_never_calls_the_library)
{
	start_with_note(0, 0, local.length, 1, directions[_i]);
	expect_message(&server, 1, NOTE_BYTES);
	expect_completion(&client, 1, CCI_SUCCESS);
	ck_assert(region_holds(_i == 0 ? &remote : &local, _i == 0 ? LOCAL_SEED : REMOTE_SEED));
}
END_TEST

START_TEST(both_ends_may_read_each_other_at_once)
{
	struct region at_client = region_open(&client, remote.length, 3, READ_AND_WRITE);
	struct region at_server = region_open(&server, local.length, 4, READ_AND_WRITE);

	EXPECT_OK(region_transfer(pair.client, &at_client, &remote, 1, CCI_FLAG_READ));
	EXPECT_OK(region_transfer(pair.server, &at_server, &local, 2, CCI_FLAG_READ));
	expect_completion(&client, 1, CCI_SUCCESS);
	expect_completion(&server, 2, CCI_SUCCESS);
	ck_assert(region_holds(&at_client, REMOTE_SEED));
	ck_assert(region_holds(&at_server, LOCAL_SEED));
}
END_TEST

START_TEST(ro_delivers_and_completes_sends_and_rma_in_call_order)
{
	enum {
		COUNT = 300,
		SLICE = 6000
	};

	for (uint32_t number = 0; number < COUNT; number++) {
		size_t offset = (size_t)number * SLICE;

		if (number % 3 == 2)
			EXPECT_OK(send_numbered(pair.client, number, NOTE_BYTES, 0));
		else
			start_with_note(offset, offset, SLICE, number, directions[number % 3]);
	}
	expect_messages(&server, COUNT, NOTE_BYTES);
	expect_completions(&client, COUNT, CCI_SUCCESS);
}
END_TEST

START_TEST(ro_send_does_not_overtake_a_write)
{
	EXPECT_OK(region_transfer(pair.client, &local, &remote, 0, CCI_FLAG_WRITE));
	EXPECT_OK(send_numbered(pair.client, 1, 8, 0));
	expect_message(&server, 1, 8);
	ck_assert(region_holds(&remote, LOCAL_SEED));
}
END_TEST

START_TEST(fenced_read_sees_an_earlier_write)
{
	struct region copy = region_open(&client, remote.length, 3, READ_AND_WRITE);

	pair = pair_open(&client, &server, _i);
	EXPECT_OK(region_transfer(pair.client, &local, &remote, 0, CCI_FLAG_WRITE));
	EXPECT_OK(region_transfer(pair.client, &copy, &remote, 1, CCI_FLAG_READ | CCI_FLAG_FENCE));
	expect_completions(&client, 2, CCI_SUCCESS);
	ck_assert(region_holds(&copy, LOCAL_SEED));
}
END_TEST

START_TEST(fenced_write_does_not_disturb_an_earlier_read)
{
	struct region copy = region_open(&client, remote.length, 3, READ_AND_WRITE);
	size_t tail = remote.length - 64;

	pair = pair_open(&client, &server, _i);
	EXPECT_OK(region_transfer(pair.client, &copy, &remote, 0, CCI_FLAG_READ));
	start_with_note(0, tail, 64, 1, CCI_FLAG_WRITE | CCI_FLAG_FENCE);
	expect_completions(&client, 2, CCI_SUCCESS);
	ck_assert(region_holds(&copy, REMOTE_SEED));
	ck_assert(pattern_holds(remote.bytes + tail, 64, LOCAL_SEED));
}
END_TEST

START_TEST(blocking_and_silent_rma_raise_no_event)
{
	int direction = directions[_i];

	EXPECT_OK(region_transfer(pair.client, &local, &remote, 1, direction | CCI_FLAG_SILENT));
	EXPECT_OK(region_transfer(pair.client, &local, &remote, 2, direction | CCI_FLAG_BLOCKING));
	ck_assert(region_holds(_i == 0 ? &remote : &local, _i == 0 ? LOCAL_SEED : REMOTE_SEED));
	expect_no_event(&client);
}
END_TEST

START_TEST(rma_message_may_be_as_long_as_any_other)
{
	static uint8_t note[MAX_MESSAGE_BYTES + 1];

	pattern_fill(note, sizeof(note), 1);
	EXPECT_STATUS(cci_rma(pair.client, note, sizeof(note), &local.handle, 0, &remote.handle, 0,
			      8, NULL, directions[_i]),
		      CCI_EMSGSIZE);
	EXPECT_OK(cci_rma(pair.client, note, MAX_MESSAGE_BYTES, &local.handle, 0, &remote.handle, 0,
			  8, NULL, directions[_i]));
	expect_message(&server, 1, MAX_MESSAGE_BYTES);
}
END_TEST

START_TEST(rma_needs_a_reliable_connection_one_direction_and_a_length)
{
	cci_connection_t *unreliable = pair_open(&client, &server, CCI_CONN_ATTR_UU).client;

	EXPECT_STATUS(region_transfer(unreliable, &local, &remote, 1, CCI_FLAG_WRITE), CCI_EINVAL);
	EXPECT_STATUS(region_transfer(pair.client, &local, &remote, 1, 0), CCI_EINVAL);
	EXPECT_STATUS(region_transfer(pair.client, &local, &remote, 1, READ_AND_WRITE), CCI_EINVAL);
	local.length = 0;
	EXPECT_STATUS(region_transfer(pair.client, &local, &remote, 1, CCI_FLAG_WRITE), CCI_EINVAL);
	expect_no_event(&client);
}
END_TEST

void add_rma_tests(Suite *suite)
{
	TCase *topic =
		size_sensitive(runner_add_topic(suite, "rma", setup_regions, teardown_library));

	tcase_add_loop_test(topic,
			    sizes_around_every_fragment_edge_move_exactly_before_their_message, 0,
			    COUNT_OF(directions));
	tcase_add_loop_test(topic, large_rma_progresses_while_the_target_never_calls_the_library, 0,
			    RELIABLE_ATTRIBUTES);
	tcase_add_loop_test(topic, rma_progresses_while_the_initiator_never_calls_the_library, 0,
			    COUNT_OF(directions));
	tcase_add_test(topic, both_ends_may_read_each_other_at_once);
	tcase_add_test(topic, ro_delivers_and_completes_sends_and_rma_in_call_order);
	tcase_add_test(topic, ro_send_does_not_overtake_a_write);
	tcase_add_loop_test(topic, fenced_read_sees_an_earlier_write, 0, RELIABLE_ATTRIBUTES);
	tcase_add_loop_test(topic, fenced_write_does_not_disturb_an_earlier_read, 0,
			    RELIABLE_ATTRIBUTES);
	tcase_add_loop_test(topic, blocking_and_silent_rma_raise_no_event, 0, COUNT_OF(directions));
	tcase_add_loop_test(topic, rma_message_may_be_as_long_as_any_other, 0,
			    COUNT_OF(directions));
	tcase_add_test(topic, rma_needs_a_reliable_connection_one_direction_and_a_length);
}
