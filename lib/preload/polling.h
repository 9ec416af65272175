/* One call of poll or select. Guard not held. */
#ifndef PRELOAD_POLLING_H
#define PRELOAD_POLLING_H

#include "preload/sleep.h"
#include "preload/socket.h"

enum {
	POLLING_INLINE_FDS = 64
};

struct polled {
	struct socket *socket; /* or NULL */
	bool is_managed;       /* or else the call is within its gate */
};

struct polling {
	struct pollfd *fds;
	nfds_t count;
	uint64_t deadline_ns;
	const sigset_t *mask;
	int result;
	bool has_waited; /* so that the call's own timeout is out of date */

	nfds_t gated; /* how many of these are in use */
	struct polled *polled;
	struct pollfd *for_kernel;
	struct polled inline_polled[POLLING_INLINE_FDS];
	struct pollfd inline_for_kernel[POLLING_INLINE_FDS + WAIT_SPARE_FDS];
};

/*
 * Either does the whole call, and sets its result and errno, or gives false, and the caller then
 * asks the kernel. Both are followed by polling_end.
 */
bool polling_divert(struct polling *polling, struct pollfd *fds, nfds_t count, uint64_t timeout_ns,
		    const sigset_t *mask);
void polling_end(struct polling *polling);

#endif
