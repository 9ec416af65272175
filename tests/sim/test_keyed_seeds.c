/* The random scenarios with every host keyed, on whichever medium is linked. */
#include "keys.h"
#include "scenario.h"
#include "support/runner.h"

#ifdef __SANITIZE_ADDRESS__
#define THINNING 4
#else
#define THINNING 1
#endif

enum {
	SEEDS = 100 / THINNING,
	MOST_ALLOCATIONS = 160,
	TIMEOUT_S = 120
};

START_TEST(every_promise_holds_with_keys)
{
	const struct workload *workload = _i ? &posted_workload : &plain_workload;
	const uint64_t seeds = _i ? SEEDS / 2 : SEEDS;
	uint64_t successes = 0;

	for (uint64_t seed = 1; seed <= seeds; seed++)
		successes += scenario_run(workload, seed, 0).successes;
	ck_assert_uint_gt(successes, 10 * seeds);
	ck_assert_uint_gt(key_tally.handshakes, 2 * seeds);
	if (cci_ctp_plugin.takes_key)
		ck_assert_uint_gt(key_tally.genuine, successes);
	else
		ck_assert_uint_eq(key_tally.genuine, 0);
}
END_TEST

/* OpenSSL's own random numbers change the bytes, and must change nothing else. */
START_TEST(a_seed_replays_exactly)
{
	for (uint64_t seed = 1; seed <= 5; seed++) {
		uint64_t first = scenario_run(&plain_workload, seed, 0).fingerprint;

		ck_assert_uint_eq(scenario_run(&plain_workload, seed, 0).fingerprint, first);
	}
}
END_TEST

START_TEST(any_one_allocation_may_fail)
{
	uint64_t seed = 0;
	struct scenario_result clean = {0};

	while (clean.successes < 5 || clean.allocations > MOST_ALLOCATIONS)
		clean = scenario_run(&plain_workload, ++seed, 0);
	for (uint64_t failing = 1; failing <= clean.allocations; failing += THINNING)
		ck_assert_uint_ge(scenario_run(&plain_workload, seed, failing).allocations,
				  failing);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("keyed scenarios");
	TCase *topic = runner_add_topic(suite, "seeds", NULL, NULL);

	tcase_set_timeout(topic, TIMEOUT_S);
	tcase_add_loop_test(topic, every_promise_holds_with_keys, 0, 2);
	tcase_add_test(topic, a_seed_replays_exactly);
	tcase_add_test(topic, any_one_allocation_may_fail);
	return runner_run(suite);
}
