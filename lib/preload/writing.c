/* The outward direction of a stream. */
#include "preload/carrier.h"
#include "preload/keeper.h"
#include "preload/kernel.h"
#include "preload/link.h"
#include "preload/rules.h"
#include "preload/stats.h"
#include "util/bytes.h"

#include <poll.h>

enum {
	/* As in the kernel, poll waits for this part of the window. */
	WRITABLE_DIVISOR = 3
};

/* All that is accepted must fit into the kernel if it comes back. */
static uint64_t room(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	uint64_t used = stream->sent - stream->credited + stream->held.bytes;

	/* Headers count here, or a stopped peer could cost us an operation for each byte. */
	if (!stream->link || stream->out == OUT_BACKLOG ||
	    ((stream->is_armed || stream->is_spilling) &&
	     link_pending(stream) > 2 * stream->out_window))
		return 0;
	if (stream->unacked) {
		uint64_t unacked = kernel_unacked(socket->entry.fd);

		stream->has_written |= unacked < stream->unacked;
		stream->unacked = unacked;
	}

	uint64_t limit = min_u64(stream->out_window,
				 stream->capacity - min_u64(stream->capacity, stream->unacked));

	return limit - min_u64(limit, used);
}

bool stream_has_room(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	bool has_room = stream->out < OUT_CCI || stream->out == OUT_LOST ||
			room(socket) >= stream->out_window / WRITABLE_DIVISOR;

	stream->wants_room = !has_room;
	if (!has_room && stream->unacked)
		keeper_attend(socket);
	return has_room;
}

bool stream_is_at_risk(struct stream *stream)
{
	if (stream->out == OUT_RETURNING &&
	    (stream->held.bytes || (stream->got_stop && stream->sent != stream->credited)))
		return true;
	if (stream->out != OUT_CCI && stream->out != OUT_RETURNING)
		return stream->out > OUT_CCI;
	return stream->awaits_moved || stream->is_lossy ||
	       (stream->path != PATH_SM && stream->sent != stream->credited);
}

void stream_set_armed(struct socket *socket, bool is_armed)
{
	struct stream *stream = &socket->stream;
	int fd = socket->entry.fd;

	if (stream->is_armed == is_armed)
		return;
	stream->is_armed = is_armed;
	if (is_armed) {
		(void)getsockopt(fd, SOL_SOCKET, SO_LINGER, &stream->linger,
				 &(socklen_t){sizeof(stream->linger)});
		keeper_attend(socket);
	}
	kernel_set_linger(fd, is_armed ? (struct linger){.l_onoff = 1} : stream->linger);
}

static ssize_t give_kernel(struct socket *socket, struct iovec *parts, size_t part_count, int flags)
{
	ssize_t count = sendmsg(socket->entry.fd,
				&(struct msghdr){.msg_iov = parts, .msg_iovlen = part_count},
				MSG_DONTWAIT | MSG_NOSIGNAL | (flags & (MSG_MORE | MSG_EOR)));

	if (count < 0)
		return -errno;
	socket->tcp_bytes[OUTWARD] += (uint64_t)count;
	STATS_ADD(bytes[PATH_TCP][OUTWARD], count);
	return count;
}

static ssize_t write_kernel(struct socket *socket, struct span *span, int flags)
{
	struct view view;

	if (span->done && kernel_events(socket->entry.fd) & (POLLERR | POLLHUP))
		return 0;
	span_view(span, span->left, &view);

	ssize_t count = give_kernel(socket, view.parts + 1, view.count, flags);

	if (count > 0)
		span_advance(span, (size_t)count);
	return count;
}

/* Returns whether the queue is done with. After an error it is, and the program finds that. */
static bool drain(struct socket *socket, struct queue *queue)
{
	while (queue->bytes) {
		struct iovec front = queue_front(queue);

		if (kernel_events(socket->entry.fd) & (POLLERR | POLLHUP)) {
			queue_clear(queue);
			break;
		}

		ssize_t count = give_kernel(socket, &front, 1, 0);

		if (count < 0) {
			socket->stream.is_broken |= count != -EAGAIN;
			return false;
		}
		queue_drop(queue, (uint64_t)count);
	}
	return true;
}

void stream_write_backlog(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	if (drain(socket, &stream->returned) && drain(socket, &stream->held))
		stream->out = OUT_TCP;
	if (stream->wants_room && stream_has_room(socket))
		socket_stir(socket, POLLOUT);
}

