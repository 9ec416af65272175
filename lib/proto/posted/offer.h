/*
 * Long messages at their sender. One waits outside the connection's line of operations until it is
 * pulled, so that it holds up no other and starts no send timeout. Lock held.
 */
#ifndef PROTO_POSTED_OFFER_H
#define PROTO_POSTED_OFFER_H

#include "proto/posted/exchange.h"

enum offer_state {
	OFFER_PARKED,
	OFFER_WITHDRAWN, /* cancelled, and still owed its one pull */
	OFFER_PULLED,
	OFFER_QUEUED /* wholly; its receive can be cancelled until that is consumed */
};

struct offer {
	struct table_entry id; /* 0 for a flush, which only waits for those before it */
	struct list member;
	struct event *operation;
	uint64_t length; /* of the message, and then of what is wanted of it */
	uint64_t issued;
	enum offer_state state;
	size_t size;
	struct scatter scatter;
	struct iovec parts[];
};

/* For a send or a flush. NULL without memory. */
struct offer *offer_new(struct event *operation, const cci_op_t *op, uint64_t length);
void offer_free(struct offer *offer);
/* Gives its operation a slot, and has it wait. */
void offer_park(struct offer *offer);

/* NULL if there is none. */
struct offer *offer_find(const struct connection *connection, uint64_t id);
/* Completes one that waits. */
void offer_conclude(struct offer *offer, cci_status_t status);

/* The operation's, if it has been pulled and is not over; otherwise NULL. */
struct offer *offer_of(const struct event *operation);
/* Tells the peer that one which waits is void, and cancels its operation. False without memory. */
bool offer_withdraw(struct offer *offer);

/* The fence_serial for an op that is being posted, which may have an offer of its own. */
static inline uint64_t offers_fence(const struct endpoint *endpoint, const cci_op_t *op,
				    const struct offer *own)
{
	if (!(op->flags & CCI_FLAG_FENCE))
		return 0;
	return own ? own->id.key : office_of(endpoint)->last_serial + 1;
}

/* Whether any with a lower id has yet to be received.  */
bool offers_precede(struct connection *connection, uint64_t serial);

/* Queues as much of what has been pulled as the lane has room for. */
void offers_issue(struct connection *connection);
/* Leaves their operations in line, to be failed. */
void offers_abort(struct connection *connection);

enum frame_verdict offer_pull_begin(struct connection *connection, enum lane lane,
				    struct reader *fields, uint32_t length);

#endif
