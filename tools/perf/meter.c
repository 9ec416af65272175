#include "meter.h"

#include <assert.h>
#include <string.h>
#include <time.h>

static_assert(METER_STAMPS > RATE_WINDOW / METER_RATE_STRIDE && METER_STAMPS > BULK_SLOTS,
	      "every timed operation in flight needs a stamp");

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

void meter_start(struct meter *meter, struct workload workload, double seconds)
{
	uint64_t duration_ns = (uint64_t)(seconds * (double)NS_PER_S);

	memset(meter, 0, sizeof(*meter));
	meter->workload = workload;
	meter->untimed_mask = workload.test == TEST_RATE ? METER_RATE_STRIDE - 1 : 0;
	meter->start_ns = monotonic_ns();
	meter->warm_ns = meter->start_ns + duration_ns / 10;
	meter->deadline_ns = meter->start_ns + duration_ns;
}

void meter_stop(struct meter *meter)
{
	meter->stop_ns = monotonic_ns();
}

static uint64_t *stamp_of(struct meter *meter, uint64_t index)
{
	return &meter->began_ns[(meter->untimed_mask ? index / METER_RATE_STRIDE : index) %
				METER_STAMPS];
}

void meter_stamp(struct meter *meter)
{
	uint64_t now_ns = monotonic_ns();

	*stamp_of(meter, meter->begun) = now_ns;
	/* Even the shortest run has a result. */
	meter->expired = meter->begun > 0 && now_ns >= meter->deadline_ns;
}

void meter_sample(struct meter *meter)
{
	uint64_t began_ns = *stamp_of(meter, meter->ended);
	uint64_t duration_ns = monotonic_ns() - began_ns;

	/* The warm-up's samples are dropped only once there is another to take their place. */
	if (!meter->warm && began_ns >= meter->warm_ns) {
		memset(&meter->durations, 0, sizeof(meter->durations));
		meter->warm = true;
	}
	histogram_add(&meter->durations, duration_ns);
}
