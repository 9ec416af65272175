/* The parts of cci-perf that its figures and its verdict rest on. */
#include <stdlib.h>
#include <string.h>

#include "meter.h"
#include "pattern.h"
#include "program.h"
#include "protocol.h"
#include "sums.h"

static const size_t block_sizes[] = {8, 64, 1000, PATTERN_PERIOD, 1 << 20};

START_TEST(block_matches_no_other_index_in_a_window)
{
	size_t size = block_sizes[_i];
	struct pattern pattern;
	int wrong = 0;

	pattern_init(&pattern, size);
	for (uint64_t index = 7; index <= 7 + RATE_WINDOW; index++)
		wrong += pattern_matches(&pattern, index, pattern_block(&pattern, 7), size) !=
			 (index == 7);
	ck_assert_int_eq(wrong, 0);
	pattern_free(&pattern);
}
END_TEST

START_TEST(one_wrong_bit_or_a_wrong_length_is_caught)
{
	const uint64_t index = PATTERN_WORDS - 1;
	size_t size = block_sizes[_i];
	uint8_t *copy = allocate_resident(size);
	struct pattern pattern;

	pattern_init(&pattern, size);
	memcpy(copy, pattern_block(&pattern, index), size);
	ck_assert(pattern_matches(&pattern, index, copy, size));
	ck_assert(!pattern_matches(&pattern, index, copy, size - 1));
	for (size_t step = 0; step <= 100; step++) {
		size_t at = (size - 1) * step / 100;

		copy[at] ^= 1;
		ck_assert(!pattern_matches(&pattern, index, copy, size));
		copy[at] ^= 1;
	}
	pattern_free(&pattern);
	free(copy);
}
END_TEST

START_TEST(sums_show_a_lost_or_repeated_addition_in_any_word)
{
	uint64_t words[4] = {0};

	for (uint64_t done = 1; done <= 3; done++) {
		for (size_t i = 0; i < COUNT_OF(words); i++) {
			ck_assert(!sums_match(words, sizeof(words), done));
			words[i] += sums_addend(i);
			ck_assert(!sums_match(words, sizeof(words), done - 1));
		}
		ck_assert(sums_match(words, sizeof(words), done));
	}
}
END_TEST

START_TEST(percentiles_are_within_half_a_percent)
{
	static struct histogram histogram;
	static const double percents[] = {0.001, 1, 50, 99, 99.9, 100};

	memset(&histogram, 0, sizeof(histogram));
	ck_assert_uint_eq(histogram_percentile_ns(&histogram, 50), 0);
	for (uint64_t i = 1; i <= 100000; i++)
		histogram_add(&histogram, i * 100);
	for (size_t i = 0; i < COUNT_OF(percents); i++)
		ck_assert_double_eq_tol((double)histogram_percentile_ns(&histogram, percents[i]),
					percents[i] * 1e5, percents[i] * 500);
	ck_assert_uint_eq(histogram_mean_ns(&histogram), 5000050);

	histogram_add(&histogram, UINT64_C(1) << 50);
	ck_assert_uint_eq(histogram.buckets[HISTOGRAM_BUCKETS - 1], 1);
}
END_TEST

START_TEST(server_refuses_requests_out_of_range)
{
	static const struct workload wrong[] = {{TEST_WRITE, 0},
						{TEST_WRITE, BLOCK_SIZE_MAX + 1},
						{TEST_COUNT, 64},
						{TEST_ATOMIC, 12},
						{TEST_ATOMIC, 4104}};
	uint8_t request[REQUEST_SIZE];
	struct workload decoded;

	request_encode(request, (struct workload){TEST_READ, BLOCK_SIZE_MAX});
	ck_assert(request_decode(&decoded, request, sizeof(request)));
	ck_assert(decoded.test == TEST_READ && decoded.size == BLOCK_SIZE_MAX);
	ck_assert(!request_decode(&decoded, request, sizeof(request) - 1));
	for (size_t i = 0; i < COUNT_OF(wrong); i++) {
		request_encode(request, wrong[i]);
		ck_assert(!request_decode(&decoded, request, sizeof(request)));
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, block_matches_no_other_index_in_a_window, 0,
			    COUNT_OF(block_sizes));
	tcase_add_loop_test(tests, one_wrong_bit_or_a_wrong_length_is_caught, 0,
			    COUNT_OF(block_sizes));
	tcase_add_test(tests, sums_show_a_lost_or_repeated_addition_in_any_word);
	tcase_add_test(tests, percentiles_are_within_half_a_percent);
	tcase_add_test(tests, server_refuses_requests_out_of_range);
}
