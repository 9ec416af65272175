/* Sends and RMA, from their admission to their one completion. Lock held. */
#ifndef CORE_OPERATION_H
#define CORE_OPERATION_H

#include "core/connection.h"

/* Makes an operation if the connection is open and there is room, waiting for that if BLOCKING. */
cci_status_t operation_new(struct connection *connection, const void *context, int flags,
			   struct event **operation);

/*
 * Puts the operation in line, has its frames sent, and waits for it if BLOCKING. The bytes are
 * what it adds to the batch.
 */
cci_status_t operation_start(struct event *operation, int flags, uint64_t bytes);

/* The operation's last frame is the last one queued on the lane. */
static inline void operation_mark_end(struct event *operation, enum lane lane)
{
	operation->lane = (uint8_t)lane;
	operation->end_offset = operation->connection->ctp.queued[lane];
}

/* Completes those that are finished and consumed. */
void operations_complete(struct connection *connection);
void operations_fail(struct connection *connection, cci_status_t status);
void operations_take_report(struct connection *connection, enum lane lane,
			    const struct cci_ctp_report *report);

/* Gives back the room that an operation held. */
void operation_free_slot(struct connection *connection);

#endif
