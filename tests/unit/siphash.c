#include "util/siphash.h"

#include "unit.h"

/* The reference key is the bytes 0 to 15, and each message counts up from 0 likewise. */
static const struct siphash_key key = {0x0706050403020100, 0x0f0e0d0c0b0a0908};

START_TEST(siphash_matches_the_reference_vectors)
{
	static const uint8_t message[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};

	ck_assert_uint_eq(siphash(&key, message, 0), 0x726fdb47dd0e0e31);
	ck_assert_uint_eq(siphash(&key, message, 1), 0x74f839c593dc67fd);
	ck_assert_uint_eq(siphash(&key, message, 8), 0x93f5f5799a932462);
	ck_assert_uint_eq(siphash(&key, message, 15), 0xa129ca6149be45e5);
}
END_TEST

START_TEST(siphash_depends_on_every_bit_of_the_message_and_no_other)
{
	for (size_t length = 0; length <= 40; length++) {
		uint8_t bytes[48] = {0};
		uint64_t hash = siphash(&key, bytes, length);

		for (size_t bit = 0; bit < 8 * sizeof(bytes); bit++) {
			bytes[bit / 8] = (uint8_t)(1 << bit % 8);
			REQUIRE((siphash(&key, bytes, length) != hash) == (bit / 8 < length),
				"bit %zu of %zu bytes", bit, length);
			bytes[bit / 8] = 0;
		}
	}
}
END_TEST

void add_siphash_tests(TCase *topic)
{
	tcase_add_test(topic, siphash_matches_the_reference_vectors);
	tcase_add_test(topic, siphash_depends_on_every_bit_of_the_message_and_no_other);
}
