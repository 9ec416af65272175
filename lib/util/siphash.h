/* SipHash-2-4, a keyed hash whose output cannot be predicted without the key. */
#ifndef UTIL_SIPHASH_H
#define UTIL_SIPHASH_H

#include <stddef.h>
#include <stdint.h>

struct siphash_key {
	uint64_t low, high;
};

uint64_t siphash(const struct siphash_key *key, const void *bytes, size_t length);

#endif
