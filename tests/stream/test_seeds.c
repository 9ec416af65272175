/* Random scenarios over pipes. A broken promise ends the test with the seed that replays it. */
#include "pipe.h"
#include "scenario.h"
#include "support/runner.h"

#include <inttypes.h>

enum {
	SEEDS = 1000,
	ALLOCATION_SEEDS = 4,
	LEAST_VISITS = 3,
	TIMEOUT_S = 240 /* the paths are counted over all the seeds, so they share one test */
};

static const char *const path_names[PATH_COUNT] = {
	[PATH_BLOCKED] = "blocked pipes",
	[PATH_LOAN] = "loans",
	[PATH_LATER_PEEK] = "later peeks at a loan",
	[PATH_DESTINATION] = "reads into a destination",
	[PATH_FETCH] = "fetches",
	[PATH_FAILED_FETCH] = "failed fetches",
	[PATH_STALE_EPOCH] = "fetches of a recalled loan",
	[PATH_REWIND] = "rewinds",
	[PATH_FULL_STASH] = "drops for want of reassembly memory",
	[PATH_STALL] = "stalls",
	[PATH_HARDWARE_READ] = "reads by hardware",
	[PATH_HARDWARE_WRITE] = "writes by hardware",
	[PATH_REVOKED_UNDER_HARDWARE] = "deregistrations that waited for a peer's hardware",
	[PATH_UNPINNED_BESIDE_PINNED] = "unpinned regions among pinned ones",
	[PATH_DEREGISTERED_UNDER_HARDWARE] = "deregistrations that waited for hardware",
	[PATH_NOBODY_THERE] = "connects that found nobody",
	[PATH_REFUSED_PIPE] = "refused pipes",
	[PATH_CUT] = "cut pipes",
	[PATH_DEATH] = "pipes whose host died",
};

START_TEST(every_promise_holds_on_every_path)
{
	uint64_t successes = 0;
	uint64_t failures = 0;

	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		struct scenario_result result = scenario_run(&plain_workload, seed, 0);

		successes += result.successes;
		failures += result.failures;
	}
	ck_assert_uint_gt(successes, (uint64_t)20 * SEEDS);
	ck_assert_uint_gt(failures, 0);
	for (int path = 0; path < PATH_COUNT; path++)
		printf("%" PRIu64 " %s\n", reached[path], path_names[path]);
	fflush(stdout);
	for (int path = 0; path < PATH_COUNT; path++)
		ck_assert_msg(reached[path] >= LEAST_VISITS, "too few %s", path_names[path]);
}
END_TEST

START_TEST(a_seed_replays_exactly)
{
	for (uint64_t seed = 1; seed <= 20; seed++) {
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
	while (clean.successes < 20 || clean.allocations > 250)
		clean = scenario_run(&plain_workload, ++seed, 0);
	for (uint64_t failing = 1; failing <= clean.allocations; failing++)
		ck_assert_uint_ge(scenario_run(&plain_workload, seed, failing).allocations,
				  failing);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated streams");
	TCase *topic = runner_add_topic(suite, "seeds", NULL, NULL);

	tcase_set_timeout(topic, TIMEOUT_S);
	tcase_add_test(topic, every_promise_holds_on_every_path);
	tcase_add_test(topic, a_seed_replays_exactly);
	tcase_add_loop_test(topic, any_one_allocation_may_fail, 0, ALLOCATION_SEEDS);
	return runner_run(suite);
}
