/* The inward direction of a stream. */
#include "preload/clock.h"
#include "preload/keeper.h"
#include "preload/kernel.h"
#include "preload/link.h"
#include "preload/rules.h"
#include "preload/stats.h"
#include "util/bytes.h"

#include <poll.h>

/* A peer that is running sends its echo well within this. */
#define SKIP_NS SECOND

enum {
	CREDITS_PER_WINDOW = 4
};

uint64_t stream_prefix_left(const struct socket *socket)
{
	const struct stream *stream = &socket->stream;

	return stream->in >= IN_CCI ? stream->move_offset - min_u64(stream->move_offset,
								    socket->tcp_bytes[INWARD])
				    : 0;
}

uint64_t stream_unread(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	uint64_t prefix = stream_prefix_left(socket);
	uint64_t in_kernel =
		stream_owns_input(stream) && !prefix ? 0 : kernel_unread(socket->entry.fd);

	if (stream_owns_input(stream))
		in_kernel = min_u64(in_kernel, prefix);

	return in_kernel + (in_kernel >= prefix ? stream->unread.bytes : 0);
}

/* Only a program that has been seen to read through the shim, and no other way, is invited. */
void stream_invite(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	uint8_t body[sizeof(uint32_t)];
	struct writer writer = writer_of(body, sizeof(body));

	if (stream->in_window || !stream->link || stream->sent_stop || stream->sent_closed ||
	    stream->got_closed || socket->plain_calls[INWARD] || !socket->tcp_bytes[INWARD])
		return;

	enum audit audit = kernel_audit_reads(socket->entry.fd, socket->tcp_bytes[INWARD]);

	/* A FIN counts as a byte, and leaves nothing to move. */
	if (audit == AUDIT_DIFFERS && kernel_events(socket->entry.fd) & POLLRDHUP)
		return;
	if (audit == AUDIT_DIFFERS) {
		socket->is_pinned = true;
		link_stop(socket);
	} else if (audit == AUDIT_AGREES) {
		stream->in = IN_INVITED;
		stream->in_window = rules.rq_size * RULES_QUEUE_UNIT;
		write_u32(&writer, stream->in_window);
		link_send(stream, MESSAGE_INVITE, body, sizeof(body));
	}
}

static uint64_t discard(struct socket *socket, uint64_t length)
{
	ssize_t count = length ? recv(socket->entry.fd, NULL, length, MSG_TRUNC | MSG_DONTWAIT) : 0;

	if (count <= 0)
		return 0;
	socket->tcp_bytes[INWARD] += (uint64_t)count;
	return (uint64_t)count;
}

/* A FIN counts as a byte. A reset may have emptied the queue. */
static bool is_read_unseen(const struct socket *socket)
{
	const uint64_t counted = socket->tcp_bytes[INWARD];

	return kernel_audit_reads(socket->entry.fd, counted) == AUDIT_DIFFERS &&
	       kernel_audit_reads(socket->entry.fd, counted + 1) == AUDIT_DIFFERS &&
	       !(kernel_events(socket->entry.fd) & POLLERR);
}

void stream_echo_for_peer(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	/* A peer that has answered our STOP may have begun the echo itself. */
	if (stream->got_returned)
		return;
	if (!stream_owns_input(stream) && !stream->unread.bytes) {
		stream->in = IN_TCP;
	} else if (kernel_audit_writes(stream->peer.fd, stream->move_offset,
				       !socket->has_connected) != AUDIT_DIFFERS) {
		peer_start_echo(&stream->peer, &stream->unread);
		stream->in = IN_ECHOED;
		stream->to_skip = 0;
	} else if (stream->in == IN_CCI) {
		stream->is_broken = true;
	}
	stream->got_returned = true;
}

void stream_match_echo(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	/* Until the peer has answered in full, it may die instead. */
	if (stream->in != IN_ECHOED || (stream->link && !stream->got_returned))
		return;

	const bool has_ended = kernel_events(socket->entry.fd) & (POLLRDHUP | POLLERR | POLLHUP);
	const uint64_t prefix = stream_prefix_left(socket);
	uint64_t in_kernel = kernel_unread(socket->entry.fd);
	uint64_t skipped = discard(socket, min_u64(stream->to_skip, in_kernel));

	stream->to_skip -= skipped;
	if (skipped)
		stream->skip_ns = 0;
	in_kernel -= skipped;
	if (!stream->to_skip && (in_kernel >= prefix + stream->unread.bytes ||
				 (stream->is_hurried && stream->got_returned))) {
		queue_clear(&stream->unread);
		stream->in = IN_TCP;
	} else if (is_read_unseen(socket)) {
		socket->is_pinned = true;
		stream->is_broken |= stream->to_skip > 0;
		stream->to_skip = 0;
		queue_clear(&stream->unread);
		stream->in = IN_TCP;
	} else if (has_ended && prefix && in_kernel != prefix) {
		stream->is_broken = true;
	} else if (has_ended) {
		(void)discard(socket, in_kernel - prefix);
		stream->to_skip = 0;
		stream->in = IN_ENDED;
	}
	if (stream->in != IN_ECHOED)
		socket_stir(socket, POLLIN | POLLRDHUP);
}

