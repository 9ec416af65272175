/* CRC-32C (Castagnoli), with the processor's instructions where it has them. */
#ifndef UTIL_CRC32C_H
#define UTIL_CRC32C_H

#include <stddef.h>
#include <stdint.h>

uint32_t crc32c(const void *bytes, size_t length);

/* Copies more to the end of the bytes and sums the whole, in one pass where it can. */
uint32_t crc32c_append(void *bytes, size_t filled, const void *more, size_t more_length);

/* What crc32c falls back on. */
uint32_t crc32c_portable(const void *bytes, size_t length);

#endif
