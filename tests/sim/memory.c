/* Counts the library's allocations and fails a chosen one. The linker's --wrap leads here. */
#include "world.h"

#include <malloc.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *memory);

static bool must_fail(void)
{
	return ++world.allocations == world.failing_allocation;
}

static void *counted(void *memory)
{
	REQUIRE(memory, "the machine is out of memory");
	world.live_blocks++;
	world.live_bytes += malloc_usable_size(memory);
	world.peak_bytes = max_u64(world.peak_bytes, world.live_bytes);
	return memory;
}

static void *uncounted(void *memory)
{
	if (memory) {
		world.live_blocks--;
		world.live_bytes -= malloc_usable_size(memory);
	}
	return memory;
}

void *__wrap_malloc(size_t size)
{
	return must_fail() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
	return must_fail() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size)
{
	return must_fail() ? NULL : counted(__real_realloc(uncounted(memory), size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
	return must_fail() ? NULL : counted(__real_aligned_alloc(alignment, size));
}

void __wrap_free(void *memory)
{
	__real_free(uncounted(memory));
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void *world_alloc(size_t size)
{
	void *memory = __real_calloc(1, size);

	REQUIRE(memory, "the machine is out of memory");
	return memory;
}

void world_free(void *memory)
{
	__real_free(memory);
}
