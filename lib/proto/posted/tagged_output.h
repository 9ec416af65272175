/* Tagged sends. Lock held. */
#ifndef PROTO_POSTED_TAGGED_OUTPUT_H
#define PROTO_POSTED_TAGGED_OUTPUT_H

#include "core/endpoint.h"

/* The operation is new, and the op has been checked. */
cci_status_t tagged_send(struct event *operation, const cci_op_t *op, uint64_t length);

#endif