static void try_to_move(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	uint8_t body[sizeof(uint64_t) + sizeof(uint32_t)];
	struct writer writer = writer_of(body, sizeof(body));
	int fd = socket->entry.fd;
	enum audit audit = socket->plain_calls[OUTWARD]
				   ? AUDIT_UNSURE
				   : kernel_audit_writes(fd, socket->tcp_bytes[OUTWARD],
							 socket->has_connected);

	if (audit == AUDIT_DIFFERS) {
		socket->is_pinned = true;
		link_stop(socket);
		keeper_attend(socket);
	}
	if (audit != AUDIT_AGREES)
		return;
	stream->capacity = max_u64((uint64_t)kernel_option(fd, SOL_SOCKET, SO_SNDBUF) / 3 * 2,
				   LINK_LEAST_WINDOW);
	stream->unacked = kernel_unacked(fd);
	stream->out_window = (uint32_t)min_u64(
		stream->capacity, min_u32(stream->out_window, rules.sq_size * RULES_QUEUE_UNIT));
	if (stream->path == PATH_SM)
		stream->out_window =
			(uint32_t)min_u64(stream->out_window, peer_spill_bytes(&stream->peer));
	stream->out = OUT_CCI;
	stream->awaits_moved = true;
	stream->has_written = true;
	stream_set_armed(socket, true);
	STATS_ADD(moved, !stream->has_moved);
	stream->has_moved = true;
	write_u64(&writer, socket->tcp_bytes[OUTWARD]);
	write_u32(&writer, stream->out_window);
	link_send(stream, MESSAGE_MOVE, body, sizeof(body));
}

bool stream_has_written_unseen(const struct socket *socket)
{
	return (socket->stream.out == OUT_CCI || socket->stream.out == OUT_RETURNING) &&
	       kernel_audit_writes(socket->entry.fd, socket->tcp_bytes[OUTWARD],
				   socket->has_connected) == AUDIT_DIFFERS;
}

/* Bytes that it accepts either outlive this process, or its death resets the peer. */
static ssize_t write_link(struct socket *socket, struct span *span)
{
	struct stream *stream = &socket->stream;
	uint64_t most = stream->is_broken ? 0 : min_u64(room(socket), span->left);
	const bool was_spilling = stream->is_spilling;
	size_t count = 0;
	int error = 0;

	while (count < most) {
		struct view view;

		span_view(span, min_u64(most - count, link_payload_bytes(stream)), &view);
		error = link_send_view(stream, MESSAGE_DATA, &view);
		if (error)
			break;
		stream->is_spilling = stream->path == PATH_SM && link_pending(stream);
		if (stream->is_spilling)
			peer_spill(&stream->peer, stream->sent + count, &view);
		span_advance(span, view.length);
		count += view.length;
	}
	stream->sent += count;
	stream->wants_room |= span->left > 0;
	if (span->left && stream->unacked)
		keeper_attend(socket);
	if (!count)
		return error ? -error : -EAGAIN;
	STATS_ADD(bytes[stream->path][OUTWARD], count);
	if (stream->path != PATH_SM) {
		stream->has_written = true;
		stream_set_armed(socket, true);
	} else if (stream->is_spilling && !was_spilling) {
		/* The library may only be holding it back. */
		carriers_poll();
	}
	return (ssize_t)count;
}

static ssize_t hold(struct socket *socket, struct span *span)
{
	struct stream *stream = &socket->stream;
	struct view view;
	size_t count = 0;

	span_view(span, room(socket), &view);
	for (uint32_t i = 1; i <= view.count; i++) {
		if (!queue_add_copy(&stream->held, view.parts[i].iov_base, view.parts[i].iov_len))
			break;
		count += view.parts[i].iov_len;
	}
	span_advance(span, count);
	stream->wants_room |= span->left > 0;
	if (!count)
		return view.length ? -ENOMEM : -EAGAIN;
	stream_set_armed(socket, true);
	return (ssize_t)count;
}

ssize_t stream_write(struct socket *socket, struct span *span, int flags)
{
	struct stream *stream = &socket->stream;

	if (!stream->is_write_shut &&
	    (stream->out == OUT_LOST || stream_has_written_unseen(socket))) {
		stream_reset(socket);
		keeper_attend(socket);
	}
	if (stream->is_cut || (stream->is_write_shut && stream->out != OUT_TCP))
		return -EPIPE;
	if (stream->out == OUT_INVITED)
		try_to_move(socket);
	if (stream->out < OUT_CCI)
		return write_kernel(socket, span, flags);
	if (!span->left)
		return 0;
	return stream->out == OUT_CCI ? write_link(socket, span) : hold(socket, span);
}
