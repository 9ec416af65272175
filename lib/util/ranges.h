/* A set of integers, kept as sorted ranges that neither touch nor overlap, in the caller's array.
 */
#ifndef UTIL_RANGES_H
#define UTIL_RANGES_H

#include <stdbool.h>
#include <stdint.h>

struct range {
	uint64_t start, end; /* the end is excluded */
};

/* Returns false, and changes nothing, if the set would need more than capacity ranges. */
bool ranges_add(struct range *ranges, uint32_t *count, uint32_t capacity, struct range added);

bool ranges_cover(const struct range *ranges, uint32_t count, struct range wanted);

void ranges_drop_first(struct range *ranges, uint32_t *count);

#endif
