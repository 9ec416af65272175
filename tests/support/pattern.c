#include "support/pattern.h"

#include <endian.h>
#include <string.h>

static uint64_t word_at(size_t offset, uint32_t seed)
{
	uint64_t mixed = offset * (2 * (uint64_t)seed + 1) * UINT64_C(0x9e3779b97f4a7c15);

	return htole64(mixed ^ (mixed >> 29) ^ seed);
}

void pattern_fill(void *bytes, size_t length, uint32_t seed)
{
	size_t whole = length - length % sizeof(uint64_t);
	uint64_t last = word_at(whole, seed);

	for (size_t offset = 0; offset < whole; offset += sizeof(uint64_t)) {
		uint64_t word = word_at(offset, seed);

		memcpy((uint8_t *)bytes + offset, &word, sizeof(word));
	}
	if (whole < length)
		memcpy((uint8_t *)bytes + whole, &last, length - whole);
}

bool pattern_holds(const void *bytes, size_t length, uint32_t seed)
{
	size_t whole = length - length % sizeof(uint64_t);
	uint64_t last = word_at(whole, seed);

	for (size_t offset = 0; offset < whole; offset += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, (const uint8_t *)bytes + offset, sizeof(word));
		if (word != word_at(offset, seed))
			return false;
	}
	return whole == length ||
	       memcmp((const uint8_t *)bytes + whole, &last, length - whole) == 0;
}

uint32_t pattern_seed(const void *bytes)
{
	uint32_t seed;

	memcpy(&seed, bytes, sizeof(seed));
	return le32toh(seed);
}
