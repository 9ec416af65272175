/* Completions that are counted in place of events. */
#include "posted.h"

#include <pthread.h>

static void every_kind_counts_and_raises_no_event(void)
{
	cci_counter_t *sent = counter_open(&client);
	cci_counter_t *received = counter_open(&server);
	uint64_t key = expose(&server, scratch(8), 8, READ_AND_WRITE);

	EXPECT_COUNTS(sent, 0, 0);
	for (uint32_t number = 0; number < 3; number++)
		POST(&server, RECV, INTO_SCRATCH(number, LONG_BYTES), .counter = received);
	POST(&client, SEND, TO_SERVER, .counter = sent, FROM_PATTERN(0, 8));
	POST(&client, SEND, TO_SERVER, .counter = sent, FROM_PATTERN(1, LONG_BYTES));
	POST(&client, SEND, TO_SERVER, .counter = sent, .flags = CCI_FLAG_AT_REUSE);
	POST(&client, WRITE, TO_SERVER, .counter = sent, .key = key, FROM_PATTERN(0, 8));
	POST(&client, READ, TO_SERVER, .counter = sent, .key = key, INTO_SCRATCH(0, 8));
	POST(&client, ATOMIC, TO_SERVER, .counter = sent, .key = key, FROM_PATTERN(0, 8),
	     .atomic = CCI_ATOMIC_XOR, .datatype = CCI_UINT64);
	POST(&client, FLUSH, TO_SERVER, .counter = sent);
	EXPECT_COUNTS(sent, 7, 0);
	EXPECT_COUNTS(received, 3, 0);

	POST(&server, RECV, INTO_SCRATCH(1, 4), .counter = received);
	POST(&server, RECV, INTO_SCRATCH(2, 4), .counter = received);
	EXPECT_STATUS(cci_counter_close(received), CCI_EBUSY);
	EXPECT_OK(cci_cancel(server.endpoint, CONTEXT(2)));
	POST(&client, SEND, TO_SERVER, .counter = sent, FROM_PATTERN(1, 8));
	POST(&client, READ, TO_SERVER, .counter = sent, .key = key ^ 1, INTO_SCRATCH(0, 8));
	EXPECT_COUNTS(sent, 8, 1);
	EXPECT_COUNTS(received, 3, 2);
	EXPECT_OK(cci_counter_wait(sent, 8, TIMEOUT(0), NULL));
	expect_drained(&client);
	expect_drained(&server);
	EXPECT_OK(cci_counter_close(sent));
	EXPECT_OK(cci_counter_close(received));
}

static void also_event_gives_both(void)
{
	const int only_failures = CCI_FLAG_ALSO_EVENT | CCI_FLAG_SILENT;
	cci_counter_t *sent = counter_open(&client);
	cci_counter_t *received = counter_open(&server);

	POST(&server, RECV, INTO_SCRATCH(1, 8), .counter = received, .flags = CCI_FLAG_ALSO_EVENT);
	POST(&server, RECV, .counter = received, .flags = only_failures);
	POST(&client, SEND, TO_SERVER, .counter = sent, FROM_PATTERN(1, 8),
	     .flags = CCI_FLAG_ALSO_EVENT);
	POST(&client, SEND, TO_SERVER, .counter = sent, .flags = only_failures);
	POST(&client, WRITE, TO_SERVER, .counter = sent, .key = 1, FROM_PATTERN(2, 8),
	     .flags = only_failures);
	EXPECT_NEXT(&client, SEND, 1, CCI_SUCCESS);
	EXPECT_NEXT(&client, SEND, 2, CCI_ERR_RMA_HANDLE);
	EXPECT_MATCH(&server, 1, 1, 8);
	EXPECT_COUNTS(sent, 2, 1);
	EXPECT_COUNTS(received, 2, 0);
	expect_drained(&server);
}

static void *send_after_a_while(void *unused)
{
	sleep_ms(QUIET_MS);
	POST(&client, SEND, TO_SERVER, .flags = CCI_FLAG_SILENT);
	return unused;
}

static void wait_sleeps_until_the_threshold_and_leaves_events_alone(void)
{
	cci_counter_t *received = counter_open(&server);
	cci_counts_t counts = {7, 7};
	uint64_t start_ms = now_ms();
	pthread_t sender;

	POST(&server, RECV, .counter = received);
	EXPECT_OK(send_numbered(pair.client, 1, 8, CCI_FLAG_SILENT));
	EXPECT_STATUS(cci_counter_wait(received, 1, TIMEOUT(QUIET_MS), &counts), CCI_ETIMEDOUT);
	ck_assert_uint_ge(now_ms() - start_ms, QUIET_MS);
	ck_assert(counts.successes == 0 && counts.errors == 0);

	ck_assert_int_eq(pthread_create(&sender, NULL, send_after_a_while, NULL), 0);
	EXPECT_OK(cci_counter_wait(received, 1, NULL, &counts));
	ck_assert_uint_eq(counts.successes, 1);
	pthread_join(sender, NULL);
	expect_message(&server, 1, 8);
}

