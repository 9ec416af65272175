/*
 * One of the program's TCP sockets. At first it is *plain*: calls go to the kernel, and the shim
 * only counts their bytes. Once its peer has answered it is *managed*: calls take the guard and go
 * through its stream, whichever way the bytes travel. All of this needs the guard.
 */
#ifndef PRELOAD_SOCKET_H
#define PRELOAD_SOCKET_H

#include "preload/meeting.h"
#include "preload/stream.h"
#include "preload/table.h"
#include "util/list.h"

#include <stdatomic.h>

struct socket {
	struct entry entry;

	/* The gate uses these without the guard. */
	_Atomic bool is_managed;
	_Atomic bool is_pinned;			       /* to TCP, for good */
	_Atomic uint32_t plain_calls[DIRECTION_COUNT]; /* under way; recycling leaves them alone */
	_Atomic uint64_t tcp_bytes[DIRECTION_COUNT];
	_Atomic uint64_t work;
	_Atomic uint64_t next_try;   /* the work at which to look for the peer */
	struct share *_Atomic share; /* if it has been through a fork */

	struct sheet *sheet; /* that the share is on */
	uint32_t callers;    /* in a managed call, which keeps it open as the kernel would */
	uint32_t tries;
	bool holds_share;   /* and counts among its holders */
	bool has_connected; /* and was not accepted */
	bool awaits_rearm;  /* the next try is up to its one-shot interest */
	bool is_with_peer;  /* whose shim may hold it open for a moment more, and no child does */
	bool expects_event; /* that ends a cci_connect or cci_accept, with this as its context */
	struct list member;
	struct list attended; /* by the keeper */
	struct list interests;
	struct meeting meeting;
	struct stream stream;
};

/* All that are open, or still closing. */
extern struct list sockets;

#define FOR_EACH_SOCKET(node) LIST_FOR_EACH (node, &sockets)

static inline struct socket *socket_of(struct list *member)
{
	return CONTAINER_OF(member, struct socket, member);
}

/* It needs no guard. */
static inline struct socket *socket_at(int fd)
{
	struct entry *entry = table_get(fd);

	return entry && entry->kind == ENTRY_SOCKET ? (struct socket *)entry : NULL;
}

void socket_track(int fd, bool has_connected);
/* The table has let go of one of its descriptors, which is about to be closed if it is open. It may
 * drop the guard. */
void socket_lose_descriptor(struct socket *socket, int fd, bool is_open);

bool socket_manage(struct socket *socket);
/* Its stream has nothing left. It becomes plain again, or ends if it has been closed. */
void socket_release(struct socket *socket);
uint32_t sockets_managed(void);
/* Tells whoever waits for it to look again. The events are poll's. */
void socket_stir(struct socket *socket, uint32_t events);

/* The library has closed, or is a parent's, and will raise no more events. */
void sockets_expect_nothing(void);
/* In a forked child, all are plain. */
void sockets_abandon(void);

#endif
