/* What messages and regions are filled with. */
#ifndef SIM_CONTENT_H
#define SIM_CONTENT_H

#include <stdbool.h>
#include <stdint.h>

/* Bytes that differ for every tag, and begin with it if they can. */
void content_fill(uint8_t *bytes, uint64_t length, uint32_t tag);
bool content_matches(const uint8_t *bytes, uint64_t length, uint32_t tag);
/* The length is at least 1. */
/* Each byte matches or is still zero. */
bool content_is_partial(const uint8_t *bytes, uint64_t length, uint32_t tag);
bool content_is_zero(const uint8_t *bytes, uint64_t length);

#endif
