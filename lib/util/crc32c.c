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
	MAX_STRIDE_WORDS = 128,
	/* One step of the wide loop: two vectors, and three words of each of three runs. */
	VECTOR = 32,
	RUN_STEP = 3 * WORD,
	WIDE_STEP = 2 * VECTOR + 3 * RUN_STEP,
	MIN_WIDE_STEPS = 3,
	MAX_WIDE_STEPS = 18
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
__attribute__((target("sse4.2,pclmul"))) static uint32_t extend_x86(uint64_t crc, const uint8_t *at,
								    size_t length)
{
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
	return (uint32_t)crc;
}

#define WIDE __attribute__((target("sse4.2,pclmul,avx2")))
#define WIDE_INLINE WIDE __attribute__((always_inline)) static inline
/* Newer processors multiply both halves of a vector at once. */
#define WIDEST __attribute__((target("sse4.2,pclmul,avx2,vpclmulqdq")))

/* Loads a vector and, unless the copy is NULL, stores it at the same place there. */
WIDE_INLINE __m256i pass(const uint8_t *bytes, uint8_t *copy, size_t at)
{
	__m256i vector = _mm256_loadu_si256((const __m256i *)(bytes + at));

	if (copy)
		_mm256_storeu_si256((__m256i *)(copy + at), vector);
	return vector;
}

/* Gives what stands for each half of the vector so many words further on. */
typedef __m256i folder(__m256i vector, size_t words);

WIDE static inline __m256i fold_by_halves(__m256i vector, size_t words)
{
	__m128i factors = _mm_set_epi64x(skip_factor[words], skip_factor[words + 1]);
	__m128i low = _mm256_castsi256_si128(vector);
	__m128i high = _mm256_extracti128_si256(vector, 1);

	return _mm256_set_m128i(_mm_clmulepi64_si128(high, factors, 0x00) ^
					_mm_clmulepi64_si128(high, factors, 0x11),
				_mm_clmulepi64_si128(low, factors, 0x00) ^
					_mm_clmulepi64_si128(low, factors, 0x11));
}

WIDEST static inline __m256i fold_at_once(__m256i vector, size_t words)
{
	__m256i factors = _mm256_broadcastsi128_si256(
		_mm_set_epi64x(skip_factor[words], skip_factor[words + 1]));

	return _mm256_clmulepi64_epi128(vector, factors, 0x00) ^
	       _mm256_clmulepi64_epi128(vector, factors, 0x11);
}

WIDE_INLINE uint64_t run_step(uint64_t crc, const uint8_t *bytes, uint8_t *copy, size_t at)
{
	(void)pass(bytes, copy, at);
	crc = _mm_crc32_u64(crc, word_at(bytes + at));
	crc = _mm_crc32_u64(crc, word_at(bytes + at + WORD));
	return _mm_crc32_u64(crc, word_at(bytes + at + 2 * (size_t)WORD));
}

/* The multiplier is a unit of its own, so it takes a fourth part while the three runs go on. */
WIDE_INLINE uint64_t wide_block(uint64_t first, const uint8_t *bytes, uint8_t *copy, size_t steps,
				folder *fold)
{
	size_t run = steps * RUN_STEP;
	size_t vector_words = steps * 2 * VECTOR / WORD;
	__m256i even = _mm256_setzero_si256();
	__m256i odd = even;
	uint64_t second = 0;
	uint64_t third = 0;

	for (size_t step = 0; step < steps; step++) {
		size_t at = 3 * run + step * 2 * VECTOR;

		even = fold(even, 2 * VECTOR / WORD) ^ pass(bytes, copy, at);
		odd = fold(odd, 2 * VECTOR / WORD) ^ pass(bytes, copy, at + VECTOR);
		first = run_step(first, bytes, copy, step * RUN_STEP);
		second = run_step(second, bytes, copy, run + step * RUN_STEP);
		third = run_step(third, bytes, copy, 2 * run + step * RUN_STEP);
	}
	odd ^= fold(even, VECTOR / WORD);

	__m128i rest = _mm256_castsi256_si128(fold(odd, VECTOR / 2 / WORD)) ^
		       _mm256_extracti128_si256(odd, 1);
	uint64_t fourth = _mm_crc32_u64(_mm_crc32_u64(0, (uint64_t)rest[0]), (uint64_t)rest[1]);

	return skip(first, vector_words + 2 * run / WORD) ^
	       skip(second, vector_words + run / WORD) ^ skip(third, vector_words) ^ fourth;
}

