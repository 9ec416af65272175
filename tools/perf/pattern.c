#include "pattern.h"

#include <stdlib.h>
#include <string.h>

#include "workload.h"

/* The top byte of a linear congruential generator: the same on every host. */
static uint8_t next_random_byte(uint64_t *state)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (uint8_t)(*state >> 56);
}

void pattern_init(struct pattern *pattern, size_t block_size)
{
	uint64_t state = 0;

	pattern->block_size = block_size;
	pattern->length = PATTERN_PERIOD + block_size;
	pattern->bytes = allocate_resident(pattern->length);
	for (size_t i = 0; i < PATTERN_PERIOD; i++)
		pattern->bytes[i] = next_random_byte(&state);
	for (size_t i = PATTERN_PERIOD; i < pattern->length; i++)
		pattern->bytes[i] = pattern->bytes[i - PATTERN_PERIOD];
}

void pattern_free(struct pattern *pattern)
{
	free(pattern->bytes);
	pattern->bytes = NULL;
}

bool pattern_matches(const struct pattern *pattern, uint64_t index, const void *data, size_t length)
{
	const uint8_t *rest = data;
	size_t offset = pattern_offset(index);

	if (length != pattern->block_size)
		return false;
	while (length > 0) {
		size_t run = PATTERN_PERIOD - offset < length ? PATTERN_PERIOD - offset : length;

		if (memcmp(rest, pattern->bytes + offset, run) != 0)
			return false;
		rest += run;
		length -= run;
		offset = 0;
	}
	return true;
}
