/*
 * The data of the atomic test. Each operation adds the same addends to an array of 64-bit words, so
 * the array is known after any number of them. The addends are odd, so no sum comes twice.
 */
#ifndef PERF_SUMS_H
#define PERF_SUMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline uint64_t sums_addend(size_t word)
{
	return (2 * word + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Whether the array is exactly as so many operations leave it. The size is in bytes. */
static inline bool sums_match(const uint64_t *words, size_t size, uint64_t operations)
{
	for (size_t i = 0; i < size / sizeof(*words); i++)
		if (words[i] != operations * sums_addend(i))
			return false;
	return true;
}

#endif