static void armed_counter_wakes_the_handle_once(void)
{
	cci_counter_t *received = counter_open(&server);
	cci_event_t *event = NULL;

	for (uint32_t number = 0; number < 4; number++)
		POST(&server, RECV, .counter = received);
	EXPECT_OK(cci_counter_arm(received, 1, CONTEXT(1)));
	EXPECT_OK(cci_counter_arm(received, 2, CONTEXT(2)));
	POST(&client, SEND, TO_SERVER, .flags = CCI_FLAG_BLOCKING);
	expect_drained(&server);

	POST(&client, SEND, TO_SERVER, .flags = CCI_FLAG_BLOCKING);
	ck_assert(is_readable(server.handle, PATIENCE_MS));
	EXPECT_OK(cci_get_event(server.endpoint, &event));
	struct outcome reached = outcome_of(event);

	ck_assert(reached.type == CCI_EVENT_COUNTER && reached.number == 2);
	EXPECT_OK(reached.status);
	POST(&client, SEND, TO_SERVER, .flags = CCI_FLAG_BLOCKING);
	expect_drained(&server);

	EXPECT_OK(cci_counter_arm(received, 3, CONTEXT(3)));
	ck_assert(is_readable(server.handle, PATIENCE_MS));
	EXPECT_NEXT(&server, COUNTER, 3, CCI_SUCCESS);
	EXPECT_OK(cci_counter_arm(received, 4, CONTEXT(4)));
	EXPECT_OK(cci_cancel(server.endpoint, NULL));
	EXPECT_NEXT(&server, COUNTER, 4, CCI_ERROR);
}

static void region_counts_writes_and_atomics_once_their_data_is_there(void)
{
	struct region local = region_open(&client, KIB(scaled(1024, 200)), 2, READ_AND_WRITE);
	struct region remote = region_allocate(local.length, 0);
	cci_region_t region = {sizeof(region), READ_AND_WRITE, remote.bytes, remote.length,
			       .counter = counter_open(&server)};
	cci_rma_handle_t *handle = NULL;

	EXPECT_OK(cci_rma_expose(server.endpoint, &region, &handle));
	remote.handle = *handle;
	uint64_t key = cci_rma_key(handle);

	POST(&client, WRITE, TO_SERVER, .key = key, FROM_PATTERN(1, remote.length));
	EXPECT_COUNTS(region.counter, 1, 0);
	ck_assert(region_holds(&remote, 1));
	EXPECT_OK(region_transfer(pair.client, &local, &remote, 2, CCI_FLAG_WRITE));
	EXPECT_COUNTS(region.counter, 2, 0);
	ck_assert(region_holds(&remote, 2));

	POST(&client, READ, TO_SERVER, .key = key, INTO_SCRATCH(3, 8));
	POST(&client, WRITE, TO_SERVER, .key = key, .context = CONTEXT(4));
	POST(&client, ATOMIC, TO_SERVER, .key = key, FROM_PATTERN(5, 64), .atomic = CCI_ATOMIC_OR,
	     .datatype = CCI_UINT32);
	for (uint32_t number = 1; number <= 5; number++)
		EXPECT_NEXT(&client, SEND, number, CCI_SUCCESS);
	EXPECT_COUNTS(region.counter, 4, 0);
	EXPECT_STATUS(cci_counter_close(region.counter), CCI_EBUSY);
	EXPECT_OK(cci_rma_deregister(server.endpoint, handle));
	EXPECT_OK(cci_counter_close(region.counter));
}

static void endpoint_has_at_most_65535_counters(void)
{
	struct node node = node_open();
	cci_counter_t *last = NULL;
	cci_counter_t *extra = NULL;

	for (uint32_t i = 0; i < UINT16_MAX; i++)
		last = counter_open(&node);
	EXPECT_STATUS(cci_counter_open(node.endpoint, &extra), CCI_ENOBUFS);
	EXPECT_OK(cci_counter_close(last));
	last = counter_open(&node);
	POST(&node, RECV, .counter = last);
	EXPECT_OK(cci_cancel(node.endpoint, NULL));
	EXPECT_COUNTS(last, 0, 1);
}

START_TEST(counter_gets_each_completion_once)
{
	every_kind_counts_and_raises_no_event();
	also_event_gives_both();
	wait_sleeps_until_the_threshold_and_leaves_events_alone();
	armed_counter_wakes_the_handle_once();
	region_counts_writes_and_atomics_once_their_data_is_there();
	if (scaled(true, false))
		endpoint_has_at_most_65535_counters();
}
END_TEST

void add_counter_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "counters", setup_pair),
		       counter_gets_each_completion_once);
}
