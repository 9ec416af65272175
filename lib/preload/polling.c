#include "preload/polling.h"

#include "preload/clock.h"
#include "preload/gate.h"
#include "preload/guard.h"
#include "preload/interest.h"
#include "preload/pin.h"

#include <pthread.h>
#include <stdlib.h>

enum {
	/* In place of a result: a socket has become plain, or has been closed. */
	START_AGAIN = -1000
};

static void leave_gates(struct polling *polling)
{
	while (polling->gated) {
		const struct polled *polled = &polling->polled[--polling->gated];

		if (polled->socket && !polled->is_managed)
			gate_leave(polled->socket, INWARD, 0);
	}
}

/* Returns whether any socket is managed. */
static bool enter_gates(struct polling *polling)
{
	bool any_is_managed = false;

	for (; polling->gated < polling->count; polling->gated++) {
		struct polled *polled = &polling->polled[polling->gated];
		int fd = polling->fds[polling->gated].fd;

		if (poller_at(fd))
			pin_descriptor(fd, PIN_HAND_OVER);
		polled->socket = gate_enter(fd, INWARD, &polled->is_managed);
		any_is_managed |= polled->is_managed;
	}
	return any_is_managed;
}

static struct wait plan_wait(const struct polling *polling)
{
	struct wait wait = {0, polling->deadline_ns, polling->for_kernel, 0, polling->mask};

	for (nfds_t i = 0; i < polling->count; i++) {
		if (polling->polled[i].is_managed)
			wait.subjects |= subject_bit(polling->polled[i].socket);
		else if (polling->fds[i].fd >= 0)
			wait.fds[wait.fd_count++] = polling->fds[i];
	}
	return wait;
}

static int gather(const struct polling *polling, const struct wait *wait)
{
	const struct pollfd *kernels = wait->fds;
	int count = 0;

	while (wait->fd_count && poll(wait->fds, wait->fd_count, 0) < 0)
		if (errno != EINTR)
			return -errno;
	for (nfds_t i = 0; i < polling->count; i++) {
		struct pollfd *fd = &polling->fds[i];
		struct socket *socket = polling->polled[i].socket;
		uint32_t wanted = (uint16_t)fd->events | POLLERR | POLLHUP;

		if (!polling->polled[i].is_managed)
			fd->revents = (short)(fd->fd < 0 ? 0 : kernels++->revents);
		else if (socket && socket_at(fd->fd) == socket && socket->is_managed)
			fd->revents = (short)(stream_events(socket, wanted) & wanted);
		else
			return START_AGAIN;
		count += fd->revents != 0;
	}
	return count;
}

static int run_managed(const struct polling *polling)
{
	const struct wait wait = plan_wait(polling);

	GUARD_SCOPE;

	sleepers_poll();
	for (;;) {
		int count = gather(polling, &wait);

		if (count == START_AGAIN && guard_is_interrupted(wait.mask))
			return -EINTR;
		if (count)
			return count;

		enum wake wake = sleepers_check(&wait);

		if (wake != WAKE_NEWS)
			return wake == WAKE_TIMEOUT ? 0 : -EINTR;
	}
}

static bool make_room(struct polling *polling)
{
	if (polling->count <= POLLING_INLINE_FDS)
		return true;

	struct polled *block = malloc(polling->count * sizeof(*block) +
				      (polling->count + WAIT_SPARE_FDS) * sizeof(struct pollfd));

	if (!block)
		return false;
	polling->polled = block;
	polling->for_kernel = (struct pollfd *)(block + polling->count);
	return true;
}

bool polling_divert(struct polling *polling, struct pollfd *fds, nfds_t count, uint64_t timeout_ns,
		    const sigset_t *mask)
{
	polling->fds = fds;
	polling->count = count;
	polling->mask = mask;
	polling->has_waited = false;
	polling->gated = 0;
	polling->polled = polling->inline_polled;
	polling->for_kernel = polling->inline_for_kernel;
	if (this_thread.is_inside || !table_end() || !fds || count > TABLE_SIZE)
		return false;
	polling->result = make_room(polling) ? START_AGAIN : -ENOMEM;
	while (polling->result == START_AGAIN) {
		leave_gates(polling);
		if (!enter_gates(polling))
			return false;
		if (!polling->has_waited)
			polling->deadline_ns = deadline_after(timeout_ns);
		polling->has_waited = true;
		pthread_testcancel();
		polling->result = run_managed(polling);
	}
	if (polling->result < 0) {
		errno = -polling->result;
		polling->result = -1;
	}
	return true;
}

void polling_end(struct polling *polling)
{
	leave_gates(polling);
	if (polling->polled != polling->inline_polled)
		free(polling->polled);
}
