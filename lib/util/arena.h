/* Allocations that are all freed together. A zeroed arena is empty. */
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include <stdbool.h>
#include <stddef.h>

struct arena {
	struct arena_block *blocks;
	bool exhausted; /* an allocation has failed */
};

/* Returns a zeroed array, or NULL. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);

/* Returns "" if memory ran out, so that the owner can check exhausted once, at the end. */
const char *arena_printf(struct arena *arena, const char *format, ...)
	__attribute__((format(printf, 2, 3), returns_nonnull));

void arena_free(struct arena *arena);

#endif
