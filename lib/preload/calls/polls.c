/* poll and select. */
#include "preload/calls/real.h"
#include "preload/calls/timeouts.h"
#include "preload/guard.h"
#include "preload/own.h"
#include "preload/polling.h"

enum {
	SET_COUNT = 3
};

/* What each of select's sets asks for, and what makes a descriptor ready in it. */
static const short asked[SET_COUNT] = {POLLIN, POLLOUT, POLLPRI};
static const short counted[SET_COUNT] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};

HOOK int poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
	AT_SCOPE_END(polling_end) struct polling polling;

	if (polling_divert(&polling, fds, count, timeout_of_ms(timeout_ms), NULL))
		return polling.result;
	return REAL(poll)(fds, count,
			  polling.has_waited ? ms_until(polling.deadline_ns) : timeout_ms);
}

HOOK int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
	       const sigset_t *mask)
{
	struct timespec left;

	if (!timeout_is_valid(timeout))
		return as_call(-EINVAL);

	AT_SCOPE_END(polling_end) struct polling polling;

	if (polling_divert(&polling, fds, count, timeout_of(timeout), mask))
		return polling.result;
	return REAL(ppoll)(
		fds, count,
		polling.has_waited ? timespec_until(polling.deadline_ns, &left) : timeout, mask);
}

HOOK int __poll_chk(struct pollfd *fds, nfds_t count, int timeout_ms, size_t room)
{
	if (room / sizeof(*fds) < count)
		__chk_fail();
	return poll(fds, count, timeout_ms);
}

HOOK int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
		     const sigset_t *mask, size_t room)
{
	if (room / sizeof(*fds) < count)
		__chk_fail();
	return ppoll(fds, count, timeout, mask);
}

/* A call of select as one of poll. A set may be longer or shorter than an fd_set. */
struct selection {
	unsigned long *sets[SET_COUNT];
	int end;
	nfds_t count;
	struct pollfd *fds;
	struct pollfd inline_fds[POLLING_INLINE_FDS];
};

static unsigned long bit_of(int fd)
{
	return 1UL << fd % NFDBITS;
}

static unsigned long members(const struct selection *selection, int word)
{
	unsigned long any = 0;

	for (int set = 0; set < SET_COUNT; set++)
		any |= selection->sets[set] ? selection->sets[set][word] : 0;
	return word == selection->end / NFDBITS ? any & (bit_of(selection->end) - 1) : any;
}

static bool list_members(struct selection *selection)
{
	size_t count = 0;

	for (int word = 0; word * NFDBITS < selection->end; word++)
		count += (size_t)__builtin_popcountl(members(selection, word));
	if (count > POLLING_INLINE_FDS)
		selection->fds = malloc(count * sizeof(*selection->fds));
	for (int word = 0; selection->fds && word * NFDBITS < selection->end; word++) {
		for (unsigned long bits = members(selection, word);
		     bits && selection->count < count; bits &= bits - 1) {
			struct pollfd *fd = &selection->fds[selection->count++];

			*fd = (struct pollfd){.fd = word * NFDBITS + __builtin_ctzl(bits)};
			for (int set = 0; set < SET_COUNT; set++)
				if (selection->sets[set] &&
				    selection->sets[set][word] & bit_of(fd->fd))
					fd->events = (short)(fd->events | asked[set]);
		}
	}
	return selection->fds != NULL;
}

static void free_selection(const struct selection *selection)
{
	if (selection->fds != selection->inline_fds)
		free(selection->fds);
}

static bool is_ready(const struct pollfd *fd, int set)
{
	return fd->events & asked[set] && fd->revents & counted[set];
}

/* poll also reports a hang-up that select would not. Such a descriptor is left out from then on. */
static int count_ready(const struct selection *selection)
{
	int count = 0;

	for (struct pollfd *fd = selection->fds; fd < selection->fds + selection->count; fd++) {
		int earlier = count;

		if (fd->revents & POLLNVAL)
			return as_call(-EBADF);
		for (int set = 0; set < SET_COUNT; set++)
			count += is_ready(fd, set);
		if (fd->revents && count == earlier)
			fd->fd = ~fd->fd;
	}
	return count;
}

static void write_sets(const struct selection *selection)
{
	for (const struct pollfd *fd = selection->fds; fd < selection->fds + selection->count;
	     fd++) {
		int number = fd->fd < 0 ? ~fd->fd : fd->fd;

		for (int set = 0; set < SET_COUNT; set++)
			if (selection->sets[set] && !is_ready(fd, set))
				selection->sets[set][number / NFDBITS] &= ~bit_of(number);
	}
}

static int finish_selection(const struct selection *selection, int polled, uint64_t deadline_ns,
			    const sigset_t *mask)
{
	struct timespec left;
	int count = polled > 0 ? count_ready(selection) : polled;

	while (polled > 0 && !count) {
		polled = ppoll(selection->fds, selection->count, timespec_until(deadline_ns, &left),
			       mask);
		count = polled > 0 ? count_ready(selection) : polled;
	}
	if (count >= 0)
		write_sets(selection);
	return count;
}

/* The timeout that is left goes to the kernel as a timeval if there is one, and stays there. */
static int select_any(int end, fd_set *const sets[SET_COUNT], const struct timespec *timeout,
		      const sigset_t *mask, struct timeval *updated)
{
	AT_SCOPE_END(free_selection) struct selection selection;
	struct timespec left = {0};

	end = end > FD_SETSIZE ? own_trim_select(end) : end;
	selection.end = end;
	selection.count = 0;
	selection.fds = selection.inline_fds;
	for (int set = 0; set < SET_COUNT; set++)
		selection.sets[set] = (unsigned long *)(void *)sets[set];
	if (!list_members(&selection))
		return as_call(-ENOMEM);

	AT_SCOPE_END(polling_end) struct polling polling;
	bool is_done =
		polling_divert(&polling, selection.fds, selection.count, timeout_of(timeout), mask);
	int result =
		is_done ? finish_selection(&selection, polling.result, polling.deadline_ns, mask)
			: 0;

	if (polling.has_waited)
		timeout = timespec_until(polling.deadline_ns, &left);
	if (polling.has_waited && updated)
		TIMESPEC_TO_TIMEVAL(updated, &left);
	if (is_done)
		return result;
	return updated ? REAL(select)(end, sets[0], sets[1], sets[2], updated)
		       : REAL(pselect)(end, sets[0], sets[1], sets[2], timeout, mask);
}

HOOK int select(int end, fd_set *restrict readable, fd_set *restrict writable,
		fd_set *restrict exceptional, struct timeval *restrict timeout)
{
	if (!table_end() || this_thread.is_inside ||
	    (timeout && (timeout->tv_sec < 0 || timeout->tv_usec < 0)))
		return REAL(select)(end, readable, writable, exceptional, timeout);

	const struct timespec limit =
		timespec_of(timeout ? duration_of((uint64_t)timeout->tv_sec,
						  (uint64_t)timeout->tv_usec * MICROSECOND)
				    : 0);

	return select_any(end, (fd_set *[]){readable, writable, exceptional},
			  timeout ? &limit : NULL, NULL, timeout);
}

HOOK int pselect(int end, fd_set *restrict readable, fd_set *restrict writable,
		 fd_set *restrict exceptional, const struct timespec *restrict timeout,
		 const sigset_t *restrict mask)
{
	if (!table_end() || this_thread.is_inside || !timeout_is_valid(timeout))
		return REAL(pselect)(end, readable, writable, exceptional, timeout, mask);
	return select_any(end, (fd_set *[]){readable, writable, exceptional}, timeout, mask, NULL);
}
