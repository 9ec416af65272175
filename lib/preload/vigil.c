/* What a stream makes of the things that no message announces: deaths, faults and neglect. */
#include "preload/clock.h"
#include "preload/kernel.h"
#include "preload/link.h"
#include "preload/share.h"

#define DOUBT_NS SECOND
#define NEGLECT_NS SECOND
#define SHARED_IDLE_NS (100 * MILLISECOND)
/* A death ends an sm link by itself, and a peer that has our CLOSED may end TCP before it acks. */
#define LONG_ALARM_NS SECOND
/* Otherwise the kernel's FIN is the only news of a death. */
#define SHORT_ALARM_NS (20 * MILLISECOND)

/* As in the kernel, the peer's socket resets if its program has left bytes unread. */
static void lose_near_link(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	const uint64_t peer_consumed = stream->peer.its ? stream->peer.its->consumed : 0;

	if (stream->in == IN_CCI)
		stream->is_broken |= !peer_take_spill(
			&stream->peer, stream->consumed + stream->unread.bytes, &stream->unread);
	if (!stream->is_broken)
		stream_echo_for_peer(socket);
	stream_drop_link(stream);
	if (stream->is_broken || (stream->out != OUT_CCI && stream->out != OUT_RETURNING))
		return;
	stream->is_broken |= stream_has_written_unseen(socket);
	queue_clear(&stream->returned);
	if (peer_consumed != stream->sent) {
		queue_clear(&stream->held);
		stream->is_broken |= !kernel_reset(stream->peer.fd);
	}
	stream->out = OUT_BACKLOG;
}

/* Only if TCP ends as well is it the peer's death, and not a fault. */
static void lose_far_link(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	bool was_sending = stream->out == OUT_CCI || stream->out == OUT_RETURNING;

	stream->is_lossy = stream->out == OUT_RETURNING
				   ? stream->sent != stream->credited || stream->held.bytes
				   : was_sending && stream_is_at_risk(stream);
	stream_drop_link(stream);
	stream->read_in_doubt = socket->tcp_bytes[INWARD];
	if (was_sending || stream->in == IN_CCI)
		stream->doubt_ns = now_ns() + DOUBT_NS;
}

void stream_lose_link(struct socket *socket)
{
	(socket->stream.path == PATH_SM ? lose_near_link : lose_far_link)(socket);
	socket_stir(socket, ALL_EVENTS);
	stream_review(socket);
}

void stream_resolve_doubt(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	if (!(kernel_events(socket->entry.fd) & ENDING_EVENTS))
		return;
	stream->is_broken |= stream_has_stray_bytes(socket);
	if (stream->is_broken)
		return;
	stream->doubt_ns = 0;
	if (stream->in == IN_CCI)
		stream->in = IN_ENDED;
	if (stream->out == OUT_CCI || stream->out == OUT_RETURNING)
		stream->out = stream->is_lossy ? OUT_LOST : OUT_TCP;
	socket_stir(socket, ALL_EVENTS);
}

bool stream_has_stray_bytes(const struct socket *socket)
{
	return socket->stream.in == IN_CCI &&
	       kernel_unread(socket->entry.fd) > stream_prefix_left(socket);
}

void stream_alert(struct socket *socket, uint32_t events)
{
	struct stream *stream = &socket->stream;
	bool has_ended = events & (POLLERR | POLLHUP) ||
			 (events & POLLRDHUP && (stream->in == IN_CCI || stream->got_closed));

	if (!socket->is_managed)
		return;
	if (has_ended && stream->got_closed)
		stream_drop_link(stream);
	stream->is_broken |= events & POLLIN && stream_has_stray_bytes(socket);
	if (stream->link && !stream->alarm_ns && has_ended)
		stream->alarm_ns = now_ns() + (stream->path == PATH_SM || stream->sent_closed
						       ? LONG_ALARM_NS
						       : SHORT_ALARM_NS);
	socket_stir(socket, events);
	stream_review(socket);
}

static void sound_alarm(struct socket *socket)
{
	socket->stream.alarm_ns = 0;
	if (kernel_events(socket->entry.fd) &
	    (socket->stream.in == IN_CCI ? ENDING_EVENTS : POLLERR))
		stream_lose_link(socket);
}

