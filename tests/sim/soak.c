/*
 * cci-soak [--posted] [--failing] [FIRST_SEED [COUNT]]
 * Runs scenarios until one fails. A lone seed is traced. With --failing, each runs a second time,
 * in which one of its allocations fails.
 */
#include "scenario.h"
#include "world.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	REPORT_EVERY = 10000,
	DEFAULT_COUNT = 1000000
};

static bool parse(const char *text, uint64_t *number)
{
	char *end = NULL;

	*number = strtoull(text, &end, 10);
	return *text >= '0' && *text <= '9' && !*end;
}

int main(int argc, char **argv)
{
	const struct workload *workload = &plain_workload;
	bool is_failing = false;
	uint64_t first = 1;
	uint64_t count = DEFAULT_COUNT;
	uint64_t successes = 0;
	uint64_t failures = 0;

	for (; argc > 1; argc--, argv++) {
		if (strcmp(argv[1], "--posted") == 0)
			workload = &posted_workload;
		else if (strcmp(argv[1], "--failing") == 0)
			is_failing = true;
		else
			break;
	}
	if (argc > 3 || (argc > 1 && !parse(argv[1], &first)) ||
	    (argc > 2 && !parse(argv[2], &count))) {
		fprintf(stderr, "usage: cci-soak [--posted] [--failing] [FIRST_SEED [COUNT]]\n");
		return 2;
	}
	tracing = count == 1;
	for (uint64_t done = 1; done <= count; done++) {
		struct scenario_result result = scenario_run(workload, first + done - 1, 0);

		if (is_failing)
			result = scenario_run(workload, first + done - 1,
					      1 + result.fingerprint % result.allocations);
		successes += result.successes;
		failures += result.failures;
		if (done % REPORT_EVERY != 0 && done != count)
			continue;
		printf("seeds %" PRIu64 " to %" PRIu64 " kept every promise: %" PRIu64
		       " operations succeeded, %" PRIu64 " reported a failure\n",
		       first, first + done - 1, successes, failures);
		fflush(stdout);
	}
	return 0;
}
