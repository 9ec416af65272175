/* Counters that operations and remote writes complete into. Lock held. */
#ifndef CORE_COUNTER_H
#define CORE_COUNTER_H

#include "core/event.h"

struct cci_counter {
	struct endpoint *endpoint;
	cci_counts_t counts;
	cci_status_t failure; /* the latest */
	uint32_t users;	      /* operations, regions and waiting threads */
	uint16_t number;
	uint64_t threshold;
	struct event *alarm; /* raised at the threshold */
	struct event
		*whole; /* if it counts the parts of one operation, and closes after the last */
};

/* Zeroed is empty. */
struct counters {
	struct cci_counter **slots; /* by number, from 1 */
	uint32_t capacity;
	uint32_t lowest_free; /* no slot before it is */
};

cci_status_t counter_open(struct endpoint *endpoint, struct cci_counter **made);
void counter_close(struct cci_counter *counter);
void counters_destroy(struct counters *counters);

void counter_add(struct cci_counter *counter, cci_status_t status);
void counter_release(struct cci_counter *counter);
cci_status_t counter_arm(struct cci_counter *counter, uint64_t threshold, const void *context);
/* Drops the lock meanwhile. */
cci_status_t counter_wait(struct cci_counter *counter, uint64_t threshold, uint64_t timeout_ns);

/* Has an accepted operation complete into the counter, if there is one. The flags are cci_op's. */
void counter_attach(struct event *operation, struct cci_counter *counter, int flags);
/* For an operation that has a counter. */
struct cci_counter *counter_of(const struct event *operation);
void counter_settle(struct event *operation);

#endif
