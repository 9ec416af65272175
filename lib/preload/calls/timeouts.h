/* The forms in which calls take a timeout. */
#ifndef PRELOAD_CALLS_TIMEOUTS_H
#define PRELOAD_CALLS_TIMEOUTS_H

#include "preload/clock.h"

#include <limits.h>
#include <stdbool.h>

static inline bool timeout_is_valid(const struct timespec *timeout)
{
	return !timeout || (timeout->tv_sec >= 0 && (uint64_t)timeout->tv_nsec < SECOND);
}

static inline uint64_t timeout_of(const struct timespec *timeout)
{
	return timeout ? duration_of((uint64_t)timeout->tv_sec, (uint64_t)timeout->tv_nsec) : NEVER;
}

static inline uint64_t timeout_of_ms(int timeout_ms)
{
	return timeout_ms < 0 ? NEVER : (uint64_t)timeout_ms * MILLISECOND;
}

static inline int ms_until(uint64_t deadline_ns)
{
	return deadline_ns == NEVER
		       ? -1
		       : (int)min_u64((time_until(deadline_ns) + MILLISECOND - 1) / MILLISECOND,
				      INT_MAX);
}

/* Gives the room, which it fills, or NULL for no limit. */
static inline const struct timespec *timespec_until(uint64_t deadline_ns, struct timespec *room)
{
	*room = timespec_of(time_until(deadline_ns));
	return deadline_ns == NEVER ? NULL : room;
}

#endif
