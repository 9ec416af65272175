#include "preload/stream.h"

#include "preload/clock.h"
#include "preload/keeper.h"
#include "preload/kernel.h"
#include "preload/link.h"
#include "preload/share.h"
#include "preload/stats.h"

#include <fcntl.h>
#include <poll.h>

/* A process that takes longer to end is still at work. */
#define DYING_NS (250 * MILLISECOND)

static uint32_t mixed_count;
static uint64_t ending_ns; /* when the process last prepared to end, or 0 */

static void set_mixed(struct stream *stream, bool is_mixed)
{
	mixed_count += (uint32_t)is_mixed - (uint32_t)stream->is_mixed;
	stream->is_mixed = is_mixed;
}

bool streams_are_mixed(void)
{
	return mixed_count > 0;
}

void streams_set_ending(bool is_ending)
{
	ending_ns = is_ending ? now_ns() : 0;
}

bool streams_are_ending(void)
{
	return ending_ns != 0;
}

bool streams_expect_death(void)
{
	return ending_ns && now_ns() < ending_ns + DYING_NS;
}

void stream_read_settings(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	int fd = socket->entry.fd;

	stream->is_nonblocking = fcntl(fd, F_GETFL) & O_NONBLOCK;
	stream->timeout_ns[INWARD] = kernel_timeout_ns(fd, SO_RCVTIMEO);
	stream->timeout_ns[OUTWARD] = kernel_timeout_ns(fd, SO_SNDTIMEO);
}

void stream_start(struct socket *socket)
{
	socket->stream = (struct stream){.path = socket->meeting.path, .peer.fd = -1};
	stream_read_settings(socket);
}

void stream_drop_link(struct stream *stream)
{
	if (stream->link)
		(void)cci_disconnect(stream->link);
	stream->link = NULL;
	stream->alarm_ns = 0;
	stream->awaits_moved = false;
	if (stream->in == IN_INVITED)
		stream->in = IN_TCP;
	if (stream->out == OUT_INVITED)
		stream->out = OUT_TCP;
}

/* As on TCP, what has arrived can still be read. */
void stream_reset(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	if (stream_prefix_left(socket) || stream->is_demanded || stream_has_stray_bytes(socket))
		queue_clear(&stream->unread);
	stream_set_armed(socket, false);
	if (!kernel_reset(socket->entry.fd)) {
		stream->is_cut = true;
		stream->cut_error = ECONNRESET;
	}
	STATS_ADD(reset, 1);
	meeting_end(socket);
	stream_drop_link(stream);
	peer_release(&stream->peer);
	queue_clear(&stream->returned);
	queue_clear(&stream->held);
	stream->in = IN_ENDED;
	stream->out = OUT_TCP;
	stream->move_offset = 0;
	stream->doubt_ns = 0;
	stream->to_skip = 0;
	stream->is_lossy = false;
	stream->is_broken = false;
	socket->is_pinned = true;
	socket_stir(socket, ALL_EVENTS);
}

void stream_leave(struct socket *socket)
{
	meeting_end(socket);
	link_stop(socket);
	stream_review(socket);
}

static bool may_take_input(const struct stream *stream)
{
	return stream_owns_input(stream) || stream->in == IN_INVITED;
}

/* TCP has more rules for a half-closed connection than are worth copying, so it takes over. */
int stream_shutdown(struct socket *socket, int how)
{
	struct stream *stream = &socket->stream;
	int result = 0;

	if (how != SHUT_RD && how != SHUT_WR && how != SHUT_RDWR)
		return -EINVAL;
	socket->is_pinned = true;
	meeting_end(socket);
	link_stop(socket);
	stream->is_read_shut |= how != SHUT_WR;
	stream->is_write_shut |= how != SHUT_RD;
	if (((how != SHUT_WR && may_take_input(stream)) ||
	     (how != SHUT_RD && stream->out != OUT_TCP)) &&
	    !(kernel_events(socket->entry.fd) & POLLHUP)) {
		stream->owes_shutdown[INWARD] |= how != SHUT_WR;
		stream->owes_shutdown[OUTWARD] |= how != SHUT_RD;
	} else if (!stream->is_cut && shutdown(socket->entry.fd, how) < 0) {
		result = -errno;
	}
	socket_stir(socket, ALL_EVENTS);
	stream_review(socket);
	return result;
}

bool stream_is_settled(const struct socket *socket)
{
	const struct stream *stream = &socket->stream;

	return !socket->is_managed ||
	       ((!stream->link || stream->got_closed) && stream->in != IN_CCI &&
		(stream->in != IN_ECHOED || !stream->is_hurried) && stream->out == OUT_TCP &&
		socket->meeting.stage == MEETING_IDLE);
}

