#include "util/stdio_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

enum {
	STDIO_COUNT = STDERR_FILENO + 1
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t holds;
static bool is_filled[STDIO_COUNT];

/* A signal handler may call exit, which comes here again as it drains the endpoints. */
static _Thread_local struct {
	sigset_t signals;
	int cancel_state;
} before;

static void enter(void)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before.signals);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before.cancel_state);
	pthread_mutex_lock(&lock);
}

static void leave(void)
{
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(before.cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &before.signals, NULL);
}

bool stdio_is_open(int fd)
{
	int flags = fcntl(fd, F_GETFL);

	return flags >= 0 && !(flags & O_PATH);
}

static void fill_lowest(void)
{
	int fd = open("/", O_PATH | O_CLOEXEC);

	if (fd >= STDIO_COUNT)
		(void)close(fd);
	else if (fd >= 0)
		is_filled[fd] = true;
}

/* The program may have put a stream of its own in a placeholder's place. */
static void close_placeholders(void)
{
	for (int fd = 0; fd < STDIO_COUNT; fd++) {
		if (is_filled[fd] && !stdio_is_open(fd))
			(void)close(fd);
		is_filled[fd] = false;
	}
}

void stdio_hold(void)
{
	int error = errno;

	enter();
	holds++;
	for (int fd = 0; fd < STDIO_COUNT; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			fill_lowest();
	leave();
	errno = error;
}

int stdio_release(int fd)
{
	int error = errno;
	int kept = fd;

	enter();
	if (fd >= 0 && fd < STDIO_COUNT) {
		kept = fcntl(fd, F_DUPFD_CLOEXEC, STDIO_COUNT);
		error = kept < 0 ? EMFILE : error;
		(void)close(fd);
	}
	if (--holds == 0)
		close_placeholders();
	leave();
	errno = error;
	return kept;
}

void stdio_before_fork(void)
{
	enter();
}

void stdio_after_fork_in_parent(void)
{
	leave();
}

/* The threads that had holds are not in the child. */
void stdio_after_fork_in_child(void)
{
	holds = 0;
	close_placeholders();
	leave();
}