/* What does not fill a step goes first, where its latency hides behind the other parts. */
WIDE_INLINE uint32_t extend_wide(uint64_t crc, const uint8_t *bytes, uint8_t *copy, size_t length,
				 folder *fold)
{
	size_t at = length % WIDE_STEP;

	crc = extend_x86(crc, bytes, at);
	for (size_t copied = 0; copy && copied < at; copied += VECTOR)
		(void)pass(bytes, copy, copied);
	while (at < length) {
		size_t steps = (length - at) / WIDE_STEP;

		steps = steps < MAX_WIDE_STEPS ? steps : MAX_WIDE_STEPS;
		crc = wide_block(crc, bytes + at, copy ? copy + at : NULL, steps, fold);
		at += steps * WIDE_STEP;
	}
	return (uint32_t)crc;
}

/* Two calls, so that neither tests the copy in its loop. */
WIDE_INLINE uint32_t extend_either(uint64_t crc, const uint8_t *bytes, uint8_t *copy, size_t length,
				   folder *fold)
{
	return copy ? extend_wide(crc, bytes, copy, length, fold)
		    : extend_wide(crc, bytes, NULL, length, fold);
}

WIDE static uint32_t extend_by_halves(uint64_t crc, const uint8_t *bytes, uint8_t *copy,
				      size_t length)
{
	return extend_either(crc, bytes, copy, length, fold_by_halves);
}

WIDEST static uint32_t extend_at_once(uint64_t crc, const uint8_t *bytes, uint8_t *copy,
				      size_t length)
{
	return extend_either(crc, bytes, copy, length, fold_at_once);
}

/* The best that this processor has, or NULL. */
static uint32_t (*extend_copying)(uint64_t crc, const uint8_t *bytes, uint8_t *copy, size_t length);

static bool goes_wide(size_t length)
{
	return length >= (size_t)MIN_WIDE_STEPS * WIDE_STEP && extend_copying;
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
	if (has_instructions && __builtin_cpu_supports("avx2"))
		extend_copying =
			__builtin_cpu_supports("vpclmulqdq") ? extend_at_once : extend_by_halves;
#ifdef __SANITIZE_THREAD__
	/* It checks unaligned vectors byte by byte, which triples the time that tests take. */
	extend_copying = NULL;
#endif
	skip_factor[1] = 1; /* x^31, reflected */
	for (int words = 2; words <= 2 * MAX_STRIDE_WORDS; words++)
		skip_factor[words] = times_x(skip_factor[words - 1], 64);
#endif
}

uint32_t crc32c(const void *bytes, size_t length)
{
#if defined(__x86_64__)
	if (goes_wide(length))
		return ~extend_copying(UINT32_MAX, bytes, NULL, length);
	if (has_instructions)
		return ~extend_x86(UINT32_MAX, bytes, length);
#endif
	return crc32c_portable(bytes, length);
}

uint32_t crc32c_append(void *bytes, size_t filled, const void *more, size_t more_length)
{
#if defined(__x86_64__)
	if (goes_wide(more_length))
		return ~extend_copying(extend_x86(UINT32_MAX, bytes, filled), more,
				       (uint8_t *)bytes + filled, more_length);
#endif
	memcpy((uint8_t *)bytes + filled, more, more_length);
	return crc32c(bytes, filled + more_length);
}
