#include "support/daemon.h"

#include "support/expect.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	STDIO_COUNT = 3
};

static int originals[STDIO_COUNT];
static pthread_t printer;
static atomic_bool stopping;
static uint32_t landed_prints;

/* ThreadSanitizer would take the race, which is the point, for a fault. */
static bool print_lands(int fd)
{
	return syscall(SYS_write, fd, "a stray print\n", strlen("a stray print\n")) >= 0 ||
	       errno != EBADF;
}

static void *print_until_stopped(void *unused)
{
	while (!stopping) {
		for (int fd = 0; fd < STDIO_COUNT; fd++)
			landed_prints += print_lands(fd);
		sched_yield();
	}
	return unused;
}

void daemon_close_stdio(void)
{
	for (int fd = 0; fd < STDIO_COUNT; fd++) {
		EXPECT_SYSCALL(originals[fd] = fcntl(fd, F_DUPFD_CLOEXEC, STDIO_COUNT));
		EXPECT_SYSCALL(close(fd));
	}
	ck_assert_int_eq(pthread_create(&printer, NULL, print_until_stopped, NULL), 0);
}

void daemon_expect_closed_stdio(void)
{
	stopping = true;
	ck_assert_int_eq(pthread_join(printer, NULL), 0);
	REQUIRE(!landed_prints, "%u prints reached a descriptor", landed_prints);
	for (int fd = 0; fd < STDIO_COUNT; fd++) {
		WAIT_UNTIL(fcntl(fd, F_GETFD) < 0);
		EXPECT_SYSCALL(dup2(originals[fd], fd));
		EXPECT_SYSCALL(close(originals[fd]));
	}
}
