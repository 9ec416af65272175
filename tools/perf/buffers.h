/* One end's memory for a test. */
#ifndef PERF_BUFFERS_H
#define PERF_BUFFERS_H

#include <cci.h>

#include "pattern.h"
#include "workload.h"

enum bulk_role {
	BULK_NONE,
	BULK_SOURCE, /* the pattern is the region */
	BULK_SINK,   /* the slots are the region */
};

struct buffers {
	struct pattern pattern;
	uint8_t *slots;
	cci_rma_handle_t *region; /* NULL for BULK_NONE */
};

/* Gives the status of the registration. The buffers need closing whatever it is. */
int buffers_open(struct buffers *buffers, cci_endpoint_t *endpoint, size_t block_size,
		 enum bulk_role role);
void buffers_close(struct buffers *buffers, cci_endpoint_t *endpoint);

/* Whether the block with this index lies intact in its slot. */
bool buffers_hold_block(const struct buffers *buffers, uint64_t index);

#endif
