/* One end's memory for a test. */
#ifndef PERF_BUFFERS_H
#define PERF_BUFFERS_H

#include <cci/ext.h>

#include "pattern.h"
#include "workload.h"

enum role {
	ROLE_SENDER,   /* has only the pattern */
	ROLE_SOURCE,   /* the pattern is the region */
	ROLE_SINK,     /* the slots are the region */
	ROLE_RECEIVER, /* the slots take tagged messages */
	ROLE_ADDER,    /* has addends, and fetches into the sums */
	ROLE_TALLY,    /* the sums are the region, and it has a counter */
};

struct buffers {
	struct pattern pattern;
	uint8_t *slots;
	uint64_t *addends;
	uint64_t *sums;
	cci_rma_handle_t *region; /* NULL if the role has none */
	cci_counter_t *counter;
};

/* Gives the status of the registration. The buffers need closing whatever it is. */
int buffers_open(struct buffers *buffers, cci_endpoint_t *endpoint, size_t block_size,
		 enum role role);
/* Closing is two steps, since posted operations can go on using the memory after the first. */
void buffers_withdraw(struct buffers *buffers, cci_endpoint_t *endpoint);
void buffers_free(struct buffers *buffers);

/* Whether the block with this index lies intact in its slot. */
bool buffers_hold_block(const struct buffers *buffers, uint64_t index);

#endif
