/*
 * The data that is sent and checked. Every block is a window on one repeating random sequence, and
 * starts a word later than the block before. So a sender never refills a buffer, a receiver
 * compares against a table that stays in its cache, and stale, repeated or misplaced data still
 * shows.
 */
#ifndef PERF_PATTERN_H
#define PERF_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The word count is prime, so no datagram size divides it, and above the most blocks in flight. */
#define PATTERN_WORDS 4099
#define PATTERN_PERIOD (PATTERN_WORDS * sizeof(uint64_t))

struct pattern {
	uint8_t *bytes;
	size_t length;
	size_t block_size;
};

void pattern_init(struct pattern *pattern, size_t block_size);
void pattern_free(struct pattern *pattern);

static inline size_t pattern_offset(uint64_t index)
{
	return index % PATTERN_WORDS * sizeof(uint64_t);
}

static inline const uint8_t *pattern_block(const struct pattern *pattern, uint64_t index)
{
	return pattern->bytes + pattern_offset(index);
}

/* Whether the data is exactly the block with this index. */
bool pattern_matches(const struct pattern *pattern, uint64_t index, const void *data,
		     size_t length);

#endif
