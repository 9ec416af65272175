/* Counts and times operations that end in the order in which they began. */
#ifndef PERF_METER_H
#define PERF_METER_H

#include "histogram.h"
#include "workload.h"

#define NS_PER_S UINT64_C(1000000000)

/* The rate test times one message in this many: a clock read costs a good part of a message. */
#define METER_RATE_STRIDE 1024
#define METER_STAMPS 8

struct meter {
	struct workload workload;
	uint64_t begun; /* also the index of the next operation to begin */
	uint64_t ended; /* also the index of the next one to end */
	uint64_t untimed_mask;
	bool expired;
	bool warm;
	uint64_t start_ns;
	uint64_t warm_ns;
	uint64_t deadline_ns;
	uint64_t stop_ns;
	uint64_t began_ns[METER_STAMPS];
	struct histogram durations; /* without the first tenth of the run */
};

uint64_t monotonic_ns(void);

void meter_start(struct meter *meter, struct workload workload, double seconds);

/* Call once the other end has checked everything, so that no rate counts data still queued. */
void meter_stop(struct meter *meter);

/* The timed halves of meter_begin and meter_end. */
void meter_stamp(struct meter *meter);
void meter_sample(struct meter *meter);

/* Begins an operation, unless the time is up. */
static inline bool meter_begin(struct meter *meter)
{
	if ((meter->begun & meter->untimed_mask) == 0)
		meter_stamp(meter);
	if (meter->expired)
		return false;
	meter->begun++;
	return true;
}

static inline void meter_end(struct meter *meter)
{
	if ((meter->ended & meter->untimed_mask) == 0)
		meter_sample(meter);
	meter->ended++;
}

#endif
