/* An endpoint: its transports, its connections and everything that they share, under one lock. */
#ifndef CORE_ENDPOINT_H
#define CORE_ENDPOINT_H

#include "core/connection.h"
#include "core/counter.h"
#include "core/ending.h"
#include "core/engine.h"
#include "core/link.h"
#include "core/liveness.h"
#include "core/operation.h"
#include "core/region.h"
#include "core/stash.h"
#include "core/survey.h"
#include "core/uri.h"
#include "core/waiters.h"
#include "util/siphash.h"

#include <sched.h>

enum {
	ENDPOINT_MAX_LINKS = MEMBER_COUNT,
	ENDPOINT_MAX_DESCRIPTORS = ENDPOINT_MAX_LINKS * CCI_CTP_MAX_DESCRIPTORS
};

struct endpoint {
	struct cci_endpoint public; /* first, so that a cci_endpoint_t * converts */
	bool inherited;		    /* this is a forked child's copy, and unusable */
	bool closing;		    /* it takes no new connection, and those that it has linger */
	bool device_failed;
	struct event *device_lost; /* the event, between a transport's word and the next turn */
	struct engine engine;
	struct events events;
	struct waiters waiters;
	struct timers timers;
	struct pool pool;
	struct stash_budget stash_budget;
	struct regions regions;
	struct counters counters;
	const struct protocol *protocol;
	void *protocol_state; /* NULL until it is needed */
	struct timer protocol_timer;
	const struct device *device;

	struct list connections;
	struct list starved;
	uint32_t live_connections; /* those that a transport holds */
	uint32_t pending_connections;
	uint32_t pings, inquiries; /* connections that count as neither */
	uint32_t send_timeout_us, keepalive_us, linger_us;
	uint32_t posted_limit, unexpected_limit;
	bool has_addresses;
	cci_stats_t stats;

	uint32_t link_count;
	struct link links[ENDPOINT_MAX_LINKS];
	uint32_t descriptor_count;
	int descriptors[ENDPOINT_MAX_DESCRIPTORS];

	struct ending ending;
	struct event *failure_event;	 /* made in advance */
	struct cci_ctp_keyring *keyring; /* NULL unless the device has a key */
	struct siphash_key random_key;
	uint64_t random_count;
	struct stream_requests stream_requests;
	bool retiring;		 /* under the library's lock: it is being destroyed */
	struct cci_group *group; /* under the library's lock */
	struct list in_group;	 /* under the group's */
	struct list member;	 /* of the library's endpoints */
	uint64_t identity;	 /* random, public, and not 0 */
	uint64_t host_id;	 /* if it is an auto endpoint */
	char uri[URI_BYTES];
	struct bookmark bookmarks[SURVEY_BOOKMARKS];
};

struct endpoint_plan {
	const struct device *device;
	const struct protocol *protocol;
	const struct progress_plugin *threads;
	struct cci_ctp_binding binding;
	union cci_ctp_address advertised;
	bool with_handle;
	bool is_single_threaded;
	bool has_addresses;
};

/* The caller of these three does not hold the endpoint's lock. */
cci_status_t endpoint_create(const struct endpoint_plan *plan, struct endpoint **made);
void endpoint_free(struct endpoint *endpoint);
/* In a forked child: lets go of the parent's descriptors, apart from the program's handle. */
void endpoint_abandon(struct endpoint *endpoint);

/* Lock held. Ends every connection and raises the event. Not from an upcall. */
void endpoint_fail_device(struct endpoint *endpoint);
/* Lock held. Unpredictable to peers. */
uint64_t endpoint_random(struct endpoint *endpoint);

/* Also while it closes: a peer may hold back its last messages until it has the answer. */
static inline bool endpoint_answers_inquiries(const struct endpoint *endpoint)
{
	return endpoint->has_addresses && !endpoint->device_failed &&
	       (!endpoint->closing || endpoint->live_connections);
}

static inline void endpoint_lock(struct endpoint *endpoint)
{
	lock_take(&endpoint->engine.lock);
}

static inline void endpoint_unlock(struct endpoint *endpoint)
{
	const struct waiters *waiters = &endpoint->waiters;

	if (waiters_handle_is_live(waiters) || waiters->leader_asleep || waiters->followers)
		waiters_publish(endpoint);

	bool shielded = endpoint->engine.shielded;
	int cancel_state = endpoint->engine.cancel_state;

	endpoint->engine.shielded = false;
	lock_release(&endpoint->engine.lock);
	if (shielded)
		pthread_setcancelstate(cancel_state, NULL);
}

/* For callers that come straight back: the mutex is unfair, so they could starve the others. */
static inline void endpoint_unlock_politely(struct endpoint *endpoint)
{
	bool contended =
		atomic_load_explicit(&endpoint->engine.lock.contenders, memory_order_relaxed);

	endpoint_unlock(endpoint);
	if (contended)
		sched_yield();
}

/* Tells the transport that the connection has work, a set of cci_ctp_work. Lock held. */
static inline void connection_notify(struct connection *connection, uint32_t work)
{
	link_stir(connection->link)->send(&connection->ctp, work);
}

#endif
