#include "core/stash.h"

#include "core/frame.h"
#include "support/pattern.h"
#include "unit.h"

enum {
	STREAM_BYTES = 300000,
	AMPLE_BYTES = 1 << 20
};

static struct pool pool;
static struct stash_budget budget = {.pool = &pool, .bytes_left = AMPLE_BYTES};
static struct stash *stash;
static uint8_t stream[STREAM_BYTES];

/* Reads what adjoins the position, and returns the new one. */
static size_t drain(uint64_t base, size_t position)
{
	for (;;) {
		const uint8_t *bytes = NULL;

		stash_trim(&stash, &budget, base + position);

		size_t length = stash ? stash_peek(stash, base + position, &bytes) : 0;

		if (!length)
			return position;
		REQUIRE(memcmp(bytes, stream + position, length) == 0, "wrong at %zu", position);
		position += length;
	}
}

static void expect_all_given_back(uint64_t bytes)
{
	ck_assert_ptr_null(stash);
	ck_assert_uint_eq(budget.bytes_left, bytes);
	pool_destroy(&pool);
}

START_TEST(overlapping_pieces_in_any_order_come_out_as_the_stream)
{
	static bool held[STREAM_BYTES + 1];
	/* The ring of pages, which is one longer than the window, wraps within the stream. */
	uint64_t base = LANE_WINDOW_BYTES - 20000 * (uint64_t)_i;

	chance_seed(_i);
	pattern_fill(stream, sizeof(stream), 1);
	for (size_t position = 0; position < STREAM_BYTES;) {
		size_t start = position;

		if (chance_below(20))
			start += chance_below(min_u64(STREAM_BYTES - position, 100000));

		size_t length = 1 + chance_below(min_u64(STREAM_BYTES - start, 3000));
		bool is_new = memchr(held + start, false, length);

		REQUIRE(stash_put(&stash, &budget, base + start, stream + start, length) ==
				(is_new ? CCI_CTP_TAKEN : CCI_CTP_DUPLICATE),
			"wrong verdict on %zu bytes at %zu", length, start);
		memset(held + start, true, length);
		position = drain(base, position);
		REQUIRE(memchr(held, false, sizeof(held)) == held + position, "stopped at %zu",
			position);
	}
	expect_all_given_back(AMPLE_BYTES);
}
END_TEST

START_TEST(both_ends_of_the_window_are_held_apart)
{
	const uint64_t first = 5000;
	const uint64_t last = first + LANE_WINDOW_BYTES - 1;

	stream[0] = 'a';
	ck_assert_int_eq(stash_put(&stash, &budget, first, stream, 1), CCI_CTP_TAKEN);
	ck_assert_int_eq(stash_put(&stash, &budget, last, (const uint8_t *)"z", 1), CCI_CTP_TAKEN);
	ck_assert_uint_eq(drain(first, 0), 1);
	stream[0] = 'z';
	ck_assert_uint_eq(drain(last, 0), 1);
	expect_all_given_back(AMPLE_BYTES);
}
END_TEST

START_TEST(piece_beyond_the_budget_is_refused_and_costs_nothing)
{
	uint64_t allowance = 30000 * (uint64_t)_i;

	budget.bytes_left = allowance;
	ck_assert_int_eq(stash_put(&stash, &budget, 10, stream, 100000), CCI_CTP_NO_ROOM);
	expect_all_given_back(allowance);
}
END_TEST

START_TEST(too_many_gaps_are_refused_but_can_still_be_filled)
{
	size_t end = 1;

	pattern_fill(stream, sizeof(stream), 1);
	while (end < STREAM_BYTES &&
	       stash_put(&stash, &budget, end, stream + end, 1) == CCI_CTP_TAKEN)
		end += 2;
	ck_assert_uint_lt(end, STREAM_BYTES);
	for (size_t at = 0; at < end; at += 2)
		REQUIRE(stash_put(&stash, &budget, at, stream + at, 1) == CCI_CTP_TAKEN,
			"gap %zu was refused", at);
	ck_assert_uint_eq(drain(0, 0), end);
	expect_all_given_back(AMPLE_BYTES);
}
END_TEST

void add_stash_tests(TCase *topic)
{
	tcase_add_loop_test(topic, overlapping_pieces_in_any_order_come_out_as_the_stream, 0,
			    SEEDS);
	tcase_add_test(topic, both_ends_of_the_window_are_held_apart);
	tcase_add_loop_test(topic, piece_beyond_the_budget_is_refused_and_costs_nothing, 0, 4);
	tcase_add_test(topic, too_many_gaps_are_refused_but_can_still_be_filled);
}
