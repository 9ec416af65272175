/* Waiting for descriptors in a process that may have lowered its descriptor limit. */
#ifndef UTIL_READINESS_H
#define UTIL_READINESS_H

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/select.h>

/* The FD_ macros stop at FD_SETSIZE, and the kernel does not. */
static inline int select_readable(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
				  unsigned long *set, int end)
{
	for (nfds_t i = 0; i < count; i++)
		set[fds[i].fd / NFDBITS] |= 1UL << fds[i].fd % NFDBITS;

	int ready = pselect(end, (fd_set *)(void *)set, NULL, NULL, timeout, NULL);

	for (nfds_t i = 0; i < count && ready >= 0; i++)
		fds[i].revents = set[fds[i].fd / NFDBITS] >> fds[i].fd % NFDBITS & 1 ? POLLIN : 0;
	return ready;
}

static inline int select_on_heap(struct pollfd *fds, nfds_t count, const struct timespec *timeout)
{
	volatile int end = 0;
	volatile int ready = -1;

	for (nfds_t i = 0; i < count; i++)
		end = fds[i].fd < end ? end : fds[i].fd + 1;

	unsigned long *set = calloc((size_t)(end / NFDBITS) + 1, sizeof(*set));

	pthread_cleanup_push(free, set);
	if (set)
		ready = select_readable(fds, count, timeout, set, end);
	pthread_cleanup_pop(1);
	return ready;
}

/*
 * ppoll for POLLIN. That refuses more descriptors than RLIMIT_NOFILE, which a sandbox sets to 0.
 * pselect has no such limit, but needs a bit for every descriptor up to the highest.
 */
static inline int wait_readable(struct pollfd *fds, nfds_t count, const struct timespec *timeout)
{
	int ready = ppoll(fds, count, timeout, NULL);

	return ready < 0 && errno == EINVAL ? select_on_heap(fds, count, timeout) : ready;
}

#endif
