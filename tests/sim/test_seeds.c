/* Random scenarios. A broken promise ends the test with the seed that replays it. */
#include "scenario.h"
#include "support/runner.h"
#include "world.h"

/* A seed takes several times as long under the sanitizer. */
#ifdef __SANITIZE_ADDRESS__
#define THINNING 4
#else
#define THINNING 1
#endif

enum {
	BATCHES = 8 / THINNING,
	SEEDS_IN_A_BATCH = 500,
	ALLOCATION_SEEDS = 12 / THINNING
};

START_TEST(every_promise_holds_under_random_faults)
{
	uint64_t successes = 0;
	uint64_t failures = 0;
	uint64_t crossings[CCI_CTP_LANES] = {0};

	for (uint64_t seed = 1; seed <= SEEDS_IN_A_BATCH; seed++) {
		struct scenario_result result =
			scenario_run(&plain_workload, (uint64_t)_i * SEEDS_IN_A_BATCH + seed, 0);

		successes += result.successes;
		failures += result.failures;
		for (int lane = 0; lane < CCI_CTP_LANES; lane++)
			crossings[lane] += world.lane_crossings[lane];
	}
	/* Scenarios that did little, or never reached a failure, would prove little. */
	ck_assert_uint_gt(successes, (uint64_t)20 * SEEDS_IN_A_BATCH);
	ck_assert_uint_gt(failures, 0);
	for (int lane = 0; lane < CCI_CTP_LANES; lane++)
		ck_assert_uint_gt(crossings[lane], SEEDS_IN_A_BATCH / 10);
}
END_TEST

START_TEST(a_seed_replays_exactly)
{
	for (uint64_t seed = 1; seed <= 50; seed++) {
		uint64_t first = scenario_run(&plain_workload, seed, 0).fingerprint;

		ck_assert_uint_ne(scenario_run(&plain_workload, seed + 1, 0).fingerprint, first);
		ck_assert_uint_eq(scenario_run(&plain_workload, seed, 0).fingerprint, first);
	}
}
END_TEST

START_TEST(any_one_allocation_may_fail)
{
	uint64_t seed = (uint64_t)_i * 1000;
	struct scenario_result clean = {0};

	/* One that is busy enough to be of interest, and short enough to repeat. */
	while (clean.successes < 20 || clean.allocations > 400)
		clean = scenario_run(&plain_workload, ++seed, 0);
	for (uint64_t failing = 1; failing <= clean.allocations; failing++)
		ck_assert_uint_ge(scenario_run(&plain_workload, seed, failing).allocations,
				  failing);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated scenarios");
	TCase *topic = runner_add_topic(suite, "seeds", NULL, NULL);

	tcase_add_loop_test(topic, every_promise_holds_under_random_faults, 0, BATCHES);
	tcase_add_test(topic, a_seed_replays_exactly);
	tcase_add_loop_test(topic, any_one_allocation_may_fail, 0, ALLOCATION_SEEDS);
	return runner_run(suite);
}