bool stream_awaits_skip(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	if (!socket->is_managed || !stream->to_skip)
		return false;
	if (!stream->skip_ns)
		stream->skip_ns = now_ns() + SKIP_NS;
	return now_ns() < stream->skip_ns;
}

static ssize_t read_view(struct socket *socket, struct span *span, struct view *view, int flags)
{
	int fd = socket->entry.fd;

	if (span->done && kernel_events(fd) & POLLERR && !kernel_unread(fd))
		return 0;

	ssize_t count =
		recvmsg(fd, &(struct msghdr){.msg_iov = view->parts + 1, .msg_iovlen = view->count},
			MSG_DONTWAIT | (flags & (MSG_PEEK | MSG_TRUNC)));

	if (count <= 0)
		return count < 0 ? -errno : 0;
	span_advance(span, (size_t)count);
	if (!(flags & MSG_PEEK)) {
		socket->tcp_bytes[INWARD] += (uint64_t)count;
		STATS_ADD(bytes[PATH_TCP][INWARD], count);
	}
	return count;
}

/* A short read tells a program that nothing is left, so it goes on past a full view. */
static ssize_t read_kernel(struct socket *socket, struct span *span, uint64_t most, int flags)
{
	struct view view;
	ssize_t total = 0;
	ssize_t count = 0;

	do {
		span_view(span, most - (uint64_t)total, &view);
		count = read_view(socket, span, &view, flags);
		total += count > 0 ? count : 0;
	} while (count == (ssize_t)view.length && span->left && (uint64_t)total < most &&
		 !(flags & MSG_PEEK));
	return total ? total : count;
}

static size_t read_queue(struct socket *socket, struct span *span, int flags)
{
	struct stream *stream = &socket->stream;
	size_t count = min_u64(span->left, stream->unread.bytes);

	if (flags & MSG_TRUNC)
		span_advance(span, count);
	else
		count = queue_copy_out(&stream->unread, span);
	if (flags & MSG_PEEK)
		return count;
	queue_drop(&stream->unread, count);
	stream->consumed += count;
	peer_publish_consumed(&stream->peer, stream->consumed);
	stream->is_touched = true;
	/* Its tick sends the credit. */
	if (stream->path != PATH_SM)
		keeper_attend(socket);
	if (stream->in == IN_ECHOED)
		stream->to_skip += count;
	STATS_ADD(bytes[stream->in == IN_ECHOED ? PATH_TCP : stream->path][INWARD], count);
	if (stream->in == IN_CCI && stream->link &&
	    stream->consumed - stream->reported >= stream->in_window / CREDITS_PER_WINDOW)
		link_send(stream, MESSAGE_CREDIT, NULL, 0);

	const bool has_caught_up = stream->is_lying_unread && !stream->unread.bytes;

	stream->is_lying_unread &= !has_caught_up;
	if (stream->is_broken || stream->in == IN_ECHOED || has_caught_up ||
	    (stream->in != IN_CCI && !stream->unread.bytes))
		stream_review(socket);
	return count;
}

static ssize_t read_prefix(struct socket *socket, struct span *span, int flags)
{
	uint64_t prefix = stream_prefix_left(socket);
	bool has_progress = span->done > 0;
	ssize_t count = read_kernel(socket, span, prefix, flags);

	if (count == (ssize_t)prefix)
		return count + (ssize_t)read_queue(socket, span, flags);
	if (count > 0 || count == -EAGAIN || count == -EFAULT || (!count && has_progress))
		return count;
	/* TCP has ended short of the offset, so what follows it must never be read. */
	stream_reset(socket);
	stream_review(socket);
	return count ? count : -ECONNRESET;
}

ssize_t stream_read(struct socket *socket, struct span *span, int flags)
{
	struct stream *stream = &socket->stream;
	ssize_t count = -EAGAIN;

	if (!span->left)
		return 0;
	stream_match_echo(socket);
	if (stream_prefix_left(socket))
		return read_prefix(socket, span, flags);
	if (stream->unread.bytes)
		return (ssize_t)read_queue(socket, span, flags);
	if (stream->is_cut)
		return -stream->cut_error;
	if (!stream_owns_input(stream))
		count = read_kernel(socket, span, span->left, flags);
	if (count > 0 && !stream->in_window && stream->link)
		stream_review(socket);
	return count == -EAGAIN && stream->is_read_shut ? 0 : count;
}
