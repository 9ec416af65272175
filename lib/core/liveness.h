/* A connection's one timer: handshake and send timeouts, keepalive, and closing. Lock held. */
#ifndef CORE_LIVENESS_H
#define CORE_LIVENESS_H

#include "core/connection.h"

/* Call after anything that may bring a deadline forward or end the need for one. */
void liveness_schedule(struct connection *connection);
/* Has the next turn look at the connection, outside any upcall. */
void liveness_review_soon(struct connection *connection);
/* The timer is due. May free the connection. */
void liveness_review(struct connection *connection);

/* Restarts the send timeout. */
void liveness_note_progress(struct connection *connection);
void liveness_set_keepalive(struct connection *connection, uint32_t keepalive_us);
/* Call before there is a new reason to ping: those that went unanswered long ago must not count. */
void liveness_forget_pings(struct connection *connection);

/* The protocol's awaits_peer has become true. Returns whether a timer may have moved. */
bool liveness_await_peer(struct connection *connection);

/* A peer that died now would leave memory held for its frames, so its death must be noticed. */
void liveness_note_fragments(struct connection *connection);

/* Arranges for a lane that has just stalled to be tried again. */
void liveness_await_room(struct connection *connection);

#endif
