/* The C library's functions that the shim replaces, or those of the next object that does. */
#ifndef PRELOAD_CALLS_REAL_H
#define PRELOAD_CALLS_REAL_H

#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <unistd.h>

#define HOOK __attribute__((visibility("default")))

/* For what AddressSanitizer calls before it has its shadow memory. */
#define UNCHECKED __attribute__((no_sanitize_address))

/* glibc declares these only for fortified or old programs, or not at all. */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
		      void *object);
_Noreturn void __chk_fail(void);
int __dprintf_chk(int fd, int level, const char *format, ...);
int __vdprintf_chk(int fd, int level, const char *format, va_list arguments);
int __poll_chk(struct pollfd *fds, nfds_t count, int timeout_ms, size_t room);
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
		const sigset_t *mask, size_t room);
ssize_t __read_chk(int fd, void *buffer, size_t length, size_t room);
ssize_t __recv_chk(int fd, void *buffer, size_t length, size_t room, int flags);
ssize_t __recvfrom_chk(int fd, void *restrict buffer, size_t length, size_t room, int flags,
		       __SOCKADDR_ARG from, socklen_t *restrict from_length);
sighandler_t bsd_signal(int number, sighandler_t handler);
/* glibc has had these since 2.39. */
__typeof__(posix_spawn) pidfd_spawn, pidfd_spawnp;

/* clang-format off */
#define FOR_EACH_REAL(X) \
	X(_Fork) X(__register_atfork) X(__sysv_signal) X(__vdprintf_chk) X(_exit) X(accept) \
	X(accept4) X(aio_read) X(aio_read64) X(aio_write) X(aio_write64) X(clone) X(close) \
	X(close_range) X(connect) X(daemon) X(dup) X(dup2) X(dup3) X(epoll_create) \
	X(epoll_create1) X(epoll_ctl) X(epoll_pwait) X(epoll_pwait2) X(epoll_wait) X(eventfd) \
	X(execve) X(execveat) X(execvpe) X(fclose) X(fcntl) X(fcntl64) X(fdopen) X(fexecve) \
	X(getsockopt) X(ioctl) X(lio_listio) X(lio_listio64) X(memfd_create) X(poll) X(popen) \
	X(posix_spawn) X(posix_spawn_file_actions_adddup2) X(posix_spawnp) X(ppoll) X(prctl) \
	X(preadv2) X(preadv64v2) X(prlimit) X(prlimit64) X(pselect) X(pthread_create) \
	X(pthread_exit) X(pwritev2) X(pwritev64v2) X(read) X(readv) X(recv) X(recvfrom) \
	X(recvmmsg) X(recvmsg) X(select) X(send) X(sendfile64) X(sendmmsg) X(sendmsg) X(sendto) \
	X(setns) X(setrlimit) X(setrlimit64) X(setsockopt) X(shutdown) X(sigaction) X(signal) \
	X(sigset) X(socket) X(splice) X(syscall) X(system) X(timerfd_create) X(unshare) \
	X(vdprintf) X(vfork) X(write) X(writev)
/* clang-format on */

struct real {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define DECLARE(name) __typeof__(name) *name;
	FOR_EACH_REAL(DECLARE)
#undef DECLARE
};

extern struct real real;

void real_resolve(void);
/* For a function that may be missing. That allocates, which a hook may not do in general. */
void real_find(const char *name, void *function);

/* Another object's constructor can call a hook before ours has run. */
#define REAL(name) ((real.name ? (void)0 : real_resolve()), real.name)

/* Turns 0 or more, or a negative errno, into what a call gives. */
static inline int as_call(int result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

#endif
