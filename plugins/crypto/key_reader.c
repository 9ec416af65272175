#include "crypto/key_reader.h"

#include "sys/clock.h"
#include "util/thread.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE_NS (50 * MILLISECOND)
/* A file that takes this long is not waited for again, but read at intervals. */
#define SLOW_READ_NS (5 * MILLISECOND)
#define INTERVAL_NS (500 * MILLISECOND)
#define HUNG_READ_NS SECOND

struct key_reader {
	const struct cci_ctp_core *core;
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	bool has_thread;
	bool is_abandoned; /* the thread frees it */
	bool has_reading;
	uint64_t hung_ns; /* when the read that is under way counts as hung, or NEVER */
	struct key_reading reading;
	char path[];
};

static uint64_t now_ns(void)
{
	struct timespec now;

	(void)clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

struct key_reader *key_reader_new(const struct cci_ctp_core *core, const char *path)
{
	size_t path_bytes = strlen(path) + 1;
	struct key_reader *reader = calloc(1, sizeof(*reader) + path_bytes);

	if (!reader)
		return NULL;
	pthread_mutex_init(&reader->mutex, NULL);
	pthread_cond_init(&reader->changed, NULL);
	reader->core = core;
	reader->hung_ns = NEVER;
	memcpy(reader->path, path, path_bytes);
	return reader;
}

/* Mutex held. The last of the owner and the thread frees it. */
static void leave(struct key_reader *reader)
{
	bool is_last = reader->is_abandoned && !reader->has_thread;

	pthread_mutex_unlock(&reader->mutex);
	if (!is_last)
		return;
	pthread_cond_destroy(&reader->changed);
	pthread_mutex_destroy(&reader->mutex);
	explicit_bzero(&reader->reading, sizeof(reader->reading));
	free(reader);
}

void key_reader_free(struct key_reader *reader)
{
	if (!reader)
		return;
	pthread_mutex_lock(&reader->mutex);
	reader->is_abandoned = true;
	pthread_cond_broadcast(&reader->changed);
	leave(reader);
}

/* Mutex held. */
static void await(struct key_reader *reader, const bool *flag, uint64_t duration_ns)
{
	const struct timespec deadline = clock_timespec(now_ns() + duration_ns);

	while (!*flag && pthread_cond_clockwait(&reader->changed, &reader->mutex, CLOCK_MONOTONIC,
						&deadline) == 0)
		;
}

/* Mutex held, but dropped for the read. Returns whether that was slow. */
static bool read_file(struct key_reader *reader)
{
	const uint64_t start_ns = now_ns();
	struct key_reading reading;

	reader->hung_ns = start_ns + HUNG_READ_NS;
	pthread_mutex_unlock(&reader->mutex);
	reader->core->hold_stdio();
	reading.error = key_file_read(reader->path, &reading.list, reading.problem);
	(void)reader->core->release_stdio(-1);

	bool was_slow = now_ns() - start_ns >= SLOW_READ_NS;

	pthread_mutex_lock(&reader->mutex);
	reader->hung_ns = NEVER;
	reader->reading = reading;
	reader->has_reading = true;
	pthread_cond_broadcast(&reader->changed);
	explicit_bzero(&reading, sizeof(reading));
	return was_slow;
}

/* It may outlive cci_finalize, which unloads neither this plugin nor the core. */
static void *run(void *argument)
{
	struct key_reader *reader = argument;

	(void)pthread_setname_np(pthread_self(), "cci-keys");
	pthread_mutex_lock(&reader->mutex);
	while (!reader->is_abandoned && read_file(reader))
		await(reader, &reader->is_abandoned, INTERVAL_NS);
	reader->has_thread = false;
	leave(reader);
	return NULL;
}

/* Mutex held. */
static void read_afresh(struct key_reader *reader)
{
	pthread_t thread;

	reader->has_reading = false;
	reader->has_thread = thread_start(&thread, NULL, run, reader) == 0;
	if (reader->has_thread) {
		(void)pthread_detach(thread);
		await(reader, &reader->has_reading, PATIENCE_NS);
	} else {
		/* A stall is better than a removed key that stays valid. */
		(void)read_file(reader);
	}
}

bool key_reader_take(struct key_reader *reader, struct key_reading *reading)
{
	pthread_mutex_lock(&reader->mutex);
	if (!reader->has_thread)
		read_afresh(reader);

	bool is_hung = now_ns() >= reader->hung_ns;
	bool has_news = reader->has_reading || is_hung;

	if (reader->has_reading) {
		*reading = reader->reading;
	} else if (is_hung) {
		reading->error = ETIMEDOUT;
		(void)snprintf(reading->problem, sizeof(reading->problem),
			       "a read of it has taken over a second");
	}
	reader->has_reading = false;
	explicit_bzero(&reader->reading, sizeof(reader->reading));
	pthread_mutex_unlock(&reader->mutex);
	return has_news;
}
