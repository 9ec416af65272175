/* The calls that make, copy and close descriptors. */
#include "preload/calls/real.h"
#include "preload/descriptors.h"
#include "preload/guard.h"
#include "preload/pin.h"

#include <sys/resource.h>

static bool is_tcp(int domain, int type, int protocol)
{
	return (domain == AF_INET || domain == AF_INET6) &&
	       (type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) == SOCK_STREAM &&
	       (!protocol || protocol == IPPROTO_TCP);
}

HOOK int socket(int domain, int type, int protocol)
{
	int fd = REAL(socket)(domain, type, protocol);

	if (fd < 0 && descriptors_make_room())
		fd = REAL(socket)(domain, type, protocol);
	return descriptor_created(fd,
				  is_tcp(domain, type, protocol) ? CREATED_SOCKET : CREATED_OTHER);
}

HOOK int accept(int listener, __SOCKADDR_ARG peer, socklen_t *restrict length)
{
	int fd = REAL(accept)(listener, peer, length);

	if (fd < 0 && descriptors_make_room())
		fd = REAL(accept)(listener, peer, length);
	return descriptor_created(fd, CREATED_BY_ACCEPT);
}

HOOK int accept4(int listener, __SOCKADDR_ARG peer, socklen_t *restrict length, int flags)
{
	int fd = REAL(accept4)(listener, peer, length, flags);

	if (fd < 0 && descriptors_make_room())
		fd = REAL(accept4)(listener, peer, length, flags);
	return descriptor_created(fd, CREATED_BY_ACCEPT);
}

/* The library makes these three as well. */

HOOK int eventfd(unsigned count, int flags)
{
	return descriptor_created(REAL(eventfd)(count, flags), CREATED_OTHER);
}

HOOK int timerfd_create(clockid_t clock, int flags)
{
	return descriptor_created(REAL(timerfd_create)(clock, flags), CREATED_OTHER);
}

HOOK int memfd_create(const char *name, unsigned flags)
{
	return descriptor_created(REAL(memfd_create)(name, flags), CREATED_OTHER);
}

HOOK int dup(int fd)
{
	return descriptor_copied(fd, REAL(dup)(fd));
}

HOOK int dup2(int fd, int copy)
{
	return fd == copy ? REAL(dup2)(fd, copy) : descriptor_copy_onto(fd, copy, 0);
}

HOOK int dup3(int fd, int copy, int flags)
{
	return descriptor_copy_onto(fd, copy, flags);
}

HOOK int close(int fd)
{
	return descriptor_prepare_close(fd) ? REAL(close)(fd) : as_call(-EBADF);
}

static int close_at_once(unsigned first, unsigned last)
{
	return REAL(close_range)(first, last, 0);
}

/* For a kernel that has no close_range. */
static int close_anyhow(unsigned first, unsigned last)
{
	struct rlimit limit = {0};

	if (close_at_once(first, last) == 0 || getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return 0;
	for (unsigned fd = first; fd <= last && fd < limit.rlim_cur; fd++)
		(void)REAL(close)((int)fd);
	return 0;
}

HOOK int close_range(unsigned first, unsigned last, int flags)
{
	if (this_thread.is_inside || first > last || (unsigned)flags & ~CLOSE_RANGE_UNSHARE)
		return REAL(close_range)(first, last, flags);
	/* An empty range shows whether the kernel has the call. */
	if (REAL(close_range)(~0U, ~0U, 0) < 0 || (flags && unshare(CLONE_FILES) < 0))
		return -1;
	return as_call(descriptors_close_range(first, last, close_at_once));
}

HOOK void closefrom(int first)
{
	if (this_thread.is_inside)
		(void)close_anyhow(first < 0 ? 0 : (unsigned)first, ~0U);
	else
		(void)descriptors_close_range(first < 0 ? 0 : (unsigned)first, ~0U, close_anyhow);
}
