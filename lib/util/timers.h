/* Intrusive timers in a pairing heap, so that setting one never allocates. Zeroed is empty. */
#ifndef UTIL_TIMERS_H
#define UTIL_TIMERS_H

#include "util/numbers.h"

#include <stdbool.h>
#include <stddef.h>

struct timer {
	uint64_t deadline_ns;
	struct timer *child, *sibling;
	struct timer **slot; /* what points at it; NULL while it is not set */
};

struct timers {
	struct timer *root;
};

/* Sets or moves the timer. NEVER cancels it. */
void timers_set(struct timers *timers, struct timer *timer, uint64_t deadline_ns);

/* Takes out the earliest timer if it is due. */
struct timer *timers_take_due(struct timers *timers, uint64_t now_ns);

static inline uint64_t timers_next_ns(const struct timers *timers)
{
	return timers->root ? timers->root->deadline_ns : NEVER;
}

static inline uint64_t timer_deadline_ns(const struct timer *timer)
{
	return timer->slot ? timer->deadline_ns : NEVER;
}

/* For busy owners that work out afresh what is due: a deadline that recedes costs nothing. */
static inline void timers_set_lazily(struct timers *timers, struct timer *timer,
				     uint64_t deadline_ns)
{
	if (deadline_ns < timer_deadline_ns(timer) || (deadline_ns == NEVER && timer->slot))
		timers_set(timers, timer, deadline_ns);
}

#endif
