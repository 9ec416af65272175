/* Monotonic time in nanoseconds, in which NEVER stands for no limit. */
#ifndef PRELOAD_CLOCK_H
#define PRELOAD_CLOCK_H

#include "util/numbers.h"

#include <time.h>

static inline uint64_t duration_of(uint64_t seconds, uint64_t nanoseconds)
{
	return seconds >= NEVER / SECOND ? NEVER : saturating_add(seconds * SECOND, nanoseconds);
}

static inline struct timespec timespec_of(uint64_t duration_ns)
{
	return (struct timespec){(time_t)(duration_ns / SECOND), (long)(duration_ns % SECOND)};
}

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

/* No time and no limit need no clock. */
static inline uint64_t deadline_after(uint64_t duration_ns)
{
	return duration_ns && duration_ns != NEVER ? saturating_add(now_ns(), duration_ns)
						   : duration_ns;
}

static inline uint64_t time_until(uint64_t deadline_ns)
{
	return deadline_ns && deadline_ns != NEVER ? deadline_ns - min_u64(deadline_ns, now_ns())
						   : deadline_ns;
}

#endif
