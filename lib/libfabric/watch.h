/* What queues and counters share: the ports that feed one, and the means to sleep until it is fed.
 */
#ifndef LIBFABRIC_WATCH_H
#define LIBFABRIC_WATCH_H

#include "libfabric/provider.h"

struct port;

struct watch {
	enum fi_wait_obj wait_obj;
	int epoll_fd; /* over the bell and the ports' handles; -1 for FI_WAIT_NONE */
	int bell_fd;

	struct lock lock;
	struct list feeds;
	bool has_handles;

	struct lock news_lock; /* for these, and for its owner's entries */
	uint32_t sleepers;
	bool is_ringing;
};

struct wait {
	/* Called after each progress. It may be told that the thread is about to sleep. */
	bool (*is_over)(void *subject, bool will_sleep);
	void *subject;
	int timeout_ms; /* negative for ever */
	bool is_rare; /* look now and then, since giving the ports handles would slow their messages
		       */
};

int watch_open(struct watch *watch, enum fi_wait_obj wait_obj);
void watch_close(struct watch *watch);
/* For FI_GETWAIT and FI_GETWAITOBJ. */
int watch_control(struct watch *watch, int command, void *argument);

/* A port may be added several times. The port's lock is not held. */
int watch_add(struct watch *watch, struct port *port);
void watch_remove(struct watch *watch, const struct port *port);

void watch_progress(struct watch *watch);
/* The same for a thread that may now sleep on the descriptor. */
void watch_progress_for_sleep(struct watch *watch);
/* Gives 0, -FI_ETIMEDOUT, -FI_EINTR or another error. */
int watch_wait(struct watch *watch, const struct wait *wait);

/* The news lock is held for these. */
void watch_ring(struct watch *watch);
void watch_hush(struct watch *watch);

#endif
