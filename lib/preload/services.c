#include "preload/services.h"

#include "preload/carrier.h"
#include "preload/guard.h"
#include "preload/interest.h"
#include "preload/keeper.h"
#include "preload/own.h"
#include "preload/pin.h"
#include "preload/share.h"
#include "preload/sleep.h"
#include "preload/watch.h"

static bool is_stopping;

/* Sockets whose peers have gone can stay managed, for the sake of their unread bytes. */
static void close_all(void)
{
	sleepers_give_up_descriptors();
	FOR_EACH_SOCKET(node)
	{
		struct socket *socket = socket_of(node);

		if (!socket->is_managed)
			continue;
		peer_release(&socket->stream.peer);
		if (!queue_return_events(&socket->stream.unread)) {
			queue_clear(&socket->stream.unread);
			stream_reset(socket);
		}
	}
	carriers_close();
	sockets_expect_nothing();
	watch_close();
}

static void close_when_idle(void)
{
	if (is_stopping)
		return;
	is_stopping = true;
	close_all();
	is_stopping = false;
}

bool services_start(void)
{
	if (watch_fd() >= 0)
		return keeper_start(close_when_idle);
	if (!watch_open())
		return false;
	FOR_EACH_SOCKET(node)
	if (socket_of(node)->is_managed)
		(void)watch_socket(socket_of(node));
	return keeper_start(close_when_idle);
}

bool services_are_stopping(void)
{
	return is_stopping;
}

static bool uses_services(struct socket *socket)
{
	return socket->is_managed &&
	       (socket->stream.link || !stream_is_settled(socket) || !socket->entry.descriptors);
}

/* A thread that is blocked on a closed socket would keep our copy open for ever. */
static void let_go(struct socket *socket)
{
	if (!socket->is_managed) {
		meeting_end(socket);
		return;
	}
	/* Without a keeper, no child could ask for it later. */
	socket->stream.is_demanded |= share_has_heirs(socket);
	socket->stream.needs_kernel = true;
	socket->stream.is_hurried = true;
	if (!socket->entry.descriptors && socket->callers)
		stream_reset(socket);
	stream_leave(socket);
}

void services_evict(void)
{
	while (is_stopping || carriers_are_loading())
		guard_sleep(100 * MICROSECOND);
	is_stopping = true;
	FOR_EACH_SOCKET(node)
	let_go(socket_of(node));
	pin_await(NULL, uses_services);
	pollers_await_nudges();
	keeper_stop();
	close_all();
	carriers_unload();
	own_close_all();
	is_stopping = false;
}

void services_abandon(void)
{
	is_stopping = false;
	streams_set_ending(false);
	watch_close();
	sockets_abandon();
	pollers_abandon();
	sleepers_abandon();
	keeper_abandon();
	carriers_abandon();
	own_close_all();
}
