/* Monotonic time. */
#ifndef SYS_CLOCK_H
#define SYS_CLOCK_H

#include "util/numbers.h"

#include <time.h>

uint64_t clock_now_ns(void);

/* Cheaper, and rough: it counts from 1 to 6 in a nanosecond, and may jump between cores. */
static inline uint64_t clock_ticks(void)
{
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	return 2 * clock_now_ns();
#endif
}

static inline struct timespec clock_timespec(uint64_t time_ns)
{
	return (struct timespec){.tv_sec = (time_t)(time_ns / SECOND),
				 .tv_nsec = (long)(time_ns % SECOND)};
}

#endif
