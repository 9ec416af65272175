/* Registration, rights and bounds. Loop tests run once for a write and once for a read. */
#include "conformance.h"

enum {
	LOCAL_SEED = 1,
	REMOTE_SEED = 2,
	POISON_SEED = 3,
	REGION_BYTES = 200000
};

static struct region local;
static struct region remote;

static int direction(int loop_index)
{
	return loop_index == 0 ? CCI_FLAG_WRITE : CCI_FLAG_READ;
}

static void open_regions(size_t length)
{
	local = region_open(&client, length, LOCAL_SEED, READ_AND_WRITE);
	remote = region_open(&server, length, REMOTE_SEED, READ_AND_WRITE);
}

static void setup_regions(void)
{
	setup_pair();
	open_regions(REGION_BYTES);
}

static void expect_connection_works(void)
{
	EXPECT_OK(send_numbered(pair.client, 7, 100, CCI_FLAG_BLOCKING));
	expect_message(&server, 7, 100);
}

/* Nothing moves, its message is not delivered, and the connection lives. */
static void expect_refusal(uint64_t remote_offset, uint64_t length, int flags)
{
	EXPECT_OK(cci_rma(pair.client, "note", 4, &local.handle, 0, &remote.handle, remote_offset,
			  length, CONTEXT(1), flags));
	expect_completion(&client, 1, CCI_ERR_RMA_HANDLE);
	ck_assert(region_holds(&local, LOCAL_SEED));
	ck_assert(region_holds(&remote, REMOTE_SEED));
	expect_connection_works();
}

static cci_status_t next_completion_status(void)
{
	cci_event_t *event = expect_event(&client, CCI_EVENT_SEND);
	cci_status_t status = event->send.status;

	EXPECT_OK(cci_return_event(event));
	return status;
}

START_TEST(original_handles_work_as_well_as_copies)
{
	cci_rma_handle_t *own = NULL;
	cci_rma_handle_t *theirs = NULL;

	EXPECT_OK(cci_rma_register(client.endpoint, local.bytes, 64, READ_AND_WRITE, &own));
	EXPECT_OK(cci_rma_register(server.endpoint, remote.bytes, 64, READ_AND_WRITE, &theirs));
	EXPECT_OK(cci_rma(pair.client, NULL, 0, own, 0, theirs, 0, 64, NULL,
			  CCI_FLAG_WRITE | CCI_FLAG_BLOCKING));
	ck_assert(pattern_holds(remote.bytes, 64, LOCAL_SEED));
	EXPECT_OK(cci_rma_deregister(client.endpoint, own));
	EXPECT_OK(cci_rma_deregister(server.endpoint, theirs));
}
END_TEST

START_TEST(overlapping_regions_are_independent)
{
	struct region inner = {.bytes = remote.bytes + 1000, .length = 5000};

	region_register(&inner, &server, READ_AND_WRITE);
	expect_exact_rma(&client, pair.client, &remote);
	EXPECT_OK(cci_rma_deregister(server.endpoint, &remote.handle));
	expect_exact_rma(&client, pair.client, &inner);
}
END_TEST

START_TEST(rights_bind_the_peer_and_not_the_owner)
{
	int wanted = direction(_i);

	region_register(&remote, &server, READ_AND_WRITE & ~wanted);
	expect_refusal(0, REGION_BYTES, wanted);

	region_register(&local, &client, 0);
	region_register(&remote, &server, wanted);
	EXPECT_OK(region_transfer(pair.client, &local, &remote, 1, wanted | CCI_FLAG_BLOCKING));
	ck_assert_int_eq(memcmp(local.bytes, remote.bytes, REGION_BYTES), 0);
}
END_TEST

START_TEST(exceeding_the_remote_region_touches_nothing)
{
	expect_refusal(1, REGION_BYTES, direction(_i));
	expect_refusal(REGION_BYTES, 1, direction(_i));
	expect_refusal(UINT64_MAX - 3, 8, direction(_i));
}
END_TEST

