/*
 * How the program's threads wait for managed sockets. One may spin. Of those that sleep, one waits
 * on the watch and does the work for all, and each has a bell that the others ring. Guard held.
 */
#ifndef PRELOAD_SLEEP_H
#define PRELOAD_SLEEP_H

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	WAIT_SPARE_FDS = 2
};

struct wait {
	uint64_t subjects; /* a union of subject_bit */
	uint64_t deadline_ns;
	struct pollfd *fds; /* for the kernel to watch, followed by spare ones */
	nfds_t fd_count;
	const sigset_t *mask; /* or NULL */
};

enum wake {
	WAKE_NEWS, /* which may be about something else */
	WAKE_TIMEOUT,
	WAKE_SIGNAL
};

/* Of a socket or a poller. Many have the same. */
static inline uint64_t subject_bit(const void *subject)
{
	return UINT64_C(1) << ((uint64_t)(uintptr_t)subject * UINT64_C(0x9e3779b97f4a7c15) >> 58);
}

/* Polls the carriers for a thread of the program's. */
void sleepers_poll(void);
/* The guard is dropped meanwhile, and the thread can be cancelled. */
enum wake sleepers_wait(const struct wait *wait);
/* The same, but it first looks for a signal and at the time, as poll does after its descriptors. */
enum wake sleepers_check(const struct wait *wait);
void sleepers_wake(const void *subject);
/* Whether one of the program's threads would notice the watch's news. */
bool sleepers_are_watching(void);

/* Wakes all, waits until none uses a descriptor of ours, and closes the bells. Drops the guard. */
void sleepers_give_up_descriptors(void);
void sleepers_abandon(void);

#endif
