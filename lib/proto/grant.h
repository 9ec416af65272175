/* The target's side of leases: which peers' hardware may be using which regions. Lock held. */
#ifndef PROTO_GRANT_H
#define PROTO_GRANT_H

#include "proto/protocol.h"

enum frame_verdict grant_request_begin(struct connection *connection, enum lane lane,
				       struct reader *fields, uint32_t length);
/* For the protocol's table. */
uint64_t grants_revoke(struct region *region);
void grants_abort(struct connection *connection);

#endif
