/* The epoll calls. */
#include "preload/calls/real.h"
#include "preload/calls/timeouts.h"
#include "preload/descriptors.h"
#include "preload/guard.h"
#include "preload/interest.h"
#include "preload/pin.h"
#include "preload/sleep.h"
#include "preload/watch.h"

struct call {
	int fd;
	struct epoll_event *events;
	int capacity;
	uint64_t deadline_ns;
	const sigset_t *mask;
	bool is_precise; /* its timeout is finer than milliseconds */
};

HOOK int epoll_create(int size)
{
	return descriptor_created(REAL(epoll_create)(size), CREATED_POLLER);
}

HOOK int epoll_create1(int flags)
{
	return descriptor_created(REAL(epoll_create1)(flags), CREATED_POLLER);
}

static int control(int epoll_fd, int operation, int fd, struct epoll_event *event)
{
	GUARD_SCOPE;

	return poller_control(epoll_fd, operation, fd, event);
}

HOOK int epoll_ctl(int epoll_fd, int operation, int fd, struct epoll_event *event)
{
	if (!this_thread.is_inside && socket_at(fd))
		return as_call(control(epoll_fd, operation, fd, event));
	if (poller_at(fd) && operation == EPOLL_CTL_ADD)
		pin_descriptor(fd, PIN_HAND_OVER);
	return REAL(epoll_ctl)(epoll_fd, operation, fd, event);
}

static int ask_kernel(const struct poller *poller, struct epoll_event *events, int capacity)
{
	int count = capacity ? REAL(epoll_wait)(poller->entry.fd, events, capacity, 0) : 0;

	return count > 0 ? poller_sift(poller, events, count) : 0;
}

/* The two take turns to go first, in case there is not room for all. */
static int gather(struct poller *poller, const struct call *call)
{
	int count =
		poller->kernel_goes_first ? ask_kernel(poller, call->events, call->capacity) : 0;

	count += poller_collect(poller, call->events + count, call->capacity - count);
	if (!poller->kernel_goes_first)
		count += ask_kernel(poller, call->events + count, call->capacity - count);
	poller->kernel_goes_first ^= count == call->capacity;
	return count;
}

static void end_call(struct poller *const *poller)
{
	(*poller)->callers--;
}

/* Gives 0 also when it holds no interest any more. */
static int wait_managed(struct poller *subject, const struct call *call)
{
	GUARD_SCOPE;
	AT_SCOPE_END(end_call) struct poller *const poller = subject;
	struct pollfd fds[1 + WAIT_SPARE_FDS];
	const struct wait wait = {subject_bit(poller), call->deadline_ns, fds, 1, call->mask};

	poller->callers++;
	sleepers_poll();
	if (streams_are_mixed())
		watch_look();
	while (poller->held_count) {
		int count = gather(poller, call);

		if (count)
			return count;
		fds[0] = (struct pollfd){poller->entry.fd, POLLIN, 0};

		enum wake wake = sleepers_check(&wait);

		if (wake != WAKE_NEWS)
			return wake == WAKE_TIMEOUT ? 0 : -EINTR;
	}
	return guard_is_interrupted(call->mask) ? -EINTR : 0;
}

static void end_plain_wait(struct poller *const *poller)
{
	this_thread.plain_wait = NULL;
	poller_count_wait(*poller, false);
}

/* Gives 0 also when it has come to hold an interest. */
static int wait_plainly(struct poller *subject, const struct call *call)
{
	AT_SCOPE_END(end_plain_wait) struct poller *const poller = subject;
	struct timespec left;
	int count = 0;

	poller->plain_waits++;
	this_thread.plain_wait = poller;
	if (poller->held_count)
		return 0;
	if (call->is_precise)
		count = REAL(epoll_pwait2)(call->fd, call->events, call->capacity,
					   timespec_until(call->deadline_ns, &left), call->mask);
	else if (call->mask)
		count = REAL(epoll_pwait)(call->fd, call->events, call->capacity,
					  ms_until(call->deadline_ns), call->mask);
	else
		count = REAL(epoll_wait)(call->fd, call->events, call->capacity,
					 ms_until(call->deadline_ns));
	return count < 0 ? -errno : poller_sift(poller, call->events, count);
}

static int wait_on(struct poller *poller, const struct call *call)
{
	if (poller->is_inherited) {
		GUARD_SCOPE;

		poller_claim(poller);
	}
	for (;;) {
		bool is_managed = poller->held_count > 0;

		if (is_managed)
			pthread_testcancel();

		int count = is_managed ? wait_managed(poller, call) : wait_plainly(poller, call);

		/* If the interests changed hands meanwhile, not all have been looked at. */
		if (count ||
		    (!time_until(call->deadline_ns) && is_managed == (poller->held_count > 0)))
			return as_call(count);
	}
}

static struct poller *poller_to_wait_on(int fd, struct epoll_event *events, int capacity)
{
	return this_thread.is_inside || !events || capacity <= 0 ? NULL : poller_at(fd);
}

HOOK int epoll_wait(int fd, struct epoll_event *events, int capacity, int timeout_ms)
{
	struct poller *poller = poller_to_wait_on(fd, events, capacity);

	if (!poller)
		return REAL(epoll_wait)(fd, events, capacity, timeout_ms);
	return wait_on(poller,
		       &(struct call){fd, events, capacity,
				      deadline_after(timeout_of_ms(timeout_ms)), NULL, false});
}

HOOK int epoll_pwait(int fd, struct epoll_event *events, int capacity, int timeout_ms,
		     const sigset_t *mask)
{
	struct poller *poller = poller_to_wait_on(fd, events, capacity);

	if (!poller)
		return REAL(epoll_pwait)(fd, events, capacity, timeout_ms, mask);
	return wait_on(poller,
		       &(struct call){fd, events, capacity,
				      deadline_after(timeout_of_ms(timeout_ms)), mask, false});
}

HOOK int epoll_pwait2(int fd, struct epoll_event *events, int capacity,
		      const struct timespec *timeout, const sigset_t *mask)
{
	struct poller *poller = poller_to_wait_on(fd, events, capacity);

	if (!poller || !timeout_is_valid(timeout))
		return REAL(epoll_pwait2)(fd, events, capacity, timeout, mask);
	return wait_on(poller, &(struct call){fd, events, capacity,
					      deadline_after(timeout_of(timeout)), mask, true});
}
