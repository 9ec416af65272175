/* One whole run: random hosts, programs and faults, all drawn from a seed. */
#ifndef SIM_SCENARIO_H
#define SIM_SCENARIO_H

#include "workload.h"

struct scenario_result {
	uint64_t successes, failures; /* of operations */
	uint64_t allocations;
	uint64_t fingerprint; /* differs if the run took any other course */
};

/* Ends the process if a promise is broken. The allocation with that number fails; 0 is none. */
struct scenario_result scenario_run(const struct workload *workload, uint64_t seed,
				    uint64_t failing_allocation);

#endif
