/* Operations that only wait for those before them. Lock held. */
#ifndef PROTO_POSTED_FLUSH_H
#define PROTO_POSTED_FLUSH_H

#include "proto/posted/office.h"

/* The operation is new, on its connection. */
cci_status_t flush_connection(struct event *operation, const cci_op_t *op);
/* For an address that has no connection. Takes the status that it is to complete with. */
cci_status_t flush_nothing(struct endpoint *endpoint, const cci_op_t *op, cci_status_t *unflushed);
cci_status_t flush_all(struct office *office, const cci_op_t *op);

/* The connection's operations are about to fail. The next flush says so, unless one is among them.
 */
void flush_note_end(struct connection *connection, cci_status_t status);
/* The same when some fail and the connection goes on. Flushes that wait for long sends fail too. */
void flush_note_failure(struct connection *connection, cci_status_t status);

#endif
