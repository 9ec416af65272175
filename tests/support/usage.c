#include "support/usage.h"

#include "support/expect.h"

#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static struct id_list marked_threads;
static struct id_list marked_descriptors;

static bool contains(const struct id_list *list, int id)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->ids[i] == id)
			return true;
	return false;
}

static struct id_list list_except(const char *path, const struct id_list *known)
{
	struct id_list list = {0};
	DIR *directory = opendir(path);

	REQUIRE(directory, "%s: %s", path, strerror(errno));
	int own_descriptor = strcmp(path, "/proc/self/fd") == 0 ? dirfd(directory) : -1;

	for (struct dirent *entry; (entry = readdir(directory));) {
		int id = (int)strtol(entry->d_name, NULL, 10);

		if (entry->d_name[0] == '.' || id == own_descriptor || contains(known, id))
			continue;
		REQUIRE(list.count < USAGE_MAX_IDS, "too many entries in %s", path);
		list.ids[list.count++] = id;
	}
	closedir(directory);
	return list;
}

struct id_list usage_new_threads(void)
{
	return list_except("/proc/self/task", &marked_threads);
}

struct id_list usage_new_descriptors(void)
{
	return list_except("/proc/self/fd", &marked_descriptors);
}

static void *do_nothing(void *argument)
{
	return argument;
}

void usage_mark(void)
{
	pthread_t thread;

	/* ThreadSanitizer starts a thread of its own along with the program's first. */
	REQUIRE(pthread_create(&thread, NULL, do_nothing, NULL) == 0, "cannot start a thread");
	pthread_join(thread, NULL);

	marked_threads.count = 0;
	marked_descriptors.count = 0;
	marked_threads = usage_new_threads();
	marked_descriptors = usage_new_descriptors();
}

static void read_status(int thread, const char *key, char value[USAGE_NAME_BYTES])
{
	char path[64];
	char line[256];
	bool found = false;

	snprintf(path, sizeof(path), "/proc/self/task/%d/status", thread);
	FILE *file = fopen(path, "re");

	REQUIRE(file, "%s: %s", path, strerror(errno));
	while (!found && fgets(line, sizeof(line), file))
		found = strncmp(line, key, strlen(key)) == 0 &&
			sscanf(line + strlen(key), ": %63[^\n]", value) == 1;
	fclose(file);
	REQUIRE(found, "%s has no %s", path, key);
}

static uint64_t read_status_number(int thread, const char *key, int base)
{
	char value[USAGE_NAME_BYTES];

	read_status(thread, key, value);
	return strtoull(value, NULL, base);
}

void usage_thread_name(int thread, char name[USAGE_NAME_BYTES])
{
	read_status(thread, "Name", name);
}

bool usage_new_threads_sleep(void)
{
	struct id_list threads = usage_new_threads();
	char state[USAGE_NAME_BYTES] = "S";

	for (size_t i = 0; i < threads.count && state[0] == 'S'; i++)
		read_status(threads.ids[i], "State", state);
	return state[0] == 'S';
}

uint64_t usage_blocked_signals(int thread)
{
	return read_status_number(thread, "SigBlk", 16);
}

size_t usage_memory_bytes(void)
{
	if (__sanitizer_get_current_allocated_bytes)
		return __sanitizer_get_current_allocated_bytes();
	/* What is free in each thread's arena depends on which of them happened to do the work. */
	malloc_trim(0);
	return KIB(read_status_number(getpid(), "VmRSS", 10));
}

void expect_nothing_left_open(void)
{
	/* A thread stays listed for a moment after it is joined. */
	WAIT_UNTIL(usage_new_threads().count == 0);
	ck_assert_uint_eq(usage_new_descriptors().count, 0);
}

static uint64_t context_switches(void)
{
	struct id_list threads = usage_new_threads();
	uint64_t switches = 0;

	for (size_t i = 0; i < threads.count; i++)
		switches += read_status_number(threads.ids[i], "voluntary_ctxt_switches", 10) +
			    read_status_number(threads.ids[i], "nonvoluntary_ctxt_switches", 10);
	return switches;
}

static bool sleeps_cheaply(uint32_t period_ms)
{
	clock_t before = clock();

	sleep_ms(period_ms);
	return (clock() - before) * 1000 / CLOCKS_PER_SEC < period_ms / 50;
}

static bool sleeps_soundly(uint32_t period_ms)
{
	uint64_t before = context_switches();

	return sleeps_cheaply(period_ms) && context_switches() == before;
}

void expect_no_wake_ups(uint32_t period_ms)
{
	WAIT_UNTIL(sleeps_soundly(period_ms));
}

void expect_no_cpu_use(uint32_t period_ms)
{
	WAIT_UNTIL(sleeps_cheaply(period_ms));
}

rlim_t usage_set_limit(int resource, rlim_t value)
{
	struct rlimit limit;

	EXPECT_SYSCALL(getrlimit(resource, &limit));
	EXPECT_SYSCALL(setrlimit(resource, &(struct rlimit){value, limit.rlim_max}));
	return limit.rlim_cur;
}
