/* A connection's state for posted operations, which is made when it is first needed. Lock held. */
#ifndef PROTO_POSTED_EXCHANGE_H
#define PROTO_POSTED_EXCHANGE_H

#include "proto/atomic.h"
#include "proto/posted/call.h"

struct exchange {
	struct connection *connection;
	struct source *source; /* its own, or its peer's */
	struct source own_source;

	/* These are for a managed connection. */
	struct peer *peer;     /* NULL for an inquiry */
	struct list with_peer; /* of its connections that have not ended */
	struct peer *called;   /* the entry for which this side made the call; kept allocated */
	struct peer *claimant; /* whom this side's inquiry is about, while that matters */
	struct call call;      /* the other side's */
	uint64_t proof;	       /* to answer that with */
	uint16_t callers_port; /* as it claims */
	bool is_spare;	       /* the caller is expected to close it */
	/* It crossed a call of this side's, so its end is no news unless it has been used. */
	bool is_tentative;
	uint64_t bytes_at_open;

	struct list offers; /* that are not matched, among the flushes that wait for them */
	struct list pulled; /* offers with data still to queue */
	struct list queued; /* offers with data still to be consumed */
	struct list withdrawn;
	bool has_unflushed; /* an operation was posted after the latest flush */

	struct receive *receiving;   /* the short message that is arriving goes here, */
	struct unexpected *arriving; /* or here, or nowhere */
	struct list pulling; /* receives that await a long one's data, in the order of that */
	uint32_t pulled_frame_bytes;
	uint64_t awaited_offset,
		awaited_since_ns; /* where the data that receives wait for last stood */

	struct atomic_sink atomics[REQUEST_LANES];
};

static inline struct exchange *exchange_of(struct connection *connection)
{
	return protocol_state_of(connection)->exchange;
}

static inline bool exchange_has_work(struct connection *connection)
{
	return connection->operations.head || !list_is_empty(&exchange_of(connection)->offers);
}

struct exchange *exchange_make(struct connection *connection);

/* NULL without memory. The endpoint of a connection that has one has an office. */
static inline struct exchange *exchange_get(struct connection *connection)
{
	return exchange_of(connection) ? exchange_of(connection) : exchange_make(connection);
}

/* Fails the receives that name the source, and drops its messages. Not from an upcall. */
void source_disown(struct office *office, struct source *source);

/* For the protocol's table. */
bool exchange_awaits_peer(struct connection *connection);
void exchange_disown(struct connection *connection);
bool exchange_abort(struct connection *connection, cci_status_t status);
void exchange_free(struct connection *connection);
void exchange_free_event(struct event *event);

#endif
