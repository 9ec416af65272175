/* Several endpoints behind one queue and one handle. */
#include "posted.h"

#include <pthread.h>

enum {
	MEMBERS = 2
};

static cci_group_t *group;
static cci_os_handle_t handle;
static struct node members[MEMBERS];
static cci_connection_t *to_members[MEMBERS];

/* Gives the member that got the message. */
static size_t expect_group_message(uint32_t number, const struct timeval *timeout)
{
	cci_event_t *event = NULL;

	EXPECT_OK(cci_group_wait(group, &event, timeout));
	check_message(event, number, 8);
	cci_endpoint_t *endpoint = event->recv.connection->endpoint;

	ck_assert_ptr_eq(outcome_of(event).details.endpoint, endpoint);
	return endpoint == members[1].endpoint;
}

static void expect_empty_group(uint32_t timeout_ms)
{
	cci_event_t *event = NULL;

	EXPECT_STATUS(cci_group_wait(group, &event, TIMEOUT(timeout_ms)), CCI_ETIMEDOUT);
}

static void deliver(size_t member, uint32_t number)
{
	EXPECT_OK(send_numbered(to_members[member], number, 8, CCI_FLAG_BLOCKING));
}

/* The second member has no OS handle of its own, and an event from before it joins. */
static void form_group(cci_os_handle_t *fd)
{
	char *uri = NULL;

	members[0] = server;
	EXPECT_OK(cci_create_endpoint(NULL, 0, &members[1].endpoint, NULL));
	EXPECT_OK(cci_get_opt(members[1].endpoint, CCI_OPT_ENDPT_URI, &uri));
	snprintf(members[1].uri, sizeof(members[1].uri), "%s", uri);
	free(uri);
	for (size_t i = 0; i < MEMBERS; i++)
		to_members[i] = pair_open(&client, &members[i], CCI_CONN_ATTR_RO).client;
	deliver(1, 1);

	EXPECT_OK(cci_group_open(&group, fd));
	expect_empty_group(0);
	for (size_t i = 0; i < MEMBERS; i++)
		EXPECT_OK(cci_set_group(members[i].endpoint, group));
	ck_assert(!fd || is_readable(*fd, PATIENCE_MS));
	ck_assert_uint_eq(expect_group_message(1, TIMEOUT(0)), 1);
}

static void members_take_turns_and_keep_their_order(void)
{
	size_t previous = MEMBERS;

	for (uint32_t i = 0; i < 4 * MEMBERS; i++)
		deliver(i / 4, i % 4);
	for (uint32_t i = 0; i < 4 * MEMBERS; i++) {
		size_t member = expect_group_message(i / MEMBERS, TIMEOUT(0));

		ck_assert_uint_ne(member, previous);
		previous = member;
	}
	expect_empty_group(QUIET_MS);
	deliver(0, 5);
	expect_message(&members[0], 5, 8);
}

static bool handle_rests(void)
{
	expect_empty_group(0);
	return !is_readable(handle, 0);
}

static void handle_is_readable_when_any_member_has_an_event(void)
{
	for (size_t i = 0; i < MEMBERS; i++) {
		WAIT_UNTIL(handle_rests());
		deliver(i, 2);
		ck_assert(is_readable(handle, PATIENCE_MS));
		ck_assert_uint_eq(expect_group_message(2, TIMEOUT(0)), i);
	}
}

static void endpoint_is_in_one_group_until_it_leaves_or_is_destroyed(void)
{
	cci_group_t *first = group;

	deliver(0, 3);
	EXPECT_OK(cci_set_group(members[0].endpoint, NULL));
	WAIT_UNTIL(handle_rests());
	EXPECT_OK(cci_group_open(&group, NULL));
	EXPECT_OK(cci_set_group(members[0].endpoint, group));
	ck_assert_uint_eq(expect_group_message(3, TIMEOUT(0)), 0);
	EXPECT_OK(cci_group_close(group));
	group = first;

	deliver(1, 4);
	node_close(&members[1]);
	WAIT_UNTIL(handle_rests());
	EXPECT_OK(cci_group_close(group));
	expect_delivery(to_members[0], &members[0]);
}

START_TEST(group_gives_the_events_of_its_members_through_one_handle)
{
	form_group(&handle);
	members_take_turns_and_keep_their_order();
	handle_is_readable_when_any_member_has_an_event();
	endpoint_is_in_one_group_until_it_leaves_or_is_destroyed();
	node_close(&client);
	node_close(&server);
	if (!traits.uses_rdma_core)
		expect_nothing_left_open();
}
END_TEST

static void *wait_for_one(void *unused)
{
	expect_group_message(7, NULL);
	return unused;
}

START_TEST(threads_asleep_in_a_group_wake_for_any_member)
{
	pthread_t sleepers[MEMBERS];

	form_group(NULL);
	for (size_t i = 0; i < MEMBERS; i++)
		ck_assert_int_eq(pthread_create(&sleepers[i], NULL, wait_for_one, NULL), 0);
	expect_no_wake_ups(2 * QUIET_MS);
	WAIT_UNTIL(usage_new_threads_sleep());
	EXPECT_STATUS(cci_group_close(group), CCI_EBUSY);
	for (size_t i = 0; i < MEMBERS; i++)
		deliver(i, 7);
	for (size_t i = 0; i < MEMBERS; i++)
		pthread_join(sleepers[i], NULL);
	EXPECT_OK(cci_group_close(group));
}
END_TEST

void add_group_tests(Suite *suite)
{
	TCase *topic = posted_topic(suite, "groups", setup_nodes);

	tcase_add_test(topic, group_gives_the_events_of_its_members_through_one_handle);
	tcase_add_test(topic, threads_asleep_in_a_group_wake_for_any_member);
}
