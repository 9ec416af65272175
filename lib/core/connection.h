/* A connection's life, from the handshake to its last reference. Lock held. */
#ifndef CORE_CONNECTION_H
#define CORE_CONNECTION_H

#include "core/event.h"
#include "core/inbox.h"
#include "core/outbox.h"
#include "util/timers.h"

enum connection_phase {
	CONNECTION_GREETING, /* a pipe has come in, but no request yet */
	CONNECTION_CONNECTING,
	CONNECTION_REQUESTED, /* the program has not answered */
	CONNECTION_ACCEPTING,
	CONNECTION_OPEN,
	CONNECTION_DRAINING, /* disconnected, with operations still to complete */
	CONNECTION_CLOSING,  /* the transport is telling the peer */
	CONNECTION_ENDED     /* the transport has let go */
};

struct connection {
	struct cci_connection public; /* first, so that a cci_connection_t * converts */
	struct endpoint *endpoint;
	struct link *link;
	struct cci_ctp_connection ctp;
	struct dial *dial;     /* while connecting */
	struct stream *stream; /* if the transport gives pipes */
	enum connection_phase phase;
	bool has_loose_rma;   /* RMA that may complete before earlier messages */
	bool held_by_program; /* from CONNECT or ACCEPT until cci_disconnect */
	bool is_managed;      /* the protocol's, in place of the program's */
	bool is_ping;	  /* managed by the core, for cci-info --ping; its messages are dropped */
	bool is_inquiry;  /* managed, and only to learn who answers at an address */
	bool is_unwanted; /* given up; a managed one that is not open yet is drained once it is */
	bool peer_has_closed; /* it takes nothing more, though it may still be sending */
	bool is_awaited;      /* the protocol's awaits_peer may be true */
	bool has_fragments;   /* inbox_has_fragments may be true */
	bool awaits_room;
	cci_status_t doom;   /* if not SUCCESS, it breaks with this status at the next turn */
	uint32_t references; /* the transport's, the program's and one for each event */
	uint32_t queued_arrivals;
	uint32_t send_slots;	  /* its share of the endpoint's sends */
	uint32_t recent_messages; /* of the ordered lane, for its credit */
	uint64_t recent_start;
	struct event_list operations;
	struct event *last_stalled; /* it and all before it wait for the ordered lane to move */
	struct event *outcome;	    /* the CONNECT or ACCEPT event, made in advance */
	struct event *parting;	    /* the same for CLOSED */

	struct outbox outboxes[CCI_CTP_LANES];
	struct inbox inboxes[CCI_CTP_LANES];

	struct timer timer;
	uint32_t send_timeout_us, keepalive_us;
	uint64_t handshake_deadline_ns;
	uint64_t progress_ns;
	uint64_t first_ping_ns, last_ping_ns;
	uint64_t replies_owed; /* while draining: how much of the reply lane must arrive */

	struct list member;  /* of the endpoint's connections */
	struct list starved; /* of those that wait for a receive buffer */
	struct list blocked; /* of those that wait for the program to post a receive */

	uint64_t protocol_state[];
};

#define CONNECTION_ADD(connection, counter, amount)                                                \
	((connection)->ctp.stats.counter += (amount),                                              \
	 (connection)->endpoint->stats.counter += (amount))
#define CONNECTION_COUNT(connection, counter) CONNECTION_ADD(connection, counter, 1)

static inline bool connection_is_reliable(const struct connection *connection)
{
	return connection->public.attribute <= CCI_CONN_ATTR_RU;
}

/* A managed one queues its work until it is open. */
static inline bool connection_takes_work(const struct connection *connection)
{
	if (connection->phase == CONNECTION_OPEN)
		return !connection->peer_has_closed;
	return connection->is_managed && connection->phase < CONNECTION_OPEN &&
	       !connection->is_unwanted;
}

static inline cci_connection_t *connection_for_program(const struct connection *connection)
{
	return connection->is_managed ? NULL : &connection->public;
}

/* NULL without memory. */
struct connection *connection_new(struct link *link, cci_conn_attribute_t attribute,
				  enum connection_phase phase);
void connection_free(struct connection *connection);
void connection_set_phase(struct connection *connection, enum connection_phase phase);

static inline void connection_unreference(struct connection *connection)
{
	if (--connection->references == 0)
		connection_free(connection);
}

/* The program gives the connection up. */
cci_status_t connection_disconnect(struct connection *connection);

/* Closes it once its work is done. Not from an upcall, unless it has just opened. */
void connection_wind_down(struct connection *connection);

void connection_note_peer_closed(struct connection *connection);

/* Makes its CLOSED event, if that is asked for. False without memory. */
bool connection_prepare_parting(struct connection *connection);

bool connection_has_transport(const struct connection *connection);
/* The transport has let go: fails what is outstanding. May free the connection. */
void connection_end(struct connection *connection, cci_status_t status);
/* Takes it from the transport and ends it. Not from an upcall. */
void connection_break(struct connection *connection, cci_status_t status);
void connection_break_if_live(struct connection *connection, cci_status_t status);
/* What an upcall does instead: the break follows in the same turn or the next. */
void connection_condemn(struct connection *connection, cci_status_t status);

/* The visit may free any connection. */
void connections_visit(struct endpoint *endpoint, void (*visit)(struct connection *, cci_status_t),
		       cci_status_t status);

#endif
