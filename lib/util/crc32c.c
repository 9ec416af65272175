#include "util/crc32c.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define REFLECTED_POLYNOMIAL UINT32_C(0x82f63b78)

enum {
	WORD = 8,
	MAX_STRIDE_WORDS = 128
};

/* byte_effect[n][b]: the register after the byte b and then n zero bytes. */
static uint32_t byte_effect[WORD][256];

static uint32_t times_x(uint32_t value, uint32_t power)
{
	while (power--)
		value = value >> 1 ^ (value & 1 ? REFLECTED_POLYNOMIAL : 0);
	return value;
}

static uint64_t word_at(const uint8_t *at)
{
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	return le64toh(word);
}

uint32_t crc32c_portable(const void *bytes, size_t length)
{
	const uint8_t *at = bytes;
	uint32_t crc = UINT32_MAX;

	for (; length >= WORD; length -= WORD, at += WORD) {
		uint64_t word = word_at(at) ^ crc;

		crc = 0;
		for (int i = 0; i < WORD; i++)
			crc ^= byte_effect[WORD - 1 - i][word >> 8 * i & 0xff];
	}
	while (length--)
		crc = crc >> 8 ^ byte_effect[0][(crc ^ *at++) & 0xff];
	return ~crc;
}

#if defined(__x86_64__)

static bool has_instructions;
/* skip_factor[n] is x^(64 n - 33): multiplying by it and reducing passes over n zero words. */
static uint32_t skip_factor[2 * MAX_STRIDE_WORDS + 1];

__attribute__((target("sse4.2,pclmul"))) static uint64_t skip(uint64_t crc, size_t words)
{
	__m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)crc),
					       _mm_cvtsi64_si128(skip_factor[words]), 0);

	return _mm_crc32_u64(0, (uint64_t)_mm_cvtsi128_si64(product));
}

/* The instruction takes three cycles but can start every cycle, so three thirds run at once. */
__attribute__((target("sse4.2,pclmul"))) static uint32_t crc32c_x86(const uint8_t *at,
								    size_t length)
{
	uint64_t crc = UINT32_MAX;

	while (length >= (size_t)24 * WORD) {
		size_t words = length / 3 / WORD;
		size_t stride = (words < MAX_STRIDE_WORDS ? words : MAX_STRIDE_WORDS) * WORD;
		uint64_t second = 0;
		uint64_t third = 0;

#pragma GCC unroll 4
		for (size_t i = 0; i < stride; i += WORD) {
			crc = _mm_crc32_u64(crc, word_at(at + i));
			second = _mm_crc32_u64(second, word_at(at + stride + i));
			third = _mm_crc32_u64(third, word_at(at + 2 * stride + i));
		}
		crc = skip(crc, 2 * stride / WORD) ^ skip(second, stride / WORD) ^ third;
		at += 3 * stride;
		length -= 3 * stride;
	}
#pragma GCC unroll 4
	for (; length >= WORD; length -= WORD, at += WORD)
		crc = _mm_crc32_u64(crc, word_at(at));
	while (length--)
		crc = _mm_crc32_u8((uint32_t)crc, *at++);
	return ~(uint32_t)crc;
}

#endif

__attribute__((constructor)) static void prepare_tables(void)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t effect = byte;

		for (int zeros = 0; zeros < WORD; zeros++)
			byte_effect[zeros][byte] = effect = times_x(effect, 8);
	}
#if defined(__x86_64__)
	__builtin_cpu_init();
	has_instructions = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul");
	skip_factor[1] = 1; /* x^31, reflected */
	for (int words = 2; words <= 2 * MAX_STRIDE_WORDS; words++)
		skip_factor[words] = times_x(skip_factor[words - 1], 64);
#endif
}

uint32_t crc32c(const void *bytes, size_t length)
{
#if defined(__x86_64__)
	if (has_instructions)
		return crc32c_x86(bytes, length);
#endif
	return crc32c_portable(bytes, length);
}
