#include "heap.h"

#include <errno.h>
#include <stdatomic.h>

/* The C library's own, which those below hide. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

static atomic_size_t blocks;

size_t heap_blocks(void)
{
	return blocks;
}

static void *counted(void *block)
{
	blocks += block != NULL;
	return block;
}

void *malloc(size_t size)
{
	return counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
	return counted(__libc_calloc(count, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return counted(__libc_memalign(alignment, size));
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
	*block = aligned_alloc(alignment, size);
	return *block ? 0 : ENOMEM;
}

void *realloc(void *block, size_t size)
{
	if (!block)
		return malloc(size);
	blocks -= size == 0;
	return __libc_realloc(block, size);
}

void free(void *block)
{
	blocks -= block != NULL;
	__libc_free(block);
}
