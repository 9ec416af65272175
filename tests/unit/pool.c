#include "util/pool.h"

#include "support/pattern.h"
#include "unit.h"

#include <sys/resource.h>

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

START_TEST(only_a_large_pool_takes_huge_pages_and_it_gives_them_back)
{
	struct pool pool = {0};
	void *blocks[5];
	uint8_t resident = 0;

	for (size_t i = 0; i < COUNT_OF(blocks); i++) {
		ck_assert_ptr_null(pool.huge);
		blocks[i] = pool_get(&pool, POOL_HEAP_BYTES / 4);
	}

	uint8_t *huge = pool.huge;

	ck_assert_ptr_eq(huge, POOL_CACHE_BYTES ? blocks[4] : NULL);
	ck_assert_uint_eq((uintptr_t)huge % HUGE_PAGE_BYTES, 0);
	for (size_t i = 0; i < COUNT_OF(blocks); i++)
		pool_put(&pool, blocks[i], POOL_HEAP_BYTES / 4);
	pool_destroy(&pool);
	ck_assert_int_eq(mincore(huge, 1, &resident), -1);
}
END_TEST

START_TEST(a_pool_of_any_history_keeps_blocks_apart_and_stays_within_its_limit)
{
	static struct {
		uint64_t *block;
		size_t size;
	} held[600];
	struct pool pool = {0};
	size_t peak = 0;

	for (uint32_t step = 0; step < 20000 + COUNT_OF(held); step++) {
		size_t i = step < 20000 ? chance_below(COUNT_OF(held)) : step - 20000;
		size_t last = held[i].size / sizeof(uint64_t) - 1;

		if (held[i].block) {
			REQUIRE(held[i].block[0] == i && held[i].block[last] == i, "overwritten");
			pool_put(&pool, held[i].block, held[i].size);
			held[i].block = NULL;
		} else if (step < 20000) {
			held[i].size = (size_t)64 << chance_below(POOL_CACHE_BYTES ? 16 : 8);
			held[i].block = pool_get(&pool, held[i].size);
			held[i].block[0] = held[i].block[held[i].size / sizeof(uint64_t) - 1] = i;
		}
		if (pool.heap_bytes + pool.huge_bytes > peak)
			peak = pool.heap_bytes + pool.huge_bytes;
		REQUIRE(pool.cached_bytes <= POOL_CACHE_BYTES, "%zu are cached", pool.cached_bytes);
	}
	ck_assert_uint_gt(peak, POOL_CACHE_BYTES);
	ck_assert_uint_eq(pool.heap_bytes + pool.huge_bytes, pool.cached_bytes);
	pool_destroy(&pool);
}
END_TEST

START_TEST(a_pool_that_cannot_map_huge_pages_uses_the_heap)
{
	struct pool pool = {0};
	void *first = pool_get(&pool, POOL_HEAP_BYTES);
	struct rlimit before;

	EXPECT_SYSCALL(getrlimit(RLIMIT_AS, &before));
	/* The heap has this little to spare without growing. */
	free(malloc(64));
	EXPECT_SYSCALL(setrlimit(RLIMIT_AS, &(struct rlimit){0, before.rlim_max}));

	void *second = pool_get(&pool, 64);

	EXPECT_SYSCALL(setrlimit(RLIMIT_AS, &before));
	ck_assert(second && !pool.huge);
	pool_put(&pool, first, POOL_HEAP_BYTES);
	pool_put(&pool, second, 64);
	pool_destroy(&pool);
}
END_TEST

/* qemu-user accepts the limit and ignores it. */
static bool can_limit_address_space(void)
{
	struct rlimit before;
	struct rlimit limited;

	return getrlimit(RLIMIT_AS, &before) == 0 &&
	       setrlimit(RLIMIT_AS, &(struct rlimit){before.rlim_cur / 2, before.rlim_max}) == 0 &&
	       getrlimit(RLIMIT_AS, &limited) == 0 && setrlimit(RLIMIT_AS, &before) == 0 &&
	       limited.rlim_cur < before.rlim_cur;
}

void add_pool_tests(TCase *topic)
{
	tcase_add_test(topic, block_is_the_smallest_power_of_two_that_fits);
	tcase_add_test(topic, blocks_in_use_never_overlap);
	tcase_add_test(topic, cache_fills_to_its_limit_and_is_used_again);
	tcase_add_test(topic, only_a_large_pool_takes_huge_pages_and_it_gives_them_back);
	tcase_add_test(topic, a_pool_of_any_history_keeps_blocks_apart_and_stays_within_its_limit);
	if (can_limit_address_space())
		tcase_add_test(topic, a_pool_that_cannot_map_huge_pages_uses_the_heap);
	else
		puts("Skipping the pool that cannot map pages: RLIMIT_AS has no effect here");
}
