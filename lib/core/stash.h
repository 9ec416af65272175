/* Bytes of a lane that came early, or while it was stalled. They count against one budget. */
#ifndef CORE_STASH_H
#define CORE_STASH_H

#include "util/pool.h"

#include <cci/ctp.h>

struct stash;

struct stash_budget {
	struct pool *pool;
	uint64_t bytes_left;
	uint64_t reordering_reserve; /* the part that stalled lanes must leave to moving ones */
};

/* Makes the stash if need be. The bytes must lie within the lane's window. */
enum cci_ctp_delivery stash_put(struct stash **stash, struct stash_budget *budget, uint64_t offset,
				const uint8_t *bytes, size_t length);

/* Points at the bytes at offset, and returns how many adjoin. Call stash_trim up to it first. */
size_t stash_peek(const struct stash *stash, uint64_t offset, const uint8_t **bytes);

/* Forgets what lies before the offset. An empty stash is freed and becomes NULL. */
void stash_trim(struct stash **stash, struct stash_budget *budget, uint64_t offset);

#endif
