/*
 * The program's epoll sets, here called pollers, and their interests in its sockets. While a socket
 * is managed, the shim holds those interests in the kernel's place. Guard held.
 */
#ifndef PRELOAD_INTEREST_H
#define PRELOAD_INTEREST_H

#include "preload/socket.h"

#include <sys/epoll.h>

enum {
	ANY_DESCRIPTOR = -1
};

struct poller {
	struct entry entry;

	/* Waiters use these without the guard. */
	_Atomic uint32_t plain_waits; /* in the kernel, where they would miss a held interest */
	_Atomic uint32_t held_count;
	_Atomic bool is_inherited; /* and not used since */
	_Atomic bool was_nudged;

	int nudge; /* an eventfd in the set that gets the plain waits out, or -1 */
	uint32_t callers;
	bool is_exposed; /* something else waits on it, which only the kernel can wake */
	bool kernel_goes_first;
	struct list member;
	struct list interests;
	struct list ready; /* held ones that may have events */
};

static inline struct poller *poller_at(int fd)
{
	return table_has(fd, ENTRY_POLLER) ? (struct poller *)table_get(fd) : NULL;
}

void poller_track(int fd);
void poller_lose_descriptor(struct poller *poller, int fd);
/* These pin its sockets, the first its later ones too, and drop the guard. */
void poller_expose(struct poller *poller);
void poller_claim(struct poller *poller);

/* epoll_ctl for a socket. Gives 0 or a negative errno, and may drop the guard. */
int poller_control(int epoll_fd, int operation, int fd, struct epoll_event *event);
/* The events of the held interests. */
int poller_collect(struct poller *poller, struct epoll_event *events, int capacity);
/* Takes the nudge's out of the kernel's events, and gives how many are left. It needs no guard. */
int poller_sift(const struct poller *poller, struct epoll_event *events, int count);
/* A plain wait ends, or goes on after a signal. Guard not held. */
void poller_count_wait(struct poller *poller, bool is_waiting);
/* Drops the guard. */
void pollers_await_nudges(void);
void pollers_abandon(void);

void interests_hold(struct socket *socket);
void interests_hand_back(struct socket *socket);
void interests_stir(struct socket *socket, uint32_t events);
/* Forgets those that were made through the descriptor. */
void interests_drop(struct socket *socket, int fd);
bool interests_name(const struct socket *socket, int fd);
uint32_t interests_one_shot(const struct socket *socket);

#endif
