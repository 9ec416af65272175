/* Allocations that fail inside the calls of posted operations, counters, addresses and groups. */
#include "faults.h"
#include "heap.h"
#include "support/pattern.h"
#include "support/usage.h"

#include <stdio.h>

enum {
	KEY = 77,
	TAG = 5,
	MANY_COUNTERS = 1024,
	SHORT_BYTES = 3000,
	LONG_BYTES = CCI_OP_EAGER_BYTES + 1
};

/* Two endpoints that have done nothing yet, so that every table and pool has still to be made. */
static struct scene {
	struct node near, far;
	cci_address_t address; /* of the far one */
	uint64_t local[LONG_BYTES / 8 + 1], remote[LONG_BYTES / 8 + 1];
	uint32_t failing; /* the allocation's number, or 0 once the call has been tried */
	bool was_reached;
} scene;

static void arm(void)
{
	heap_fail_at(scene.failing);
}

/* A call may survive the failure. If it does not, it must say why, and work the second time. */
static bool must_repeat(int status)
{
	bool was_reached = heap_stop_failing() && scene.failing;

	scene.failing = 0;
	scene.was_reached |= was_reached;
	REQUIRE(status == CCI_SUCCESS ||
			(was_reached && status == CCI_ENOMEM && strstr(cci_last_error(), "memory")),
		"%s: %s", cci_strerror(NULL, (cci_status_t)status), cci_last_error());
	return status != CCI_SUCCESS;
}

#define UNDER_FAULT(call)                                                                          \
	do                                                                                         \
		arm();                                                                             \
	while (must_repeat(call))

static int post(const struct node *node, cci_op_t op, void *bytes, size_t length)
{
	struct iovec part = {bytes, length};

	op.size = sizeof(op);
	op.parts = &part;
	op.part_count = length != 0;
	return cci_post(node->endpoint, &op);
}

static cci_status_t await(const struct node *node, cci_event_type_t type)
{
	cci_event_t *event = expect_event(node, type);
	cci_status_t status = event->send.status;

	EXPECT_OK(cci_return_event(event));
	return status;
}

/* An operation that was accepted may still break its connection for want of memory. */
static bool has_succeeded(void)
{
	cci_status_t status = await(&scene.near, CCI_EVENT_SEND);

	REQUIRE(status == CCI_SUCCESS || (status == CCI_ENOMEM && scene.was_reached),
		"the operation ended in %s", cci_strerror(NULL, status));
	return status == CCI_SUCCESS;
}

static int insert(void)
{
	return cci_address_insert(scene.near.endpoint, scene.far.uri, &scene.address);
}

static int expose(void)
{
	cci_rma_handle_t *handle = NULL;

	return cci_rma_expose(scene.far.endpoint,
			      &(cci_region_t){.size = sizeof(cci_region_t),
					      .flags = CCI_FLAG_READ | CCI_FLAG_WRITE,
					      .start = scene.remote,
					      .length = LONG_BYTES,
					      .key = KEY},
			      &handle);
}

static int post_send(size_t length, int flags)
{
	return post(
		&scene.near,
		(cci_op_t){
			.kind = CCI_OP_SEND, .flags = flags, .address = scene.address, .tag = TAG},
		scene.local, length);
}

static int post_receive(uint64_t ignore, uint64_t min_room)
{
	return post(
		&scene.far,
		(cci_op_t){.kind = CCI_OP_RECV, .tag = TAG, .ignore = ignore, .min_room = min_room},
		scene.remote, LONG_BYTES);
}

static int post_access(cci_op_kind_t kind)
{
	return post(&scene.near, (cci_op_t){.kind = kind, .address = scene.address, .key = KEY},
		    scene.local, LONG_BYTES);
}

static void expect_match(size_t length)
{
	EXPECT_OK(await(&scene.far, CCI_EVENT_MATCH));
	REQUIRE(pattern_holds(scene.remote, length, 1), "the message is damaged");
}

