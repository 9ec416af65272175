/* What each test does, for cci-perf and for the programs that it is compared with. */
#ifndef PERF_WORKLOAD_H
#define PERF_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RATE_WINDOW 4096
/* Bulk blocks land in this many buffers in turn, and are checked there. */
#define BULK_SLOTS 4
#define BLOCK_SIZE_MAX (256U << 20)
/* How long the other end may be silent before it is given up. */
#define SILENCE_LIMIT_S 5

enum test {
	TEST_LAT,
	TEST_WAIT,
	TEST_RATE,
	TEST_WRITE,
	TEST_READ,
	TEST_TAGGED,
	TEST_LARGE,
	TEST_ATOMIC,
};
#define TEST_COUNT (TEST_ATOMIC + 1)

struct workload {
	enum test test;
	uint32_t size;
};

const char *test_name(enum test test);

/* The most operations in flight. */
uint32_t test_window(enum test test);

/* Whether its blocks go by cci_send, which limits their size. */
static inline bool test_is_plain(enum test test)
{
	return test == TEST_LAT || test == TEST_WAIT || test == TEST_RATE;
}

/* An atomic takes whole words, and only so many. */
bool workload_is_possible(struct workload workload);

static inline size_t slot_offset(uint64_t index, size_t block_size)
{
	return index % BULK_SLOTS * block_size;
}

/* Page-aligned memory that is already faulted in, so that no test times that. Exits on failure. */
void *allocate_resident(size_t size);

#endif
