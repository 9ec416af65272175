/* What this process uses, as the kernel sees it. */
#ifndef SUPPORT_USAGE_H
#define SUPPORT_USAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/resource.h>

enum {
	USAGE_MAX_IDS = 1024,
	USAGE_NAME_BYTES = 64
};

struct id_list {
	size_t count;
	int ids[USAGE_MAX_IDS];
};

/* The threads that were not there at usage_mark, which may be a sanitizer's. */
struct id_list usage_new_threads(void);
/* The descriptors that were not there at usage_mark. */
struct id_list usage_new_descriptors(void);
void usage_mark(void);

void usage_thread_name(int thread, char name[USAGE_NAME_BYTES]);
/* None of the new threads is running or waiting for a processor. */
bool usage_new_threads_sleep(void);
/* Bit n - 1 stands for signal n. */
uint64_t usage_blocked_signals(int thread);

/* Resident bytes or, under a sanitizer, which holds on to freed memory, allocated bytes. */
size_t usage_memory_bytes(void);

/* Sets a soft limit, and gives the old one. */
rlim_t usage_set_limit(int resource, rlim_t value);

/* Waits until the threads and descriptors are those of usage_mark. */
void expect_nothing_left_open(void);
/* Waits for a whole period in which no new thread wakes or spins. */
void expect_no_wake_ups(uint32_t period_ms);
/* Waits for a whole period in which the process is on a processor for under 2% of the time. */
void expect_no_cpu_use(uint32_t period_ms);

#endif
