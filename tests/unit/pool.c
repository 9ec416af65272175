#include "util/pool.h"

#include "support/pattern.h"
#include "unit.h"

START_TEST(block_is_the_smallest_power_of_two_that_fits)
{
	ck_assert_uint_eq(pool_block_size(0), 64);
	for (size_t size = 64; size < (size_t)1 << 31; size *= 2) {
		ck_assert_uint_eq(pool_block_size(size - 1), size);
		ck_assert_uint_eq(pool_block_size(size), size);
		ck_assert_uint_eq(pool_block_size(size + 1), 2 * size);
	}
	ck_assert_uint_eq(pool_class((size_t)1 << 31), POOL_CLASSES - 1);
}
END_TEST

START_TEST(blocks_in_use_never_overlap)
{
	struct pool pool = {0};
	void *blocks[64];
	size_t sizes[COUNT_OF(blocks)];

	for (uint32_t round = 0; round < 50; round++) {
		for (uint32_t i = 0; i < COUNT_OF(blocks); i++) {
			sizes[i] = 1 + chance_below((size_t)1 << chance_below(14));
			blocks[i] = pool_get(&pool, sizes[i]);
			pattern_fill(blocks[i], sizes[i], i);
		}
		for (uint32_t i = 0; i < COUNT_OF(blocks); i++) {
			REQUIRE(pattern_holds(blocks[i], sizes[i], i), "block %u was overwritten",
				i);
			pool_put(&pool, blocks[i], sizes[i]);
		}
	}
	pool_destroy(&pool);
}
END_TEST

START_TEST(cache_fills_to_its_limit_and_is_used_again)
{
	const size_t size = 1 << 20;
	struct pool pool = {0};
	void *blocks[40];

	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < COUNT_OF(blocks); i++)
			blocks[i] = pool_get(&pool, size);
		ck_assert_uint_eq(pool.cached_bytes, 0);
		for (size_t i = 0; i < COUNT_OF(blocks); i++)
			pool_put(&pool, blocks[i], size);
		ck_assert_uint_eq(pool.cached_bytes, POOL_CACHE_BYTES);
	}
	pool_destroy(&pool);
	ck_assert_uint_eq(pool.cached_bytes, 0);
}
END_TEST

void add_pool_tests(TCase *topic)
{
	tcase_add_test(topic, block_is_the_smallest_power_of_two_that_fits);
	tcase_add_test(topic, blocks_in_use_never_overlap);
	tcase_add_test(topic, cache_fills_to_its_limit_and_is_used_again);
}