/* One that another process may still have open goes back to TCP. */
static void begin_closing(struct socket *socket)
{
	meeting_end(socket);
	if (socket->stream.is_demanded || share_has_heirs(socket)) {
		stream_demand(&socket->stream);
		link_stop(socket);
	} else {
		link_close(socket);
	}
}

static bool link_is_finished(const struct stream *stream)
{
	if (stream->sent_closed)
		return stream->got_closed || (!stream->awaits_moved && !link_pending(stream));
	return stream->got_stop && stream->got_returned && !link_pending(stream);
}

static void pay_shutdowns(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	if (stream->owes_shutdown[OUTWARD] && stream->out == OUT_TCP) {
		stream->owes_shutdown[OUTWARD] = false;
		(void)shutdown(socket->entry.fd, SHUT_WR);
	}
	if (stream->owes_shutdown[INWARD] && !may_take_input(stream)) {
		stream->owes_shutdown[INWARD] = false;
		(void)shutdown(socket->entry.fd, SHUT_RD);
	}
}

/* The peer has gone, so the unread bytes cannot get back into the kernel. */
static void cut(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	bool has_ended_well = !(kernel_events(socket->entry.fd) & POLLERR);

	stream->is_demanded = false;
	stream_reset(socket);
	stream->is_cut |= has_ended_well && stream->unread.bytes;
	share_end_managing(socket);
}

/* As in the kernel, closing with bytes unread resets the connection. */
static void finish_closing(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	bool resets = stream->is_lossy || stream->unread.bytes;

	if (!stream->is_lossy)
		stream->out = OUT_TCP;
	pay_shutdowns(socket);
	stream_set_armed(socket, resets);
	queue_clear(&stream->unread);
	queue_clear(&stream->returned);
	queue_clear(&stream->held);
	socket_release(socket);
}

static bool can_finish_closing(const struct socket *socket)
{
	const struct stream *stream = &socket->stream;

	if (stream->is_demanded)
		return stream_is_settled(socket) && !stream->link;
	/* An echo that came after the close would be answered by a reset. */
	return !stream->link && stream->out != OUT_BACKLOG &&
	       (!stream->to_skip || stream->unread.bytes);
}

static void take_steps(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	if (stream->stop_is_waiting)
		link_answer_stop(socket);
	stream_invite(socket);
	if ((ending_ns && stream_needs_return(stream)) ||
	    (stream->got_leave && !streams_expect_death()))
		link_stop(socket);
	if (stream->out == OUT_BACKLOG)
		stream_write_backlog(socket);
	if (stream->link && link_is_finished(stream))
		stream_drop_link(stream);
	if (!stream->link && socket->meeting.stage == MEETING_IDLE)
		peer_finish(&stream->peer);
	stream_match_echo(socket);
	if (stream->doubt_ns)
		stream_resolve_doubt(socket);
	if (stream->is_broken || (stream->out == OUT_LOST && stream->needs_kernel))
		stream_reset(socket);
	if (stream->is_demanded && stream_is_settled(socket) && stream->unread.bytes &&
	    !stream->is_cut)
		cut(socket);
	pay_shutdowns(socket);
	stream_set_armed(
		socket,
		stream_is_at_risk(stream) ||
			((ending_ns || stream->is_lying_unread) && stream->unread.bytes) ||
			(stream->is_armed && stream->has_written && stream->out == OUT_CCI));
}

void stream_review(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	bool is_closed = !socket->entry.descriptors && !socket->callers;

	if (!socket->is_managed)
		return;
	if (is_closed)
		begin_closing(socket);
	take_steps(socket);
	set_mixed(stream, false);
	if (is_closed && can_finish_closing(socket))
		finish_closing(socket);
	else if (socket->entry.descriptors && stream_is_settled(socket) && !stream->link &&
		 !stream->unread.bytes && stream->in != IN_ECHOED && !stream->is_cut &&
		 !stream->peer.echo.bytes)
		socket_release(socket);
	else
		keeper_attend(socket);
	if (socket->is_managed)
		set_mixed(stream, stream->in != IN_CCI || stream->out != OUT_CCI || !stream->link ||
					  stream_prefix_left(socket));
}

void stream_abandon(struct stream *stream)
{
	queue_abandon(&stream->unread);
	queue_abandon(&stream->returned);
	queue_abandon(&stream->held);
	queue_abandon(&stream->peer.echo);
	peer_release(&stream->peer);
	set_mixed(stream, false);
	*stream = (struct stream){.peer.fd = -1};
}
