/* Opening, choosing and losing the connections of peers that are reached by address. Lock held. */
#ifndef PROTO_POSTED_PEER_LINKS_H
#define PROTO_POSTED_PEER_LINKS_H

#include "proto/posted/peer.h"

/* Gives an entry a sender, with a call if need be. The caller flushes. */
cci_status_t peer_connect(struct office *office, struct peer *entry);
/* A receive names it. Returns whether a timer may have moved. */
bool peer_await(struct peer *entry);
/* Whether a receive names it, by any address. */
bool peer_is_awaited(const struct office *office, struct peer *peer);
/* Makes its open connections show whether they still are. */
void peer_ping(const struct peer *peer);
/* Another endpoint has answered at its address, so it has probably gone. */
void peer_displace(struct office *office, struct peer *peer);
/* One of its connections has ended under work that no flush has answered for. */
void peer_note_unflushed(const struct exchange *exchange, cci_status_t status);
/* Where that is noted, for a flush to the address, which may have been removed meanwhile. */
cci_status_t *peer_unflushed(struct connection *connection, cci_address_t address);
/* One of its connections has ended. Returns whether the peer is now gone. */
bool peer_lose(struct exchange *exchange, cci_status_t status);

/* For the protocol's table. */
bool peer_claim(struct connection *connection, const struct cci_ctp_request *request);
enum admission peer_admit(struct connection *connection);
void peer_opened(struct connection *connection);
enum frame_verdict peer_identity_begin(struct connection *connection, enum lane lane,
				       struct reader *fields, uint32_t length);

#endif
