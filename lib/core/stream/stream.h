/* Connections over a transport's reliable pipes, written once for all of them. Lock held. */
#ifndef CORE_STREAM_STREAM_H
#define CORE_STREAM_STREAM_H

#include "core/connection.h"

struct link;
struct tickets;

/* A link's streams. */
struct streams {
	struct list ready;    /* that may have output */
	struct list lagging;  /* whose reports wait for a reply to ride on */
	struct list greeters; /* that have yet to make their request, oldest first */
	uint32_t greeter_count;
};

/* What an endpoint's links share, since a client may repeat its request on any of them. */
struct stream_requests {
	struct tickets *tickets; /* NULL until the first client greets */
};

/* The operations of a packet transport, from connect to flush, done over a stream transport. */
extern const struct cci_ctp stream_carrier;

void streams_init(struct streams *streams);
/* Frees what the connection has for its pipe, if anything. */
void stream_forget(struct connection *connection);

/* Transmits what is ready, without the transport's flush. If idle, the lagging reports too. */
void streams_transmit(struct link *link, bool idle);
/* Transmits the connection's data, and only then the reports that ride with it. */
void stream_transmit_data_first(struct connection *connection);

/* The offset up to which the lane has gone into the pipe. */
uint64_t stream_sent(const struct connection *connection, enum lane lane);
/* What the peer's RMA handles carry. The connection is open. */
uint32_t stream_peer_owner(const struct connection *connection);

/* The upcalls of these names. */
struct connection *stream_accepted(struct link *link);
void stream_lost(struct connection *connection);
void stream_writable(struct connection *connection);
size_t stream_output(struct connection *connection, uint8_t *buffer, size_t room,
		     struct cci_ctp_loan *loan);
void stream_input(struct connection *connection, const uint8_t *bytes, size_t length);
size_t stream_destination(struct connection *connection, uint8_t **destination);
bool stream_next_rma(struct connection *connection, struct cci_ctp_rma *rma);

/* Data has come, by the pipe or beside it. Returns whether the connection can take it. */
bool stream_confirm(struct connection *connection);

#endif
