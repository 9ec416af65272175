#include "preload/stream.h"

#include "preload/clock.h"
#include "preload/keeper.h"
#include "preload/kernel.h"
#include "preload/link.h"
#include "preload/share.h"
#include "preload/stats.h"

#include <fcntl.h>
#include <poll.h>

#define DOUBT_NS SECOND
#define NEGLECT_NS SECOND
/* A death ends an sm link by itself, and a peer that has our CLOSED may end TCP before it acks. */
#define LONG_ALARM_NS SECOND
/* Otherwise the kernel's FIN is the only news of a death. */
#define SHORT_ALARM_NS (20 * MILLISECOND)

#define ENDING_EVENTS (POLLRDHUP | POLLERR | POLLHUP)
#define ALL_EVENTS (POLLIN | POLLOUT | ENDING_EVENTS)

static uint32_t mixed_count;
static bool are_ending;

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
	are_ending = is_ending;
}

bool streams_are_ending(void)
{
	return are_ending;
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
	socket->stream = (struct stream){.path = socket->meeting.path};
	stream_read_settings(socket);
}

static void drop_link(struct stream *stream)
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
	drop_link(stream);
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

/* Nobody has said goodbye. Only if TCP ends as well is that the peer's death, and not a fault. */
void stream_lose_link(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	bool was_sending = stream->out == OUT_CCI || stream->out == OUT_RETURNING;

	stream->is_lossy = stream->out == OUT_RETURNING
				   ? stream->sent != stream->credited || stream->held.bytes
				   : was_sending && stream_is_at_risk(stream);
	drop_link(stream);
	stream->read_in_doubt = socket->tcp_bytes[INWARD];
	if (was_sending || stream->in == IN_CCI)
		stream->doubt_ns = now_ns() + DOUBT_NS;
	socket_stir(socket, ALL_EVENTS);
	stream_review(socket);
}

static void resolve_doubt(struct socket *socket)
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
	if ((how != SHUT_WR && may_take_input(stream)) ||
	    (how != SHUT_RD && stream->out != OUT_TCP)) {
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
	if (share_has_heirs(socket)) {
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
	if (stream->out == OUT_BACKLOG)
		stream_write_backlog(socket);
	if (stream->link && link_is_finished(stream))
		drop_link(stream);
	stream_match_echo(socket);
	if (stream->doubt_ns)
		resolve_doubt(socket);
	if (stream->is_broken || (stream->out == OUT_LOST && stream->needs_kernel))
		stream_reset(socket);
	if (stream->is_demanded && stream_is_settled(socket) && stream->unread.bytes &&
	    !stream->is_cut)
		cut(socket);
	pay_shutdowns(socket);
	stream_set_armed(socket, stream_is_at_risk(stream) ||
					 (are_ending && stream->unread.bytes) ||
					 (stream->is_armed && stream->has_written &&
					  stream->out == OUT_CCI));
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
		 !stream->unread.bytes && stream->in != IN_ECHOED && !stream->is_cut)
		socket_release(socket);
	else
		keeper_attend(socket);
	if (socket->is_managed)
		set_mixed(stream, stream->in != IN_CCI || stream->out != OUT_CCI || !stream->link ||
					  stream_prefix_left(socket));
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
		drop_link(stream);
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

	if (!stream->unread.bytes || !stream->link || stream->sent_stop || stream->sent_closed ||
	    stream->got_closed || are_ending)
		stream->neglect_ns = 0;
	else if (stream->is_touched || !stream->neglect_ns)
		stream->neglect_ns = time_ns + NEGLECT_NS;
	else if (time_ns >= stream->neglect_ns)
		link_stop(socket);
	stream->is_touched = false;
}

static bool is_due(uint64_t deadline_ns, uint64_t time_ns)
{
	return deadline_ns && time_ns >= deadline_ns;
}

/* A FIN waits behind the bytes that TCP still has for a slow reader. */
static void watch_doubt(struct socket *socket, uint64_t time_ns)
{
	struct stream *stream = &socket->stream;

	resolve_doubt(socket);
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
				      socket->meeting.next_ns};
	uint64_t next_ns = NEVER;

	/* No event says that the last bytes have left, by the link or by TCP. */
	if (stream->link && (stream->is_armed || stream->sent_stop || stream->sent_closed ||
			     (stream->wants_room && stream->unacked)))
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
	if (!socket->is_managed)
		return NEVER;
	watch_neglect(socket, time_ns);
	if (stream->wants_room && stream_has_room(socket))
		socket_stir(socket, POLLOUT);
	stream_review(socket);
	if (has_written || stream->has_written)
		stream->written_ns = time_ns;
	stream->has_written = false;
	return socket->is_managed ? next_tick_ns(socket, time_ns) : NEVER;
}

void stream_abandon(struct stream *stream)
{
	queue_abandon(&stream->unread);
	queue_abandon(&stream->returned);
	queue_abandon(&stream->held);
	set_mixed(stream, false);
	*stream = (struct stream){0};
}
