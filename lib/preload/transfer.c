#include "preload/transfer.h"

#include "preload/clock.h"
#include "preload/gate.h"
#include "preload/guard.h"
#include "preload/pin.h"
#include "preload/sleep.h"

#include <limits.h>
#include <pthread.h>

/* The kernel's own, which no program sees. */
enum {
	ERROR_RESTART = 512,
	MAX_BYTES = 0x7ffff000
};

static int start_span(const struct transfer *transfer, struct span *span)
{
	size_t total = 0;

	if (transfer->part_count > IOV_MAX)
		return -EINVAL;
	if (transfer->part_count && !transfer->parts)
		return -EFAULT;
	for (size_t i = 0; i < transfer->part_count; i++) {
		const struct iovec *part = &transfer->parts[i];

		if (part->iov_len > SSIZE_MAX)
			return -EINVAL;
		if (part->iov_len && !part->iov_base &&
		    !(transfer->direction == INWARD && transfer->flags & MSG_TRUNC))
			return -EFAULT;
		total = min_u64(total + part->iov_len, MAX_BYTES);
	}
	*span = (struct span){.part = transfer->parts, .left = total};
	span_advance(span, 0);
	return 0;
}

static bool is_peek(const struct transfer *transfer)
{
	return transfer->direction == INWARD && transfer->flags & MSG_PEEK;
}

static bool wants_all(const struct transfer *transfer)
{
	return transfer->direction == OUTWARD || transfer->flags & MSG_WAITALL;
}

/* Goes on while there is progress. Gives -EAGAIN if the call should wait, whatever it has done. */
static ssize_t attempt(struct socket *socket, const struct transfer *transfer, struct span *span)
{
	ssize_t count = 0;

	if (is_peek(transfer)) {
		bool has_ended = wants_all(transfer) &&
				 stream_events(socket, POLLRDHUP) & (POLLRDHUP | POLLERR | POLLHUP);

		(void)start_span(transfer, span);
		count = stream_read(socket, span, transfer->flags);
		return count > 0 && span->left && wants_all(transfer) && !has_ended ? -EAGAIN
										    : count;
	}
	do {
		count = (transfer->direction == INWARD ? stream_read : stream_write)(
			socket, span, transfer->flags);
	} while (count > 0 && span->left && wants_all(transfer) && socket->is_managed);
	return count > 0 && span->left && wants_all(transfer) ? -EAGAIN : count;
}

static ssize_t interruption(const struct socket *socket, const struct transfer *transfer,
			    const struct span *span)
{
	bool has_timeout = socket->stream.timeout_ns[transfer->direction] != NEVER;

	return this_thread.interrupts || has_timeout || span->done ? -EINTR : -ERROR_RESTART;
}

/* Gives -ERROR_RESTART also if the socket has become plain, with or without progress. */
static ssize_t persist(struct socket *socket, const struct transfer *transfer, struct span *span)
{
	const struct stream *stream = &socket->stream;
	const bool blocks = !stream->is_nonblocking && !(transfer->flags & MSG_DONTWAIT);
	/* In memory, a poll first also keeps the library from holding the send back. */
	bool has_polled =
		is_peek(transfer) ||
		(transfer->direction == OUTWARD ? stream->path == PATH_SM : !stream->unread.bytes);
	struct pollfd spare[WAIT_SPARE_FDS];
	struct wait wait = {.subjects = subject_bit(socket), .fds = spare};

	if (has_polled)
		sleepers_poll();
	while (socket->is_managed) {
		ssize_t count = attempt(socket, transfer, span);

		if (count != -EAGAIN)
			return count;
		if (!has_polled) {
			has_polled = true;
			sleepers_poll();
			continue;
		}
		if (!socket->is_managed)
			break;
		if (!blocks)
			return -EAGAIN;
		if (!wait.deadline_ns)
			wait.deadline_ns = deadline_after(stream->timeout_ns[transfer->direction]);

		enum wake wake = guard_is_interrupted(NULL) ? WAKE_SIGNAL : sleepers_wait(&wait);

		if (wake != WAKE_NEWS)
			return wake == WAKE_TIMEOUT ? -EAGAIN
						    : interruption(socket, transfer, span);
	}
	return blocks && guard_is_interrupted(NULL) ? interruption(socket, transfer, span)
						    : -ERROR_RESTART;
}

static void end_call(struct socket *const *called)
{
	struct socket *socket = *called;

	if (!--socket->callers && !socket->entry.descriptors)
		stream_review(socket);
}

static ssize_t run_managed(const struct transfer *transfer, struct span *span)
{
	GUARD_SCOPE;
	struct socket *found = socket_at(transfer->fd);

	if (!found || !found->is_managed)
		return -ERROR_RESTART;

	AT_SCOPE_END(end_call) struct socket *const socket = found;

	socket->callers++;

	ssize_t result = persist(socket, transfer, span);

	/* The next read might pass the shim by, and get the same bytes again. */
	if (socket->stream.to_skip && transfer->direction == INWARD)
		pin_await(socket, stream_awaits_skip);
	if (streams_are_ending() && transfer->direction == OUTWARD)
		pin_flush();
	return result;
}

/* The socket became plain in the middle of the call. */
static void finish_plainly(const struct transfer *transfer, struct span *span)
{
	const int error = errno;
	struct view view;

	for (bool is_whole = true; is_whole && span->left;) {
		span_view(span, span->left, &view);

		struct msghdr message = {.msg_iov = view.parts + 1, .msg_iovlen = view.count};
		struct pollfd question = {transfer->fd, POLLIN, 0};
		ssize_t count = 0;

		/* An error is for the next call to find. */
		if (poll(&question, 1, 0) > 0 && question.revents & POLLERR)
			break;
		count = transfer->direction == INWARD
				? recvmsg(transfer->fd, &message, transfer->flags)
				: sendmsg(transfer->fd, &message, transfer->flags | MSG_NOSIGNAL);
		is_whole = count == (ssize_t)view.length;
		if (count > 0)
			span_advance(span, (size_t)count);
	}
	errno = error;
}

/* Returns false if the call must start again. */
static bool try_managed(struct transfer *transfer)
{
	struct span span = {0};
	ssize_t result = start_span(transfer, &span);

	pthread_testcancel();
	if (!result)
		result = run_managed(transfer, &span);
	if (result == -ERROR_RESTART && (!span.done || is_peek(transfer)))
		return false;
	if (result == -ERROR_RESTART)
		finish_plainly(transfer, &span);
	transfer->result = span.done || result >= 0 ? (ssize_t)span.done : -1;
	if (transfer->result >= 0)
		return true;
	if (result == -EPIPE && transfer->direction == OUTWARD && !(transfer->flags & MSG_NOSIGNAL))
		(void)raise(SIGPIPE);
	errno = (int)-result;
	return true;
}

bool transfer_divert(struct transfer *transfer)
{
	for (;;) {
		bool is_managed = false;
		struct socket *socket = gate_enter(transfer->fd, transfer->direction, &is_managed);

		if (!is_managed) {
			transfer->plain = socket;
			return false;
		}
		if (try_managed(transfer))
			return true;
	}
}

ssize_t transfer_end(const struct transfer *transfer, ssize_t result)
{
	if (transfer->plain)
		gate_leave(transfer->plain, transfer->direction,
			   result > 0 && !is_peek(transfer) ? (uint64_t)result : 0);
	return result;
}
