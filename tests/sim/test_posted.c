/* Random scenarios of posted operations, over whichever medium is linked. */
#include "posted/book.h"
#include "scenario.h"
#include "support/runner.h"

#include <inttypes.h>

/* A seed takes several times as long under the sanitizer. */
#ifdef __SANITIZE_ADDRESS__
#define THINNING 4
#else
#define THINNING 1
#endif

enum {
	SEEDS = 600 / THINNING,
	ALLOCATION_SEEDS = 4 / THINNING,
	TIMEOUT_S = 240 /* the feats are counted over all the seeds, so they share one test */
};

static const char *const feat_names[FEAT_COUNT] = {
	[FEAT_LONG_MATCH] = "long messages",
	[FEAT_TRUNCATION] = "truncations",
	[FEAT_MULTI_RECEIVE] = "messages in multi-receives",
	[FEAT_CLAIM] = "claims",
	[FEAT_STRANGER] = "messages from a sender that was not inserted",
	[FEAT_FULL_UNEXPECTED] = "times that unexpected messages filled their limit",
	[FEAT_FAILED_RECEIVE] = "failed receives",
	[FEAT_FAILED_LONG_SEND] = "failed long sends",
	[FEAT_CANCELLED_RECEIVE] = "cancelled receives",
	[FEAT_CANCELLED_OPERATION] = "other cancelled operations",
	[FEAT_CANCELLED_IN_FLIGHT] = "operations that were cancelled after they began",
	[FEAT_CANCELLED_IN_MID_MESSAGE] = "receives that were cancelled after their match",
	[FEAT_CANCELLED_BY_PEER] = "long messages that were cancelled at the other end",
	[FEAT_FLUSH] = "flushes",
	[FEAT_FAILED_FLUSH] = "failed flushes",
	[FEAT_ADDITION] = "atomic additions",
	[FEAT_APPLIED_FAILURE] = "atomics that were applied and yet failed",
	[FEAT_REFUSAL] = "refused keys",
	[FEAT_WRITTEN] = "WRITTEN events",
	[FEAT_COUNTER] = "COUNTER events",
	[FEAT_CLOSED] = "CLOSED events",
	[FEAT_ROOM] = "ROOM events",
	[FEAT_BOTH_START] = "peers that started at once",
	[FEAT_RECONNECTION] = "addresses that worked after a failure",
};

START_TEST(every_promise_of_posted_operations_holds)
{
	for (uint64_t seed = 1; seed <= SEEDS; seed++)
		(void)scenario_run(&posted_workload, seed, 0);
	for (int feat = 0; feat < FEAT_COUNT; feat++)
		printf("%" PRIu64 " %s\n", feats[feat], feat_names[feat]);
	fflush(stdout);
	/* The rarest needs all the seeds. */
	for (int feat = 0; feat < FEAT_COUNT; feat++)
		ck_assert_msg(feats[feat] || (THINNING > 1 && feat == FEAT_RECONNECTION), "no %s",
			      feat_names[feat]);
}
END_TEST

/* On streams, a peer calls again while its old connection still has operations in flight. */
START_TEST(a_newer_connection_keeps_the_order_of_the_old)
{
	ck_assert_uint_gt(scenario_run(&posted_workload, 21112, 0).successes, 0);
}
END_TEST

START_TEST(a_seed_replays_exactly)
{
	for (uint64_t seed = 1; seed <= 20; seed++) {
		uint64_t first = scenario_run(&posted_workload, seed, 0).fingerprint;

		ck_assert_uint_ne(scenario_run(&posted_workload, seed + 1, 0).fingerprint, first);
		ck_assert_uint_eq(scenario_run(&posted_workload, seed, 0).fingerprint, first);
	}
}
END_TEST

START_TEST(any_one_allocation_may_fail)
{
	uint64_t seed = (uint64_t)_i * 1000;
	struct scenario_result clean = {0};

	/* One that is busy enough to be of interest, and short enough to repeat. */
	while (clean.successes < 30 || clean.allocations > 250)
		clean = scenario_run(&posted_workload, ++seed, UINT64_MAX);
	for (uint64_t failing = 1; failing <= clean.allocations; failing++)
		ck_assert_uint_ge(scenario_run(&posted_workload, seed, failing).allocations,
				  failing);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated posted operations");
	TCase *topic = runner_add_topic(suite, "seeds", NULL, NULL);

	tcase_set_timeout(topic, TIMEOUT_S);
	tcase_add_test(topic, every_promise_of_posted_operations_holds);
	tcase_add_test(topic, a_newer_connection_keeps_the_order_of_the_old);
	tcase_add_test(topic, a_seed_replays_exactly);
	tcase_add_loop_test(topic, any_one_allocation_may_fail, 0, ALLOCATION_SEEDS);
	return runner_run(suite);
}
