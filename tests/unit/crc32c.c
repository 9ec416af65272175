#include "util/crc32c.h"

#include "support/pattern.h"
#include "unit.h"

static uint32_t add_byte_bitwise(uint32_t state, uint8_t byte)
{
	state ^= byte;
	for (int bit = 0; bit < 8; bit++)
		state = state >> 1 ^ (state & 1 ? 0x82f63b78 : 0);
	return state;
}

START_TEST(crc_matches_the_known_vectors)
{
	uint8_t bytes[32] = {0};

	ck_assert_uint_eq(crc32c("", 0), 0);
	ck_assert_uint_eq(crc32c("123456789", 9), 0xe3069283);
	ck_assert_uint_eq(crc32c(bytes, sizeof(bytes)), 0x8a9136aa);
	memset(bytes, 0xff, sizeof(bytes));
	ck_assert_uint_eq(crc32c(bytes, sizeof(bytes)), 0x62a8ab43);
}
END_TEST

/* Every length to past a jumbo frame, and a sample from there to the largest datagram. */
START_TEST(hardware_and_portable_crc_agree_at_any_length_and_alignment)
{
	static _Alignas(8) uint8_t buffer[65536 + 8];
	const uint8_t *bytes = buffer + _i;
	uint32_t state = UINT32_MAX;

	pattern_fill(buffer, sizeof(buffer), 1);
	for (size_t length = 0; length < 65536; length++) {
		if (length <= 9216 || length % 251 == 0)
			REQUIRE(crc32c(bytes, length) == ~state &&
					crc32c_portable(bytes, length) == ~state,
				"wrong for %zu bytes", length);
		state = add_byte_bitwise(state, bytes[length]);
	}
}
END_TEST

START_TEST(appending_copies_exactly_the_bytes_and_sums_the_whole)
{
	static uint8_t source[9216];
	static uint8_t joined[64 + sizeof(source)];
	const size_t head = (size_t)_i * 15;

	pattern_fill(source, sizeof(source), 2);
	for (size_t length = 0; length <= sizeof(source); length++) {
		const uint8_t *more = source + sizeof(source) - length;

		memset(joined, 0xa5, sizeof(joined));

		uint32_t sum = crc32c_append(joined, head, more, length);

		REQUIRE(memcmp(joined + head, more, length) == 0 && joined[head + length] == 0xa5 &&
				sum == crc32c_portable(joined, head + length),
			"wrong for %zu bytes", length);
	}
}
END_TEST

void add_crc32c_tests(TCase *topic)
{
	tcase_add_loop_test(topic, appending_copies_exactly_the_bytes_and_sums_the_whole, 0, 3);
	tcase_add_test(topic, crc_matches_the_known_vectors);
	tcase_add_loop_test(topic, hardware_and_portable_crc_agree_at_any_length_and_alignment, 0,
			    8);
}
