/* The simulated world: a virtual clock, an agenda, seeded chance and counted memory. */
#ifndef SIM_WORLD_H
#define SIM_WORLD_H

#include "util/list.h"
#include "util/timers.h"

#include <cci/ctp.h>

/* Reading the clock takes time, or a caller that spins on it would never stop. */
#define WORLD_CLOCK_READ_NS 500

struct appointment {
	struct timer timer;
	void (*keep)(struct appointment *appointment);
};

struct world {
	uint64_t seed;
	const struct workload *workload; /* of a scenario; otherwise NULL */
	uint64_t now_ns;
	uint64_t random_state;
	struct timers agenda;
	uint64_t clock_read_ns;

	/* Each lane's first offset, and how often reliable data has taken it past 32 bits. */
	uint64_t lane_starts[CCI_CTP_LANES], lane_crossings[CCI_CTP_LANES];

	/* The library's own allocations. The one numbered failing_allocation fails; 0 is none. */
	uint64_t allocations, failing_allocation;
	uint64_t live_blocks, live_bytes, peak_bytes;
};

extern struct world world;
/* Whether the medium prints what it carries. */
extern bool tracing;

void world_reset(uint64_t seed);
void world_schedule(struct appointment *appointment, uint64_t time_ns);
/* Keeps the next appointment, or moves the clock to the limit and returns false. */
bool world_step(uint64_t limit_ns);
void world_run_for(uint64_t duration_ns);

uint64_t random_u64(void);
uint64_t random_between(uint64_t low, uint64_t high);
/* Each order of magnitude is as likely as any other. */
uint64_t random_scale(uint64_t low, uint64_t high);
bool random_chance(double probability);
/* With that chance, a rate up to the most; otherwise 0. */
double random_rate(double chance, double most);

/* Zeroed memory that is neither counted nor made to fail. */
void *world_alloc(size_t size);
void world_free(void *memory);

/* Whether a call failed because of the failing allocation, and said why. */
bool world_planned_failure(int status);

/* Ends the process, naming the seed that replays the failure. */
_Noreturn void world_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define REQUIRE(condition, ...) ((condition) ? (void)0 : world_fail(__VA_ARGS__))

#endif