/* In the last two runs the handle has just been used. */
START_TEST(stale_remote_handle_is_refused_even_if_the_memory_is_registered_again)
{
	struct region successor = remote;

	if (_i & 2) {
		struct region spare = region_open(&client, 8, 1, READ_AND_WRITE);

		EXPECT_OK(cci_rma(pair.client, NULL, 0, &spare.handle, 0, &remote.handle, 0, 8,
				  NULL, CCI_FLAG_READ | CCI_FLAG_BLOCKING));
	}
	EXPECT_OK(cci_rma_deregister(server.endpoint, &remote.handle));
	expect_refusal(0, REGION_BYTES, direction(_i & 1));
	region_register(&successor, &server, READ_AND_WRITE);
	expect_refusal(0, REGION_BYTES, direction(_i & 1));
}
END_TEST

START_TEST(hardware_moves_the_data_after_the_memory_is_registered_again)
{
	expect_exact_rma(&client, pair.client, &remote);
	EXPECT_OK(cci_rma_deregister(server.endpoint, &remote.handle));
	region_register(&remote, &server, READ_AND_WRITE);
	expect_exact_rma(&client, pair.client, &remote);
	ck_assert_uint_lt(node_stats(&server).bytes_received, REGION_BYTES);
}
END_TEST

START_TEST(handle_that_the_target_never_gave_out_is_refused)
{
	remote.handle = local.handle;
	expect_refusal(0, 8, direction(_i));
	memset(&remote.handle, 0, sizeof(remote.handle));
	expect_refusal(0, 8, direction(_i));
	memset(&remote.handle, 0xff, sizeof(remote.handle));
	expect_refusal(0, 8, direction(_i));
}
END_TEST

START_TEST(handle_with_any_byte_damaged_is_refused)
{
	uint8_t *bytes = (uint8_t *)&remote.handle;

	open_regions(64);
	for (size_t i = 0; i < sizeof(remote.handle); i++) {
		bytes[i] ^= 1U << i % 8;
		expect_refusal(0, 8, direction(_i));
		bytes[i] ^= 1U << i % 8;
	}
	expect_exact_rma(&client, pair.client, &remote);
}
END_TEST

START_TEST(refusal_is_reported_despite_silent_and_returned_by_blocking)
{
	expect_refusal(REGION_BYTES, 8, direction(_i) | CCI_FLAG_SILENT);
	EXPECT_OK(cci_rma_deregister(server.endpoint, &remote.handle));
	expect_refusal(0, 8, direction(_i) | CCI_FLAG_SILENT);
	EXPECT_STATUS(
		region_transfer(pair.client, &local, &remote, 1, direction(_i) | CCI_FLAG_BLOCKING),
		CCI_ERR_RMA_HANDLE);
	expect_no_event(&client);
}
END_TEST

START_TEST(refusal_spares_the_operations_around_it)
{
	struct region unknown = {0};

	for (uint32_t number = 0; number < 9; number++)
		EXPECT_OK(region_transfer(pair.client, &local, number % 2 ? &unknown : &remote,
					  number, direction(_i)));
	for (uint32_t number = 0; number < 9; number++)
		expect_completion(&client, number, number % 2 ? CCI_ERR_RMA_HANDLE : CCI_SUCCESS);
}
END_TEST

START_TEST(bad_local_handle_or_range_fails_the_call)
{
	EXPECT_STATUS(cci_rma(pair.client, NULL, 0, &local.handle, 1, &remote.handle, 0,
			      REGION_BYTES, NULL, direction(_i)),
		      CCI_EINVAL);
	EXPECT_STATUS(cci_rma(pair.client, NULL, 0, &local.handle, UINT64_MAX - 3, &remote.handle,
			      0, 8, NULL, direction(_i)),
		      CCI_EINVAL);
	EXPECT_OK(cci_rma_deregister(client.endpoint, &local.handle));
	EXPECT_STATUS(region_transfer(pair.client, &local, &remote, 1, direction(_i)),
		      CCI_ERR_RMA_HANDLE);
	expect_no_event(&client);
}
END_TEST

