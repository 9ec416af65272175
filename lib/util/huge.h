/* Memory that the kernel may back with transparent huge pages. */
#ifndef UTIL_HUGE_H
#define UTIL_HUGE_H

#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

/*
 * Maps zeroed memory, to be freed with munmap, or gives NULL. The length is never rounded up to a
 * huge page, so what is left over gets small pages, as does all of it if the host has no others.
 */
static inline void *huge_map(size_t length)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t kept = (length + page - 1) / page * page;
	size_t slack = length < HUGE_PAGE_BYTES ? 0 : HUGE_PAGE_BYTES;
	uint8_t *start = mmap(NULL, kept + slack, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		return NULL;
	if (!slack)
		return start;

	size_t skipped = -(uintptr_t)start % HUGE_PAGE_BYTES;

	if (skipped)
		(void)munmap(start, skipped);
	(void)munmap(start + skipped + kept, slack - skipped);
	(void)madvise(start + skipped, kept, MADV_HUGEPAGE);
	return start + skipped;
}

#endif
