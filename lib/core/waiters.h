/* Threads that wait inside the library, and the OS handle for those that wait outside it. */
#ifndef CORE_WAITERS_H
#define CORE_WAITERS_H

#include <cci.h>
#include <pthread.h>
#include <stdbool.h>

/* How long a wait polls before it sleeps. */
#define SPIN_NS (50 * MICROSECOND)

struct endpoint;

/* The first sleeper, the leader, waits on the transport itself; the others on the condition. */
struct waiters {
	bool news; /* something that a waiter may want has happened */
	bool leader_asleep;
	bool leader_woken;
	bool has_handle; /* its own, or its group's */
	bool handle_raised;
	uint32_t handle_paused; /* the option */
	uint32_t followers;
	uint32_t callers; /* in waiters_wait, asleep or not */
	int wake_fd;	  /* an eventfd for the leader */
	int handle_fd;	  /* an epoll set over the transports and queue_fd, or -1 */
	int queue_fd;	  /* an eventfd, readable while events are queued */
	pthread_cond_t condition;
};

struct wait {
	bool (*is_over)(const void *subject);
	const void *subject;
	uint64_t deadline_ns;
	bool cancellable; /* the caller has nothing to clean up */
};

/* The endpoint or group on which this thread waits. Only a signal handler can find one here. */
extern _Thread_local const void *waiters_awaited;

/* Whether the program may be asleep on the OS handle. */
static inline bool waiters_handle_is_live(const struct waiters *waiters)
{
	return waiters->has_handle && !waiters->handle_paused;
}

void waiters_init(struct waiters *waiters);
cci_status_t waiters_open(struct endpoint *endpoint, bool with_handle);
void waiters_close(struct waiters *waiters);

/* Makes queue_fd now, since a later wait may find that no descriptor can be had. Lock held. */
cci_status_t waiters_prepare_for_group(struct waiters *waiters);
/* From now on the program may sleep on the handle of the endpoint's group. Lock held. */
void waiters_use_group_handle(struct endpoint *endpoint);
/* Adds what an endpoint's OS handle watches to an epoll set. Sets errno if it fails. */
bool waiters_watch(const struct endpoint *endpoint, int epoll_fd);

/* Makes the OS handle readable until the next publish. Lock held. */
void waiters_raise_handle(struct endpoint *endpoint);

/* Lock held. */
void waiters_pause_handle(struct endpoint *endpoint, bool is_paused);

/* Brings the OS handle up to date and wakes sleepers that have news. Lock held. */
void waiters_publish(struct endpoint *endpoint);

/* Polls, then sleeps, until it is over (true) or the deadline. Lock held, and dropped meanwhile. */
bool waiters_wait(struct endpoint *endpoint, struct wait wait);

#endif