static void expect_working_write(void)
{
	EXPECT_OK(post_access(CCI_OP_WRITE));
	EXPECT_OK(await(&scene.near, CCI_EVENT_SEND));
	REQUIRE(pattern_holds(scene.remote, LONG_BYTES, 1), "the write is damaged");
}

static void try_insert(void)
{
	EXPECT_OK(expose());
	UNDER_FAULT(insert());
	ck_assert_uint_eq(scene.address, 1);
	expect_working_write();
}

static void try_expose(void)
{
	EXPECT_OK(insert());
	UNDER_FAULT(expose());
	expect_working_write();
}

static void try_send(size_t length, int flags)
{
	EXPECT_OK(insert());
	EXPECT_OK(post_receive(0, 0));
	UNDER_FAULT(post_send(length, flags));
	if (has_succeeded())
		expect_match(length);
}

static void try_short_send(void)
{
	try_send(SHORT_BYTES, 0);
}

static void try_copied_send(void)
{
	try_send(CCI_OP_EAGER_BYTES, CCI_FLAG_AT_REUSE);
}

static void try_long_send(void)
{
	try_send(LONG_BYTES, 0);
}

static void try_receive(uint64_t ignore, uint64_t min_room)
{
	EXPECT_OK(insert());
	UNDER_FAULT(post_receive(ignore, min_room));
	EXPECT_OK(post_send(LONG_BYTES, 0));
	EXPECT_OK(await(&scene.near, CCI_EVENT_SEND));
	expect_match(LONG_BYTES);
}

static void try_exact_receive(void)
{
	try_receive(0, 0);
}

static void try_multi_receive(void)
{
	try_receive(UINT64_MAX, 1);
	EXPECT_OK(await(&scene.far, CCI_EVENT_RELEASED));
}

static void try_claimed_receive(void)
{
	cci_op_t wish = {
		.size = sizeof(wish), .kind = CCI_OP_RECV, .flags = CCI_FLAG_CLAIM, .tag = TAG};
	cci_details_t details;

	EXPECT_OK(insert());
	EXPECT_OK(post_send(SHORT_BYTES, 0));
	EXPECT_OK(await(&scene.near, CCI_EVENT_SEND));
	EXPECT_OK(cci_peek(scene.far.endpoint, &wish, &details, sizeof(details)));
	/* These use up the blocks that the connection's set-up has left in the pool. */
	for (int i = 0; i < 8; i++)
		EXPECT_OK(post(&scene.far, (cci_op_t){.kind = CCI_OP_RECV}, scene.remote, 1));
	UNDER_FAULT(post(&scene.far, (cci_op_t){.kind = CCI_OP_RECV, .claim = details.claim},
			 scene.remote, LONG_BYTES));
	expect_match(SHORT_BYTES);
}

static void try_access(cci_op_kind_t kind)
{
	EXPECT_OK(insert());
	EXPECT_OK(expose());
	UNDER_FAULT(post_access(kind));
	if (has_succeeded())
		REQUIRE(pattern_holds(scene.local, LONG_BYTES, kind == CCI_OP_WRITE ? 1 : 2) &&
				memcmp(scene.local, scene.remote, LONG_BYTES) == 0,
			"the RMA is damaged");
}

static void try_write(void)
{
	try_access(CCI_OP_WRITE);
}

static void try_read(void)
{
	try_access(CCI_OP_READ);
}

static void try_atomic(void)
{
	uint64_t before = scene.remote[0];
	uint64_t fetched = 0;

	EXPECT_OK(insert());
	EXPECT_OK(expose());

	cci_op_t add = {.kind = CCI_OP_ATOMIC,
			.address = scene.address,
			.key = KEY,
			.atomic = CCI_ATOMIC_ADD,
			.datatype = CCI_UINT64,
			.result = &fetched};

	UNDER_FAULT(post(&scene.near, add, &(uint64_t){1}, sizeof(uint64_t)));
	if (has_succeeded())
		REQUIRE(fetched == before && scene.remote[0] == before + 1, "it did not add once");
}

