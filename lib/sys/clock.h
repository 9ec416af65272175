/* Monotonic time. */
#ifndef SYS_CLOCK_H
#define SYS_CLOCK_H

#include "util/numbers.h"

#include <time.h>

uint64_t clock_now_ns(void);

static inline struct timespec clock_timespec(uint64_t time_ns)
{
	return (struct timespec){.tv_sec = (time_t)(time_ns / SECOND),
				 .tv_nsec = (long)(time_ns % SECOND)};
}

#endif
