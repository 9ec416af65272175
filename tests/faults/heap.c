#include "heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* These run before a sanitizer is ready. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define UNSANITIZED                                                                                \
	__attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "undefined")))
#else
#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))
#endif

/* dlsym allocates, so the real allocator is reached by its other names. */
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__interceptor_memalign(size_t alignment, size_t size) __attribute__((weak));
void *__interceptor_malloc(size_t size) __attribute__((weak));
void *__interceptor_calloc(size_t count, size_t size) __attribute__((weak));
void *__interceptor_realloc(void *memory, size_t size) __attribute__((weak));

static _Thread_local uint32_t countdown; /* the allocation that takes it to 0 fails */

void heap_fail_at(uint32_t number)
{
	countdown = number;
}

bool heap_stop_failing(void)
{
	bool reached = countdown == 0;

	countdown = 0;
	return reached;
}

static bool is_ours(const void *code)
{
	Dl_info object;

	if (!dladdr(code, &object))
		return false;

	const char *name = basename(object.dli_fname);

	return strstr(name, "libcci") == name || strstr(name, "cci_") == name;
}

UNSANITIZED static bool fails(const void *caller)
{
	if (!countdown || !is_ours(caller) || --countdown)
		return false;
	errno = ENOMEM;
	return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
UNSANITIZED void *malloc(size_t size)
{
	return fails(__builtin_return_address(0)) ? NULL : REAL(malloc)(size);
}

UNSANITIZED void *calloc(size_t count, size_t size)
{
	return fails(__builtin_return_address(0)) ? NULL : REAL(calloc)(count, size);
}

UNSANITIZED void *realloc(void *memory, size_t size)
{
	return fails(__builtin_return_address(0)) ? NULL : REAL(realloc)(memory, size);
}

UNSANITIZED void *aligned_alloc(size_t alignment, size_t size)
{
	return fails(__builtin_return_address(0)) ? NULL : REAL(memalign)(alignment, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
