#include "preload/socket.h"

#include "preload/interest.h"
#include "preload/own.h"
#include "preload/pin.h"
#include "preload/rules.h"
#include "preload/share.h"
#include "preload/sleep.h"
#include "preload/watch.h"

#include <stdlib.h>

struct list sockets = {&sockets, &sockets};

static struct list spares = {&spares, &spares};
static uint32_t managed_count;

static bool is_unused(const struct socket *socket)
{
	return !socket->plain_calls[INWARD] && !socket->plain_calls[OUTWARD] && !socket->callers &&
	       !socket->expects_event;
}

static struct socket *take_spare(void)
{
	if (list_is_empty(&spares))
		return NULL;

	struct socket *socket = socket_of(spares.next);

	list_remove(&socket->member);
	if (is_unused(socket))
		return socket;
	list_append(&spares, &socket->member);
	return NULL;
}

void socket_track(int fd, bool has_connected)
{
	struct socket *socket = take_spare();

	if (!socket)
		socket = calloc(1, sizeof(*socket));
	if (!socket)
		return;
	share_drop(socket);
	socket->entry.fd = fd;
	socket->entry.descriptors = 1;
	socket->is_pinned = false;
	socket->tcp_bytes[INWARD] = 0;
	socket->tcp_bytes[OUTWARD] = 0;
	socket->work = 0;
	socket->next_try = rules.move_after;
	socket->tries = 0;
	socket->has_connected = has_connected;
	socket->awaits_rearm = false;
	socket->is_with_peer = false;
	list_init(&socket->interests);
	list_append(&sockets, &socket->member);
	table_set(fd, &socket->entry);
}

static void retire(struct socket *socket)
{
	meeting_end(socket);
	share_set_held(socket, false);
	if (is_unused(socket))
		share_drop(socket);
	list_remove(&socket->member);
	list_append(&spares, &socket->member);
}

static bool is_closing(struct socket *socket)
{
	return socket->is_managed && !socket->callers;
}

/* The stream may need the socket for a while after the program has closed it. */
static void keep_a_copy(struct socket *socket)
{
	int copy = own_copy(socket->entry.fd);

	/* Without one, the close has to wait. */
	if (copy < 0 && socket->entry.fd >= 0) {
		socket->plain_calls[INWARD]++;
		pin_await(socket, is_closing);
		socket->plain_calls[INWARD]--;
	}
	if (!socket->is_managed)
		return;
	if (copy < 0)
		stream_reset(socket);
	socket->entry.fd = copy;
	(void)watch_socket(socket);
	stream_review(socket);
}

void socket_lose_descriptor(struct socket *socket, int fd, bool is_open)
{
	struct entry *entry = &socket->entry;

	if (is_open && entry->descriptors == 1 && socket->is_with_peer)
		interests_withdraw(socket);
	interests_drop(socket, --entry->descriptors ? fd : ANY_DESCRIPTOR);
	if (entry->fd != fd)
		return;
	if (!is_open)
		entry->fd = -1;
	if (socket->is_managed)
		watch_forget(entry->fd);
	if (entry->descriptors) {
		entry->fd = table_find(entry);
		if (socket->is_managed && !watch_socket(socket))
			stream_leave(socket);
	} else if (socket->is_managed) {
		keep_a_copy(socket);
	} else {
		retire(socket);
	}
}

bool socket_manage(struct socket *socket)
{
	if (!share_begin_managing(socket))
		return false;
	if (!watch_socket(socket)) {
		share_end_managing(socket);
		return false;
	}
	stream_start(socket);
	socket->is_managed = true;
	managed_count++;
	interests_hold(socket);
	return true;
}

void socket_release(struct socket *socket)
{
	watch_forget(socket->entry.fd);
	list_remove(&socket->attended);
	peer_release(&socket->stream.peer);
	socket->is_managed = false;
	managed_count--;
	interests_hand_back(socket);
	share_end_managing(socket);
	sleepers_wake(socket);
	if (socket->entry.descriptors) {
		meeting_plan_return(socket);
		return;
	}
	if (table_has(socket->entry.fd, ENTRY_OWN))
		own_close(&socket->entry.fd);
	retire(socket);
}

uint32_t sockets_managed(void)
{
	return managed_count;
}

void socket_stir(struct socket *socket, uint32_t events)
{
	sleepers_wake(socket);
	interests_stir(socket, events);
}

void sockets_expect_nothing(void)
{
	FOR_EACH_SOCKET(node)
	socket_of(node)->expects_event = false;
	LIST_FOR_EACH (node, &spares)
		socket_of(node)->expects_event = false;
}

void sockets_abandon(void)
{
	managed_count = 0;
	sockets_expect_nothing();
	FOR_EACH_SOCKET(node)
	{
		struct socket *socket = socket_of(node);

		/* Even if it is on its way back to TCP, the child has to wait for that. */
		if (socket->is_managed && socket->share)
			socket->is_pinned = false;
		if (socket->is_managed)
			stream_abandon(&socket->stream);
		meeting_abandon(socket);
		list_remove(&socket->attended);
		socket->is_managed = false;
		socket->plain_calls[INWARD] = 0;
		socket->plain_calls[OUTWARD] = 0;
		socket->callers = 0;
		/* The parent has counted the child only for those that are open. */
		socket->holds_share &= socket->entry.descriptors > 0;
		if (!socket->entry.descriptors)
			retire(socket);
	}
}
