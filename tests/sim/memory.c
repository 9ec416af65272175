/* Counts the library's allocations and fails a chosen one. The build renames its calls to these. */
#undef malloc
#undef calloc
#undef realloc
#undef aligned_alloc
#undef free

#include "world.h"

#include <malloc.h>
#include <stdlib.h>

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

void *sim_malloc(size_t size)
{
	return must_fail() ? NULL : counted(malloc(size));
}

void *sim_calloc(size_t count, size_t size)
{
	return must_fail() ? NULL : counted(calloc(count, size));
}

void *sim_realloc(void *memory, size_t size)
{
	return must_fail() ? NULL : counted(realloc(uncounted(memory), size));
}

void *sim_aligned_alloc(size_t alignment, size_t size)
{
	return must_fail() ? NULL : counted(aligned_alloc(alignment, size));
}

void sim_free(void *memory)
{
	free(uncounted(memory));
}

void *world_alloc(size_t size)
{
	void *memory = calloc(1, size);

	REQUIRE(memory, "the machine is out of memory");
	return memory;
}

void world_free(void *memory)
{
	free(memory);
}
