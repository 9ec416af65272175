#include "preload/pin.h"

#include "preload/clock.h"
#include "preload/guard.h"
#include "preload/interest.h"
#include "preload/keeper.h"
#include "preload/link.h"
#include "preload/share.h"
#include "preload/watch.h"

#define PATIENCE_NS (60 * SECOND)
#define FORK_PATIENCE_NS SECOND

/* Returns whether it still is. */
static bool press(struct socket *socket, bool (*is_busy)(struct socket *socket), bool gives_up)
{
	if (!is_busy(socket))
		return false;
	if (gives_up)
		stream_reset(socket);
	stream_review(socket);
	return !gives_up && is_busy(socket);
}

void pin_await(struct socket *only, bool (*is_busy)(struct socket *socket))
{
	const uint64_t start_ns = now_ns();

	for (uint64_t waited_ns = 0;; waited_ns = now_ns() - start_ns) {
		bool any_is_busy = only && press(only, is_busy, waited_ns >= PATIENCE_NS);

		if (!only) {
			FOR_EACH_SOCKET(node)
			any_is_busy |= press(socket_of(node), is_busy, waited_ns >= PATIENCE_NS);
		}
		if (!any_is_busy)
			return;
		guard_sleep(clamp_u64(waited_ns / 8, 10 * MICROSECOND, 10 * MILLISECOND));
		watch_look();
		keeper_keep_time();
	}
}

static void begin(struct socket *socket, enum pin pin)
{
	socket->is_pinned = true;
	socket->next_try = NEVER;
	if (!socket->is_managed) {
		meeting_end(socket);
		return;
	}
	socket->stream.needs_kernel = true;
	if (pin == PIN_HAND_OVER)
		stream_demand(&socket->stream);
	stream_leave(socket);
}

static bool is_leaving(struct socket *socket)
{
	return socket->stream.needs_kernel && !stream_is_settled(socket);
}

void pin_socket(struct socket *socket, enum pin pin)
{
	share_contest(socket);
	begin(socket, pin);
	pin_await(socket, is_leaving);
}

void pin_descriptor(int fd, enum pin pin)
{
	if (this_thread.is_inside || !table_get(fd))
		return;

	GUARD_SCOPE;

	if (socket_at(fd))
		pin_socket(socket_at(fd), pin);
	else if (poller_at(fd) && pin == PIN_HAND_OVER)
		poller_expose(poller_at(fd));
}

static struct socket *find_contested(bool (*is_chosen)(const struct socket *socket))
{
	FOR_EACH_SOCKET(node)
	{
		struct socket *socket = socket_of(node);

		if (socket->share && !socket->is_managed && !socket->is_pinned && is_chosen(socket))
			return socket;
	}
	return NULL;
}

void pin_sockets(bool (*is_chosen)(const struct socket *socket))
{
	for (struct socket *socket = find_contested(is_chosen); socket;
	     socket = find_contested(is_chosen))
		share_contest(socket);
	FOR_EACH_SOCKET(node)
	if (is_chosen(socket_of(node)))
		begin(socket_of(node), PIN_HAND_OVER);
	pin_await(NULL, is_leaving);
}

static bool delays_fork(struct socket *socket)
{
	return socket->entry.descriptors && !stream_is_settled(socket) &&
	       now_ns() < socket->stream.fork_ns;
}

void pin_for_fork(void)
{
	FOR_EACH_SOCKET(node)
	{
		struct socket *socket = socket_of(node);

		if (!socket->is_managed || !socket->entry.descriptors || socket->stream.fork_ns)
			continue;
		socket->stream.fork_ns = now_ns() + FORK_PATIENCE_NS;
		socket->stream.is_hurried = true;
		meeting_end(socket);
		link_ask_to_leave(&socket->stream);
		stream_review(socket);
	}
	pin_await(NULL, delays_fork);
}

/* What is lost already needs no waiting for. */
static bool is_unflushed(struct socket *socket)
{
	struct stream *stream = &socket->stream;
	/* A peer that has not answered our STOP may be stopped, and can do without us. */
	bool is_parting = stream->link &&
			  (stream->got_stop || (stream->sent_closed && stream->path != PATH_SM)) &&
			  !stream->got_closed;

	return socket->is_managed && ((stream->out != OUT_LOST && stream_is_at_risk(stream)) ||
				      is_parting || stream->to_skip);
}

void pin_flush(void)
{
	pin_await(NULL, is_unflushed);
	streams_set_ending(streams_are_ending());
	FOR_EACH_SOCKET(node)
	{
		socket_of(node)->stream.has_written = false;
		stream_review(socket_of(node));
	}
}
