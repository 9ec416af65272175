/* Test data in which a byte that is wrong, misplaced or another message's shows. */
#ifndef SUPPORT_PATTERN_H
#define SUPPORT_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void pattern_fill(void *bytes, size_t length, uint32_t seed);
bool pattern_holds(const void *bytes, size_t length, uint32_t seed);

/* Recovers the seed from the first four bytes. */
uint32_t pattern_seed(const void *bytes);

#endif
