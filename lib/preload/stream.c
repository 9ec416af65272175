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
/* A death ends an sm link by itself. Elsewhere the kernel's FIN is the only news of it. */
#define NEAR_ALARM_NS SECOND
#define FAR_ALARM_NS (20 * MILLISECOND)

#define ENDING_EVENTS (POLLRDHUP | POLLERR | POLLHUP)
#define ALL_EVENTS (POLLIN | POLLOUT | ENDING_EVENTS)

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

	if (stream_prefix_left(socket) || stream->is_demanded)
		queue_clear(&stream->unread);
	stream_set_armed(socket, false);
	kernel_reset(socket->entry.fd);
	STATS_ADD(reset, 1);
	meeting_end(socket);
	drop_link(stream);
	queue_clear(&stream->returned);
	queue_clear(&stream->held);
	stream->in = IN_ENDED;
	stream->out = OUT_TCP;
	stream->move_offset = 0;
	stream->doubt_ns = 0;
	stream->sees_fin = false;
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

	stream->is_lossy = was_sending && (stream->is_lossy || stream->awaits_moved ||
					   stream->out == OUT_RETURNING || link_pending(stream));
	drop_link(stream);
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

bool stream_is_settled(const struct socket *socket)
{
	const struct stream *stream = &socket->stream;

	return !socket->is_managed ||
	       ((!stream->link || stream->got_closed) && stream->in != IN_CCI &&
		stream->out == OUT_TCP && socket->meeting.stage == MEETING_IDLE);
}

/* A socket that has been through a fork may still be open elsewhere, so it goes back to TCP. */
static void begin_closing(struct socket *socket)
{
	meeting_end(socket);
	if (socket->share) {
		socket->stream.is_demanded = true;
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
	if (stream->owes_shutdown[INWARD] && stream->in != IN_CCI && stream->in != IN_INVITED) {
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
	stream->is_cut = has_ended_well && stream->unread.bytes;
	share_end_managing(socket);
}

/* The kernel resets a connection that is closed with bytes unread, unless both sides are done. */
static void finish_closing(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	bool resets = stream->is_lossy ||
		      (stream->unread.bytes && !(stream->sees_fin && stream->is_write_shut));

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
	return !stream->link && stream->out != OUT_BACKLOG;
}

static void take_steps(struct socket *socket)
{
	struct stream *stream = &socket->stream;

	stream_invite(socket);
	if (stream->out == OUT_BACKLOG)
		stream_write_backlog(socket);
	if (stream->link && link_is_finished(stream))
		drop_link(stream);
	if (stream->doubt_ns)
		resolve_doubt(socket);
	if (stream->is_broken ||
	    (stream->out == OUT_LOST &&
	     (socket->is_pinned || stream->is_demanded || stream->is_write_shut)))
		stream_reset(socket);
	if (stream->is_demanded && stream_is_settled(socket) && stream->unread.bytes &&
	    !stream->is_cut)
		cut(socket);
	pay_shutdowns(socket);
	stream_set_armed(socket,
			 stream_is_at_risk(stream) || (stream->is_armed && stream->has_written &&
						       stream->out == OUT_CCI));
}

void stream_review(struct socket *socket)
{
	const struct stream *stream = &socket->stream;
	bool is_closed = !socket->entry.descriptors && !socket->callers;

	if (!socket->is_managed)
		return;
	if (is_closed)
		begin_closing(socket);
	take_steps(socket);
	if (is_closed && can_finish_closing(socket))
		finish_closing(socket);
	else if (socket->entry.descriptors && stream_is_settled(socket) && !stream->link &&
		 !stream->unread.bytes && !stream->is_cut)
		socket_release(socket);
	else
		keeper_attend(socket);
}

static bool has_stray_bytes(const struct socket *socket)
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
	if (stream->link && !stream->alarm_ns &&
	    (has_ended || (events & POLLIN && has_stray_bytes(socket))))
		stream->alarm_ns =
			now_ns() + (stream->path == PATH_SM ? NEAR_ALARM_NS : FAR_ALARM_NS);
	socket_stir(socket, events);
	stream_review(socket);
}

static void sound_alarm(struct socket *socket)
{
	socket->stream.alarm_ns = 0;
	/* Nobody can say where bytes belong that the peer has written past its shim. */
	if (has_stray_bytes(socket))
		stream_reset(socket);
	else if (kernel_events(socket->entry.fd) &
		 (socket->stream.in == IN_CCI ? ENDING_EVENTS : POLLERR))
		stream_lose_link(socket);
}

/* A program that leaves bytes unread may be waiting for them in a way that the shim cannot see. */
static void watch_neglect(struct socket *socket, uint64_t time_ns)
{
	struct stream *stream = &socket->stream;

	if (!stream->unread.bytes || !stream->link || stream->sent_stop || stream->sent_closed ||
	    stream->got_closed)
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

static uint64_t next_tick_ns(const struct socket *socket, uint64_t time_ns)
{
	const struct stream *stream = &socket->stream;
	const uint64_t deadlines[] = {stream->alarm_ns, stream->doubt_ns, stream->neglect_ns,
				      socket->meeting.next_ns};
	uint64_t next_ns = NEVER;

	/* No event says that the link's last bytes have left. */
	if (stream->link && (stream->is_armed || stream->sent_stop || stream->sent_closed))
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
	if (is_due(stream->doubt_ns, time_ns))
		resolve_doubt(socket);
	if (is_due(stream->doubt_ns, time_ns))
		stream_reset(socket);
	if (is_due(stream->alarm_ns, time_ns))
		sound_alarm(socket);
	if (!socket->is_managed)
		return NEVER;
	watch_neglect(socket, time_ns);
	if (stream->wants_room && stream_has_room(stream))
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
	*stream = (struct stream){0};
}