/* A program that leaves bytes unread may be waiting for them in a way that the shim cannot see. */
static void watch_neglect(struct socket *socket, uint64_t time_ns)
{
	struct stream *stream = &socket->stream;

	if (!stream->unread.bytes || !link_may_leave(stream) || streams_are_ending())
		stream->neglect_ns = 0;
	else if (stream->is_touched || !stream->neglect_ns)
		stream->neglect_ns = time_ns + NEGLECT_NS;
	else if (time_ns >= stream->neglect_ns)
		link_ask_to_leave(stream);
	/* Their start back to TCP does not make them read. */
	stream->is_lying_unread = stream->is_lying_unread
					  ? stream->unread.bytes > 0
					  : stream->neglect_ns && !stream->is_touched;
	stream->is_touched = false;
}

/* Only on TCP can another process go on with the socket once this one has been killed. */
static void watch_sharing(struct socket *socket, uint64_t time_ns)
{
	struct stream *stream = &socket->stream;
	const uint64_t bytes = stream->sent + stream->consumed;

	if (!link_may_leave(stream) || !share_has_heirs(socket))
		stream->idle_ns = 0;
	else if (bytes != stream->idle_bytes || !stream->idle_ns)
		stream->idle_ns = time_ns + SHARED_IDLE_NS;
	else if (time_ns >= stream->idle_ns)
		link_ask_to_leave(stream);
	stream->idle_bytes = bytes;
}

static bool is_due(uint64_t deadline_ns, uint64_t time_ns)
{
	return deadline_ns && time_ns >= deadline_ns;
}

/* A FIN waits behind the bytes that TCP still has for a slow reader. */
static void watch_doubt(struct socket *socket, uint64_t time_ns)
{
	struct stream *stream = &socket->stream;

	stream_resolve_doubt(socket);
	if (!is_due(stream->doubt_ns, time_ns))
		return;
	if (kernel_unread(socket->entry.fd) || stream->read_in_doubt != socket->tcp_bytes[INWARD])
		stream->doubt_ns = time_ns + DOUBT_NS;
	else
		stream_reset(socket);
	stream->read_in_doubt = socket->tcp_bytes[INWARD];
}

static uint64_t next_tick_ns(const struct socket *socket, uint64_t time_ns)
{
	const struct stream *stream = &socket->stream;
	const uint64_t deadlines[] = {stream->alarm_ns, stream->doubt_ns, stream->neglect_ns,
				      stream->idle_ns, socket->meeting.next_ns};
	uint64_t next_ns = NEVER;

	/* No event says that the last bytes have left, by the link or by TCP. */
	if (stream->peer.echo.bytes ||
	    (stream->link &&
	     ((stream->is_armed && !stream->is_lying_unread) || stream_needs_return(stream) ||
	      stream->got_leave || stream->sent_stop || stream->sent_closed ||
	      stream->stop_is_waiting || (stream->wants_room && stream->unacked))))
		next_ns = time_ns +
			  clamp_u64((time_ns - stream->written_ns) / 4, MILLISECOND, SECOND);
	for (size_t i = 0; i < sizeof(deadlines) / sizeof(*deadlines); i++)
		if (deadlines[i])
			next_ns = min_u64(next_ns, deadlines[i]);
	return next_ns;
}

uint64_t stream_tick(struct socket *socket, uint64_t time_ns)
{
	struct stream *stream = &socket->stream;
	bool has_written = stream->has_written;

	if (is_due(socket->meeting.next_ns, time_ns))
		meeting_tick(socket, time_ns);
	if (stream->doubt_ns)
		watch_doubt(socket, time_ns);
	if (is_due(stream->alarm_ns, time_ns))
		sound_alarm(socket);
	share_review(socket);
	if (!socket->is_managed)
		return NEVER;
	watch_neglect(socket, time_ns);
	watch_sharing(socket, time_ns);
	/* Until it knows, a writer on another host cannot end without a reset or an answer. */
	if (stream->path != PATH_SM && stream->in == IN_CCI && stream->link &&
	    stream->consumed != stream->reported)
		link_send(stream, MESSAGE_CREDIT, NULL, 0);
	if (stream->wants_room && stream_has_room(socket))
		socket_stir(socket, POLLOUT);
	stream_review(socket);
	if (has_written || stream->has_written)
		stream->written_ns = time_ns;
	stream->has_written = false;
	return socket->is_managed ? next_tick_ns(socket, time_ns) : NEVER;
}