static void try_flush(void)
{
	UNDER_FAULT(post(&scene.near, (cci_op_t){.kind = CCI_OP_FLUSH}, NULL, 0));
	EXPECT_OK(await(&scene.near, CCI_EVENT_SEND));
}

static void expect_counting(cci_counter_t *counter)
{
	EXPECT_OK(post(&scene.near, (cci_op_t){.kind = CCI_OP_FLUSH, .counter = counter}, NULL, 0));
	EXPECT_OK(await(&scene.near, CCI_EVENT_COUNTER));
	EXPECT_OK(cci_counter_close(counter));
}

static void try_counter_open(void)
{
	cci_counter_t *counter = NULL;

	UNDER_FAULT(cci_counter_open(scene.near.endpoint, &counter));
	EXPECT_OK(cci_counter_arm(counter, 1, NULL));
	expect_counting(counter);
}

/* It allocates only once the endpoint's spare events are used up. */
static void try_counter_arm(void)
{
	uint32_t failing = scene.failing;
	cci_counter_t *counter = NULL;

	for (int i = 0; i < MANY_COUNTERS && !scene.was_reached; i++) {
		EXPECT_OK(cci_counter_open(scene.near.endpoint, &counter));
		scene.failing = failing;
		UNDER_FAULT(cci_counter_arm(counter, 1, NULL));
	}
	expect_counting(counter);
}

static void try_group(void)
{
	const struct timeval patience = timeval_from_ms(PATIENCE_MS);
	cci_group_t *group = NULL;
	cci_event_t *event = NULL;
	cci_os_handle_t fd = -1;

	UNDER_FAULT(cci_group_open(&group, &fd));
	EXPECT_OK(cci_set_group(scene.near.endpoint, group));
	EXPECT_OK(post(&scene.near, (cci_op_t){.kind = CCI_OP_FLUSH}, NULL, 0));
	EXPECT_OK(cci_group_wait(group, &event, &patience));
	EXPECT_OK(cci_return_event(event));
	EXPECT_OK(cci_group_close(group));
}

static void (*const trials[])(void) = {
	try_insert,	   try_expose,	      try_short_send,	   try_copied_send, try_long_send,
	try_exact_receive, try_multi_receive, try_claimed_receive, try_write,	    try_read,
	try_atomic,	   try_flush,	      try_counter_open,	   try_counter_arm, try_group};

static void open_with_addresses(struct node *node)
{
	char *uri = NULL;

	EXPECT_OK(
		cci_create_endpoint(NULL, CCI_ENDPOINT_ADDRESSES, &node->endpoint, &node->handle));
	EXPECT_OK(cci_get_opt(node->endpoint, CCI_OPT_ENDPT_URI, &uri));
	snprintf(node->uri, sizeof(node->uri), "%s", uri);
	free(uri);
}

START_TEST(a_failed_allocation_is_survived_or_leaves_the_call_undone)
{
	uint32_t number = 0;

	do {
		scene = (struct scene){.failing = ++number};
		pattern_fill(scene.local, LONG_BYTES, 1);
		pattern_fill(scene.remote, LONG_BYTES, 2);
		library_init();
		open_with_addresses(&scene.near);
		open_with_addresses(&scene.far);
		trials[_i]();
		node_close(&scene.near);
		node_close(&scene.far);
		EXPECT_OK(cci_finalize());
		expect_nothing_left_open();
	} while (scene.was_reached);
	ck_assert_uint_gt(number, 1);
}
END_TEST

void add_posting_tests(Suite *suite)
{
	tcase_add_loop_test(runner_add_topic(suite, "posting", scenario_setup, scenario_teardown),
			    a_failed_allocation_is_survived_or_leaves_the_call_undone, 0,
			    COUNT_OF(trials));
}
