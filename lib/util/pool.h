/*
 * Caches freed blocks by power-of-two size, so that steady traffic never allocates. A pool that has
 * grown large cuts its further blocks from huge pages, which it keeps.
 */
#ifndef UTIL_POOL_H
#define UTIL_POOL_H

#include "util/huge.h"

#include <stdbool.h>
#include <stdlib.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define POOL_UNDER_ASAN
#endif
#endif

/* A cache would hide a use after free from the sanitizer. */
#if defined(__SANITIZE_ADDRESS__) || defined(POOL_UNDER_ASAN)
#define POOL_CACHE_BYTES ((size_t)0)
#else
#define POOL_CACHE_BYTES ((size_t)32 << 20)
#endif

/* What comes from the heap before any huge page does, so that a small pool stays small. */
#define POOL_HEAP_BYTES ((size_t)4 << 20)

/* A build that accounts for every block sets it to 0. */
#ifndef POOL_HUGE_BYTES
#define POOL_HUGE_BYTES (POOL_CACHE_BYTES ? POOL_CACHE_BYTES - POOL_HEAP_BYTES : 0)
#endif

enum {
	POOL_SMALLEST_BITS = 6,
	POOL_CLASSES = 26 /* up to 2 GiB */
};

struct pool_block {
	struct pool_block *next;
};

/* Zeroed is empty. */
struct pool {
	struct pool_block *free[POOL_CLASSES];
	size_t cached_bytes;
	size_t heap_bytes; /* in use or cached */
	size_t huge_bytes; /* the same */
	uint8_t *huge;
	bool tried_huge;
};

static inline uint32_t pool_class(size_t size)
{
	uint64_t top = (size - (size != 0)) | ((1U << POOL_SMALLEST_BITS) - 1);

	return (uint32_t)(64 - __builtin_clzll(top)) - POOL_SMALLEST_BITS;
}

/* The size of the block that a request gets. */
static inline size_t pool_block_size(size_t size)
{
	return (size_t)1 << (pool_class(size) + POOL_SMALLEST_BITS);
}

__attribute__((noinline, unused)) static void *pool_grow(struct pool *pool, size_t block_size)
{
	const size_t most_huge = POOL_HUGE_BYTES;

	if (most_huge && !pool->tried_huge && pool->heap_bytes + block_size > POOL_HEAP_BYTES) {
		pool->tried_huge = true;
		pool->huge = huge_map(most_huge);
	}
	if (pool->huge && pool->huge_bytes + block_size <= most_huge) {
		pool->huge_bytes += block_size;
		return pool->huge + pool->huge_bytes - block_size;
	}

	void *block = malloc(block_size);

	if (block)
		pool->heap_bytes += block_size;
	return block;
}

static inline bool pool_is_huge(const struct pool *pool, const void *block)
{
	return (uintptr_t)block - (uintptr_t)pool->huge < pool->huge_bytes;
}

/* Every huge block must find room in the cache, which leaves the heap's blocks the rest. */
static inline bool pool_keeps(const struct pool *pool, const void *block, size_t block_size)
{
	const size_t most_huge = POOL_HUGE_BYTES;
	size_t room = POOL_CACHE_BYTES - (pool->huge ? most_huge : 0);

	return pool->heap_bytes <= room || pool->cached_bytes + block_size <= room ||
	       pool_is_huge(pool, block);
}

static inline void *pool_get(struct pool *pool, size_t size)
{
	struct pool_block **head = &pool->free[pool_class(size)];
	struct pool_block *block = *head;

	if (!block)
		return pool_grow(pool, pool_block_size(size));
	*head = block->next;
	pool->cached_bytes -= pool_block_size(size);
	return block;
}

/* The size is the one that was asked for. */
static inline void pool_put(struct pool *pool, void *memory, size_t size)
{
	struct pool_block **head = &pool->free[pool_class(size)];
	struct pool_block *block = memory;

	if (!pool_keeps(pool, memory, pool_block_size(size))) {
		pool->heap_bytes -= pool_block_size(size);
		free(memory);
		return;
	}
	block->next = *head;
	*head = block;
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it loses track of the heads' index */
	pool->cached_bytes += pool_block_size(size);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it cannot tell that no heap block is a huge one */
static inline void pool_destroy(struct pool *pool)
{
	for (size_t i = 0; i < POOL_CLASSES; i++) {
		while (pool->free[i]) {
			struct pool_block *block = pool->free[i];

			pool->free[i] = block->next;
			if (!pool_is_huge(pool, block))
				free(block);
		}
	}
	if (pool->huge)
		(void)munmap(pool->huge, POOL_HUGE_BYTES);
	*pool = (struct pool){0};
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

#endif
