/* A connect's attempts at its peer, by one route after another, until one is answered. Lock held.
 */
#ifndef CORE_DIAL_H
#define CORE_DIAL_H

#include "core/auto/members.h"
#include "core/connection.h"
#include "util/tickets.h"

struct route {
	struct link *link;
	union cci_ctp_address peer;
	uint64_t patience_ns; /* with a silent peer, if there are other routes */
};

struct ways {
	uint32_t count;
	struct route routes[MEMBER_COUNT]; /* best first */
	char peer_name[CCI_CTP_URI_BYTES]; /* for a transport that names itself */
};

struct connect_call {
	struct ways ways;
	const void *data;
	uint32_t data_len;
	cci_conn_attribute_t attribute;
	const void *context;
	bool is_managed, is_inquiry;
	uint64_t timeout_ns; /* or NEVER */
};

enum dial_state {
	DIAL_WAITING,	/* no transport holds the connection */
	DIAL_TRYING,	/* the request has not left, so the attempt can be given up */
	DIAL_RETURNING, /* the server is there: the better routes get a second look */
	DIAL_COMMITTED
};

struct dial {
	struct ways ways;
	enum dial_state state;
	uint32_t route;
	uint32_t proven_route;	/* by which the server was found in this round; 0 if it was not */
	uint32_t silent_routes; /* a bit for each that has used up its patience in this round */
	uint32_t rounds;
	struct held_tickets held; /* of the servers that its request has left for by a pipe */
	uint64_t round_start_ns;
	uint64_t due_ns;
	uint32_t data_len;
	uint8_t data[];
};

/* Makes the first attempt. */
cci_status_t dial_start(struct connection *connection, const struct connect_call *call);
/* The transport has forgotten an attempt that nobody answered. */
void dial_again_later(struct connection *connection);
/* The upcall reached. */
bool dial_reached(struct connection *connection);
/* It is due. Not from an upcall. */
void dial_review(struct connection *connection);
void dial_finish(struct connection *connection);

static inline uint64_t dial_due_ns(const struct connection *connection)
{
	return connection->dial ? connection->dial->due_ns : NEVER;
}

/* Whether another route is tried if this one fails. */
static inline bool dial_can_move_on(const struct connection *connection)
{
	return connection->dial && connection->dial->ways.count > 1 &&
	       connection->dial->state != DIAL_COMMITTED;
}

#endif
