/* Caches freed blocks by power-of-two size, so that steady traffic never allocates. */
#ifndef UTIL_POOL_H
#define UTIL_POOL_H

#include <stddef.h>
#include <stdint.h>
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

static inline void *pool_get(struct pool *pool, size_t size)
{
	struct pool_block **head = &pool->free[pool_class(size)];
	struct pool_block *block = *head;

	if (!block)
		return malloc(pool_block_size(size));
	*head = block->next;
	pool->cached_bytes -= pool_block_size(size);
	return block;
}

/* The size is the one that was asked for. */
static inline void pool_put(struct pool *pool, void *memory, size_t size)
{
	struct pool_block **head = &pool->free[pool_class(size)];
	struct pool_block *block = memory;

	if (pool->cached_bytes + pool_block_size(size) > POOL_CACHE_BYTES) {
		free(memory);
		return;
	}
	block->next = *head;
	*head = block;
	pool->cached_bytes += pool_block_size(size);
}

static inline void pool_destroy(struct pool *pool)
{
	for (size_t i = 0; i < POOL_CLASSES; i++) {
		while (pool->free[i]) {
			struct pool_block *block = pool->free[i];

			pool->free[i] = block->next;
			free(block);
		}
	}
	pool->cached_bytes = 0;
}

#endif
