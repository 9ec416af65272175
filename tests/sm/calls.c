#include "calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum {
	POPULATE_WRITE = 23
};

struct calls calls;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
ssize_t send(int fd, const void *bytes, size_t length, int flags)
{
	calls.bells += length == 1;
	if (length == 1 && calls.bell_error) {
		errno = calls.bell_error;
		return -1;
	}
	return sendto(fd, bytes, length, flags, NULL, 0);
}

int epoll_wait(int fd, struct epoll_event *events, int capacity, int timeout_ms)
{
	calls.looks += timeout_ms == 0;
	return epoll_pwait(fd, events, capacity, timeout_ms, NULL);
}

ssize_t process_vm_readv(pid_t pid, const struct iovec *ours, unsigned long our_count,
			 const struct iovec *theirs, unsigned long their_count, unsigned long flags)
{
	size_t length = ours[our_count - 1].iov_len;
	void (*before)(void) = length ? atomic_exchange(&calls.before_read, NULL) : NULL;

	calls.reads++;
	if (before)
		before();
	if (calls.read_error) {
		errno = calls.read_error;
		return -1;
	}

	ssize_t count = REAL(process_vm_readv)(calls.read_instead ? calls.read_instead : pid, ours,
					       our_count, theirs, their_count, flags);

	calls.bytes_read += count > 0 ? length : 0;
	return count;
}

/* A sanitizer may call it before it is ready for instrumented code. */
__attribute__((no_sanitize("thread"))) int madvise(void *start, size_t length, int advice)
{
	if (advice == POPULATE_WRITE && calls.lacks_pages) {
		errno = EFAULT;
		return -1;
	}
	return (int)syscall(SYS_madvise, start, length, advice);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
