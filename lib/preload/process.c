#include "preload/process.h"

#include "preload/calls/forks.h"
#include "preload/calls/real.h"
#include "preload/carrier.h"
#include "preload/clock.h"
#include "preload/descriptors.h"
#include "preload/guard.h"
#include "preload/keeper.h"
#include "preload/link.h"
#include "preload/pin.h"
#include "preload/rules.h"
#include "preload/services.h"
#include "preload/share.h"
#include "preload/sleep.h"
#include "preload/stats.h"
#include "preload/watch.h"

#define ANSWER_NS (100 * MILLISECOND)

static bool is_any(const struct socket *socket)
{
	return socket->entry.descriptors > 0;
}

static bool survives_exec(const struct socket *socket)
{
	if (socket->entry.descriptors == 1)
		return !(fcntl(socket->entry.fd, F_GETFD) & FD_CLOEXEC);
	for (int fd = 0; socket->entry.descriptors && fd < table_end(); fd++)
		if (table_get(fd) == &socket->entry && !(fcntl(fd, F_GETFD) & FD_CLOEXEC))
			return true;
	return false;
}

static bool may_have_heirs(const struct socket *socket)
{
	return socket->is_managed && share_has_heirs(socket);
}

/* A child of a raw clone has our memory or a copy, but none of our threads. */
static bool can_act(void)
{
	return !this_thread.is_inside && table_end() && getpid() == process_id;
}

void process_prepare_spawn(void)
{
	if (!can_act())
		return;

	GUARD_SCOPE;

	pin_sockets(survives_exec);
}

/* Its last message also carries the acks that the peer is still owed. */
static void take_leave(struct socket *socket)
{
	if (socket->is_managed && socket->stream.link)
		link_send(&socket->stream, MESSAGE_CREDIT, NULL, 0);
}

static bool any_awaits_answer(void)
{
	FOR_EACH_SOCKET(node)
	{
		const struct stream *stream = &socket_of(node)->stream;

		if (socket_of(node)->is_managed && stream->link && stream->sent_stop &&
		    !stream->got_stop && !stream->sent_closed && !stream->got_closed)
			return true;
	}
	return false;
}

static void prepare_end(void)
{
	pin_sockets(may_have_heirs);
	/* Bytes that have gone back to TCP are there for any reader. */
	for (uint64_t end_ns = now_ns() + ANSWER_NS; any_awaits_answer() && now_ns() < end_ns;
	     watch_look())
		guard_sleep(100 * MICROSECOND);
	streams_set_ending(true);
	if (sockets_managed())
		sleepers_poll();
	FOR_EACH_SOCKET(node)
	take_leave(socket_of(node));
	if (sockets_managed())
		sleepers_poll();
	pin_flush();
	FOR_EACH_SOCKET(node)
	{
		struct socket *socket = socket_of(node);

		if (socket->is_managed && socket->stream.peer.echo.bytes)
			peer_release(&socket->stream.peer);
		share_set_held(socket, false);
	}
}

void process_prepare_exec(void)
{
	if (!can_act())
		return;

	GUARD_SCOPE;

	pin_sockets(survives_exec);
	prepare_end();
}

int process_resume(int result)
{
	if (!can_act())
		return result;

	GUARD_SCOPE;

	streams_set_ending(false);
	FOR_EACH_SOCKET(node)
	{
		share_set_held(socket_of(node), true);
		stream_review(socket_of(node));
	}
	return result;
}

/* The caller may be a handler that has interrupted the allocator, so it waits for no lock. */
void process_prepare_exit(void)
{
	if (!can_act() || keeper_run(prepare_end) || !guard_try_enter())
		return;
	FOR_EACH_SOCKET(node)
	share_set_held(socket_of(node), false);
	guard_leave();
}

static bool is_managed(const struct socket *socket)
{
	return socket->is_managed && socket->entry.descriptors;
}

void process_prepare_daemon(void)
{
	if (!can_act())
		return;

	GUARD_SCOPE;

	pin_sockets(is_managed);
	pin_flush();
}

void process_turn_off(void)
{
	if (this_thread.is_inside)
		return;

	GUARD_SCOPE;

	shim_is_on = false;
	pin_sockets(is_any);
	services_evict();
}

__attribute__((constructor)) static void start(void)
{
	const int error = errno;

	real_resolve();
	process_id = getpid();
	stats_open();
	carriers_note_environment();
	(void)at_quick_exit(process_prepare_exit);
	shim_is_on = rules_load(program_invocation_short_name, "libcci-preload") &&
		     (rules_allow_any() || stats) && forks_watch();
	errno = error;
}

__attribute__((destructor)) static void stop(void)
{
	process_prepare_exit();
}
