/* The calls on posted operations. Their arguments have been checked. Lock held. */
#ifndef PROTO_POSTED_POST_H
#define PROTO_POSTED_POST_H

#include "proto/posted/office.h"

/* The length is that of the parts. A BLOCKING call drops the lock while it waits. */
cci_status_t post_outgoing(struct office *office, const cci_op_t *op, uint64_t length);
cci_status_t post_receive(struct office *office, const cci_op_t *op, uint64_t length);
cci_status_t post_peek(struct office *office, const cci_op_t *op, cci_details_t *details);

cci_status_t post_withdraw(struct endpoint *endpoint, const void *context);
cci_status_t post_cancel(struct endpoint *endpoint, const void *context);

#endif
