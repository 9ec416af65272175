/* RMA that the transport's hardware does. It takes the chunks when it has room. Lock held. */
#ifndef PROTO_NATIVE_H
#define PROTO_NATIVE_H

#include "core/handle.h"
#include "proto/queue.h"

/* Makes the plan native if hardware can do it. Any other goes by message, to be refused there. */
void native_plan(struct connection *connection, const struct region *local,
		 const struct handle_fields *remote, struct transfer *plan);

bool native_next(struct connection *connection, struct cci_ctp_rma *rma);
void native_done(struct connection *connection, bool granted);

#endif
