/* Counts what the whole process calls, by standing in for the functions. It needs root. */
#ifndef BENCH_VERBS_COUNTERS_H
#define BENCH_VERBS_COUNTERS_H

#include <stdint.h>

struct counts {
	uint64_t posts; /* calls of ibv_post_send, each with one or more requests */
	uint64_t signalled;
	uint64_t receive_posts;
	uint64_t arms;
	uint64_t system_calls; /* but for the provider's own within a post */
	uint64_t allocations;
};

/* Before any thread starts. */
void counters_open(void);
struct counts counters_read(void);

/*
 * Stops the library's clock for good, so that what it does once a millisecond is not counted. On a
 * device that is emulated, that would be about once a message.
 */
void counters_stop_clock(void);

#endif
