/* The program's epoll sets. Guard held. */
#ifndef PRELOAD_POLLER_H
#define PRELOAD_POLLER_H

#include "preload/table.h"
#include "util/list.h"

#include <sys/epoll.h>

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

/* It has come to hold an interest, or has let one go. */
void poller_nudge(struct poller *poller);
void poller_review_nudge(struct poller *poller);
/* Takes the nudge's out of the kernel's events, and gives how many are left. It needs no guard. */
int poller_sift(const struct poller *poller, struct epoll_event *events, int count);
/* A plain wait ends, or goes on after a signal. Guard not held. */
void poller_count_wait(struct poller *poller, bool is_waiting);
/* Drops the guard. */
void pollers_await_nudges(void);
void pollers_abandon(void);

#endif
