/* Groups of endpoints that cannot get their descriptors, are left open, or are inherited. */
#include "../faults/calls.h"
#include "errors.h"
#include "support/child.h"

enum {
	MEMBERS = 2
};

static void expect_message_through(cci_group_t *group, const struct pair *pair)
{
	cci_event_t *event = NULL;

	EXPECT_OK(send_numbered(pair->client, 1, 10, CCI_FLAG_SILENT));
	EXPECT_OK(cci_group_wait(group, &event, TIMEOUT(PATIENCE_MS)));
	check_message(event, 1, 10);
	EXPECT_OK(cci_return_event(event));
}

START_TEST(a_group_with_no_descriptor_to_spare_says_so)
{
	cci_group_t *group = NULL;

	fault_impose(CALL_EPOLL_CREATE1, EMFILE);
	EXPECT_REFUSAL(cci_group_open(&group, NULL), CCI_ENOMEM, strerror(EMFILE));
}
END_TEST

/* A group with a handle watches an endpoint when it joins, and any other at its first sleep. */
START_TEST(a_group_recovers_from_each_watch_that_fails)
{
	const bool has_handle = _i;
	const struct node client = node_open();
	uint32_t number = 0;

	do {
		struct node members[MEMBERS] = {0};
		struct pair pairs[MEMBERS];
		cci_group_t *group = NULL;
		cci_event_t *event = NULL;

		EXPECT_OK(cci_group_open(&group, has_handle ? &(cci_os_handle_t){0} : NULL));
		for (int i = 0; i < MEMBERS; i++) {
			char *uri = NULL;

			/* With no handle of its own, so that the group must make one. */
			EXPECT_OK(cci_create_endpoint(NULL, 0, &members[i].endpoint, NULL));
			EXPECT_OK(cci_get_opt(members[i].endpoint, CCI_OPT_ENDPT_URI, &uri));
			snprintf(members[i].uri, sizeof(members[i].uri), "%s", uri);
			free(uri);
			pairs[i] = pair_open(&client, &members[i], CCI_CONN_ATTR_RO);
		}
		fault_set(CALL_EPOLL_CTL, (struct fault){.error = ENOSPC, .first = ++number});
		for (int i = 0; i < MEMBERS; i++)
			if (cci_set_group(members[i].endpoint, group) != CCI_SUCCESS)
				EXPECT_OK(cci_set_group(members[i].endpoint, group));

		int status = cci_group_wait(group, &event, TIMEOUT(2));

		fault_lift(CALL_EPOLL_CTL);
		REQUIRE(status == CCI_ETIMEDOUT ||
				(status == CCI_ENOMEM && calls_failed(CALL_EPOLL_CTL)),
			"%s: %s", cci_strerror(NULL, status), cci_last_error());
		EXPECT_STATUS(cci_group_wait(group, &event, TIMEOUT(2)), CCI_ETIMEDOUT);
		for (int i = 0; i < MEMBERS; i++)
			expect_message_through(group, &pairs[i]);
		EXPECT_OK(cci_group_close(group));
		for (int i = 0; i < MEMBERS; i++)
			node_close(&members[i]);
	} while (calls_failed(CALL_EPOLL_CTL));
}
END_TEST

static void use_parents_group(int channel, const void *argument)
{
	cci_group_t *group = *(cci_group_t *const *)argument;

	(void)channel;
	EXPECT_REFUSAL(cci_group_wait(group, &(cci_event_t *){NULL}, TIMEOUT(0)), CCI_EINVAL,
		       "forked child");
	EXPECT_OK(cci_finalize());
}

/* It is left open, for cci_finalize. */
START_TEST(a_child_cannot_use_or_disturb_its_parents_group)
{
	const struct node client = node_open();
	const struct node server = node_open();
	const struct pair pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	cci_group_t *group = NULL;

	EXPECT_OK(cci_group_open(&group, &(cci_os_handle_t){0}));
	EXPECT_OK(cci_set_group(server.endpoint, group));

	const struct child child = child_start(use_parents_group, &group);

	child_join(&child);
	expect_message_through(group, &pair);
}
END_TEST

void add_group_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "groups", start_on_loopback, finish);

	tcase_add_test(topic, a_group_with_no_descriptor_to_spare_says_so);
	tcase_add_loop_test(topic, a_group_recovers_from_each_watch_that_fails, 0, 2);
	tcase_add_test(topic, a_child_cannot_use_or_disturb_its_parents_group);
}
