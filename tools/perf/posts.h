/* The posted operations of the tests. Each block travels with its index as its tag. */
#ifndef PERF_POSTS_H
#define PERF_POSTS_H

#include "buffers.h"

/* These give the status of cci_post. The buffers must last until the operation's event. */
int post_block(cci_connection_t *connection, const struct buffers *buffers, uint64_t index,
	       int flags, const void *context);
int post_slot(cci_connection_t *connection, const struct buffers *buffers, uint64_t index,
	      const void *context);
int post_fetch_add(cci_connection_t *connection, const struct buffers *buffers, uint64_t key);

/* Whether a MATCH brought the whole of the block with this index into its slot. */
bool match_is_intact(const cci_details_t *match, const struct buffers *buffers, uint64_t index);

#endif