START_TEST(region_is_deregistered_once_and_only_by_its_endpoint)
{
	EXPECT_STATUS(cci_rma_deregister(server.endpoint, &local.handle), CCI_EINVAL);
	EXPECT_OK(cci_rma_deregister(client.endpoint, &local.handle));
	EXPECT_STATUS(cci_rma_deregister(client.endpoint, &local.handle), CCI_EINVAL);
}
END_TEST

/* The target's library counts what it takes part in. What hardware does shows only in memory. */
static bool has_begun(uint64_t bytes_before)
{
	if (!traits.hardware_rma)
		return node_stats(&server).bytes_received > bytes_before;
	return pattern_seed(local.bytes) == pattern_seed(remote.bytes);
}

/* Starts a long transfer, takes one of its regions away part-way through, and poisons that. */
static cci_status_t deregister_in_flight(int flags, const struct node *owner, struct region *region)
{
	open_regions(MIB(scaled(16, 4)));
	uint64_t before = node_stats(&server).bytes_received;

	EXPECT_OK(region_transfer(pair.client, &local, &remote, 1, flags));
	WAIT_UNTIL(has_begun(before));
	EXPECT_OK(cci_rma_deregister(owner->endpoint, &region->handle));
	pattern_fill(region->bytes, region->length, POISON_SEED);
	cci_status_t status = next_completion_status();

	/* It may have finished first. */
	if (status != CCI_SUCCESS)
		EXPECT_STATUS(status, CCI_ERR_RMA_HANDLE);
	expect_connection_works();
	return status;
}

START_TEST(memory_is_never_written_after_deregister)
{
	struct region *sink = _i == 0 ? &remote : &local;

	deregister_in_flight(direction(_i), _i == 0 ? &server : &client, sink);
	ck_assert(region_holds(sink, POISON_SEED));
}
END_TEST

START_TEST(no_read_of_memory_succeeds_after_deregister)
{
	cci_status_t status = _i == 0 ? deregister_in_flight(CCI_FLAG_WRITE, &client, &local)
				      : deregister_in_flight(CCI_FLAG_READ, &server, &remote);

	ck_assert(status != CCI_SUCCESS || (_i == 0 ? region_holds(&remote, LOCAL_SEED)
						    : region_holds(&local, REMOTE_SEED)));
}
END_TEST

void add_rma_handle_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "rma-handles", setup_regions, teardown_library);

	tcase_add_test(topic, original_handles_work_as_well_as_copies);
	tcase_add_test(topic, overlapping_regions_are_independent);
	tcase_add_loop_test(topic, rights_bind_the_peer_and_not_the_owner, 0, 2);
	tcase_add_loop_test(topic, exceeding_the_remote_region_touches_nothing, 0, 2);
	tcase_add_loop_test(
		topic, stale_remote_handle_is_refused_even_if_the_memory_is_registered_again, 0, 4);
	if (traits.hardware_rma)
		tcase_add_test(topic, hardware_moves_the_data_after_the_memory_is_registered_again);
	tcase_add_loop_test(topic, handle_that_the_target_never_gave_out_is_refused, 0, 2);
	tcase_add_loop_test(topic, handle_with_any_byte_damaged_is_refused, 0, 2);
	tcase_add_loop_test(topic, refusal_is_reported_despite_silent_and_returned_by_blocking, 0,
			    2);
	tcase_add_loop_test(topic, refusal_spares_the_operations_around_it, 0, 2);
	tcase_add_loop_test(topic, bad_local_handle_or_range_fails_the_call, 0, 2);
	tcase_add_test(topic, region_is_deregistered_once_and_only_by_its_endpoint);
	tcase_add_loop_test(topic, memory_is_never_written_after_deregister, 0, 2);
	tcase_add_loop_test(topic, no_read_of_memory_succeeds_after_deregister, 0, 2);
}
