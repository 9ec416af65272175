/*
 * Who moves an endpoint's traffic, and when: the lock, the turn, the lease and send batching.
 * Everything but start, stop and lock needs the lock.
 */
#ifndef CORE_ENGINE_H
#define CORE_ENGINE_H

#include "core/connection.h"
#include "core/progress.h"
#include "sys/lock.h"

enum {
	SENDS_BEFORE_A_RUN = 2
};

struct engine {
	struct lock lock;
	bool shielded;	  /* the holder cannot be cancelled until it unlocks */
	int cancel_state; /* what it had before */
	const struct progress_plugin *threads;
	struct progress *progress;
	bool listening; /* the receive thread is not parked */
	uint64_t now_ns;
	uint64_t lease_end_ns;
	uint64_t alarm_ns; /* what the progress thread's timer is set to */

	uint64_t flush_due_ns; /* NEVER unless something is being held back */
	uint64_t held_ns;      /* when something last was */
	uint64_t flushed_ns;
	uint64_t batch_bytes;
	const struct connection *last_sender;
	uint32_t run;	    /* sends since the last poll */
	bool events_remain; /* the program took an event, and more were queued */
	bool promised_more;
	bool acks_may_lag; /* the last turn left them for replies to carry */

	struct link *quick_link; /* NULL unless calls may take the ways of quick.h */
	uint64_t quick_ticks;	 /* since when */
	uint32_t quick_takes;	 /* events taken since the last turn */
	bool quick_is_prolonged;
};

cci_status_t engine_start(struct endpoint *endpoint);
void engine_stop(struct endpoint *endpoint);

/* System calls are cancellation points, and a thread must not die with the lock. */
static inline void engine_shield(struct engine *engine)
{
	if (!engine->shielded)
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &engine->cancel_state);
	engine->shielded = true;
}

/* Reads the clock into now_ns. Every path to a system call starts here, so it also shields. */
uint64_t engine_clock(struct endpoint *endpoint);
uint64_t engine_deadline_ns(const struct endpoint *endpoint);

/* A turn for a caller that wants events: takes the lease. Returns whether anything arrived. */
bool engine_poll(struct endpoint *endpoint);
/*
 * Takes the lease for a caller that has had the last of the receive thread's events. Otherwise a
 * thread that preempts it at every arrival would keep it from ever polling an empty queue.
 */
void engine_take_over(struct endpoint *endpoint);
/* A turn for any other caller. */
void engine_help(struct endpoint *endpoint);
/* A turn for a caller that will now sleep: deadlines go back to the progress thread. */
void engine_before_sleep(struct endpoint *endpoint);
/* Someone is about to sleep on the descriptors. It may bring the deadline forward to now. */
void engine_arm(struct endpoint *endpoint);
/* Transmits what is queued, and sets the alarm. */
void engine_flush(struct endpoint *endpoint);
/* The same at the next turn, or shortly. The clock must have been read. */
void engine_flush_soon(struct endpoint *endpoint);

/* Sends a new operation's frames at once, unless there is evidence that more are coming. */
void engine_submit(const struct connection *connection, int flags, uint64_t bytes,
		   bool follows_others);
/* For a poller that is busy with events that it has: flushes, and polls if the lease is low. */
void engine_keep_up(struct endpoint *endpoint);
/* The same where a flush costs a system call: only what the alarm would soon ring for. */
void engine_keep_alarm_away(struct endpoint *endpoint);
/* If so, the alarm is near already, and holding a send back needs no system call. */
bool engine_has_held_lately(const struct engine *engine);
/* Gives free receive buffers to the connections that wait for them. */
void engine_feed_starved(struct endpoint *endpoint);

#endif
