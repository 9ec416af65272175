/* How much of a connection's work the peer has yet to confirm. Lock held. */
#ifndef PROTO_PENDING_H
#define PROTO_PENDING_H

#include "proto/protocol.h"

/* It visits every operation that waits. */
uint64_t pending_bytes(struct connection *connection);
/* Of those, the ones that have been copied into memory that the peer shares. */
uint64_t pending_shared_bytes(struct connection *connection);

#endif
