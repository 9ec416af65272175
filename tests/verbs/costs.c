/* The calls that a message costs, as bench/verbs_calls.c counts them. */
#include "verbs.h"

#include <unistd.h>

static const char program[] = BUILD_ROOT "/bench/bench-verbs-calls";
static struct program counter;

static void count_calls(const char *mode, const char *size)
{
	config_add("test", &device, NULL);
	config_share();
	program_run(&counter, ARGV(program, mode, size, "200"), 0);
}

static double figure(const char *name)
{
	char key[64];

	snprintf(key, sizeof(key), "\"%s\": ", name);
	assert_contains(counter.out, key);
	return strtod(strstr(counter.out, key) + strlen(key), NULL);
}

/* One is inline, and the other is sent from several registered buffers. */
static const char *const sizes[] = {"64", "5000"};

START_TEST(polled_message_costs_one_post_and_no_system_call_or_allocation)
{
	count_calls("polled", sizes[_i]);
	/* Credits ride on the messages, or else now and then take a post of their own. */
	ck_assert_double_ge(figure("posts"), 1);
	ck_assert_double_le(figure("posts"), 1.05);
	ck_assert_double_le(figure("receive_posts"), 0.5);
	ck_assert_double_eq(figure("arms"), 0);
#ifndef __SANITIZE_ADDRESS__
	/* Under that sanitizer the pools cache nothing, so CI also runs this topic without it. */
	ck_assert_double_eq(figure("system_calls"), 0);
	ck_assert_double_eq(figure("allocations"), 0);
#endif
}
END_TEST

START_TEST(counters_see_what_sleeping_and_setting_up_cost)
{
	count_calls("blocking", "64");
	ck_assert_double_gt(figure("arms"), 0);
	ck_assert_double_gt(figure("system_calls"), 0);
	ck_assert_double_gt(figure("allocations_to_set_up"), 0);
}
END_TEST

void add_cost_tests(Suite *suite)
{
	if (access("/sys/kernel/tracing/events", R_OK) != 0) {
		printf("Skipped: costs, since only root can count system calls\n");
		return;
	}
	TCase *topic = runner_add_topic(suite, "costs", NULL, NULL);

	tcase_add_loop_test(topic, polled_message_costs_one_post_and_no_system_call_or_allocation,
			    0, COUNT_OF(sizes));
	tcase_add_test(topic, counters_see_what_sleeping_and_setting_up_cost);
}
