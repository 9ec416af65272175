#include "workload.h"

#include <cci/ext.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
	const char *name;
	uint32_t window;
} tests[TEST_COUNT] = {
	[TEST_LAT] = {"lat", 1},
	[TEST_WAIT] = {"wait", 1},
	[TEST_RATE] = {"rate", RATE_WINDOW},
	[TEST_WRITE] = {"write", BULK_SLOTS},
	[TEST_READ] = {"read", BULK_SLOTS},
	[TEST_TAGGED] = {"tagged", 1},
	[TEST_LARGE] = {"large", BULK_SLOTS},
	[TEST_ATOMIC] = {"atomic", 1},
};

const char *test_name(enum test test)
{
	return tests[test].name;
}

uint32_t test_window(enum test test)
{
	return tests[test].window;
}

bool workload_is_possible(struct workload workload)
{
	return workload.test != TEST_ATOMIC ||
	       (workload.size % sizeof(uint64_t) == 0 && workload.size <= CCI_OP_INLINE_BYTES);
}

void *allocate_resident(size_t size)
{
	void *memory = NULL;

	if (posix_memalign(&memory, (size_t)sysconf(_SC_PAGESIZE), size) != 0)
		errx(EXIT_FAILURE, "out of memory for a buffer of %zu bytes", size);
	return memset(memory, 0, size);
}
