#include "content.h"

#include <endian.h>
#include <string.h>

static uint64_t word_for(uint32_t tag, uint64_t at)
{
	return at ? (at + 1) * 0x9e3779b97f4a7c15 + tag * UINT64_C(0x100000001) : tag;
}

void content_fill(uint8_t *bytes, uint64_t length, uint32_t tag)
{
	uint64_t at = 0;

	for (; at + 8 <= length; at += 8)
		memcpy(bytes + at, &(uint64_t){htole64(word_for(tag, at))}, 8);
	for (; at < length; at++)
		bytes[at] = (uint8_t)(word_for(tag, at / 8 * 8) >> at % 8 * 8);
}

bool content_matches(const uint8_t *bytes, uint64_t length, uint32_t tag)
{
	uint64_t at = 0;

	for (; at + 8 <= length; at += 8)
		if (memcmp(bytes + at, &(uint64_t){htole64(word_for(tag, at))}, 8) != 0)
			return false;
	for (; at < length; at++)
		if (bytes[at] != (uint8_t)(word_for(tag, at / 8 * 8) >> at % 8 * 8))
			return false;
	return true;
}

bool content_is_partial(const uint8_t *bytes, uint64_t length, uint32_t tag)
{
	for (uint64_t at = 0; at < length; at++)
		if (bytes[at] && bytes[at] != (uint8_t)(word_for(tag, at / 8 * 8) >> at % 8 * 8))
			return false;
	return true;
}

bool content_is_zero(const uint8_t *bytes, uint64_t length)
{
	return !bytes[0] && memcmp(bytes, bytes + 1, length - 1) == 0;
}
