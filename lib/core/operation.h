/* Sends and RMA, from their admission to their one completion. Lock held. */
#ifndef CORE_OPERATION_H
#define CORE_OPERATION_H

#include "core/connection.h"

/* One that nothing can refuse. The connection may be NULL. NULL without memory. */
struct event *operation_make(struct endpoint *endpoint, struct connection *connection,
			     const void *context, int flags);

/* Makes an operation if the connection is open and there is room, waiting for that if BLOCKING. */
cci_status_t operation_new(struct connection *connection, const void *context, int flags,
			   struct event **operation);

/*
 * Puts the operation in line, has its frames sent, and waits for it if BLOCKING. The bytes are
 * what it adds to the batch.
 */
cci_status_t operation_start(struct event *operation, int flags, uint64_t bytes);

/* The same on a connection that is not open yet. */
cci_status_t operation_defer(struct event *operation, int flags);

/* The steps of those, for an operation that waits elsewhere first, or instead. */
void operation_take_slot(const struct event *operation);
void operation_enlist(struct event *operation);
/* For a BLOCKING one: drops the lock until it has completed, frees it and gives its status. */
cci_status_t operation_await(struct event *operation);
/* Completes one that has a slot and is not in line. */
void operation_conclude(struct event *operation);
/* Cancels one that is in line and has queued nothing. */
void operation_withdraw(struct event *operation);
/*
 * What a cancelled operation has begun cannot be taken out of the lanes, so a hidden one sees it
 * through. This makes that stand-in, with no slot yet. NULL without memory.
 */
struct event *operation_make_stand_in(const struct event *operation);
/* Completes the operation as cancelled. The stand-in gets a slot, and any place that it had in
 * line. */
void operation_replace(struct event *operation, struct event *stand_in);
/* Gives one that has a slot to another managed connection. The caller moves it between lists. */
void operation_move(struct event *operation, struct connection *connection);

/* The operation's last frame is the last one queued on the lane. */
static inline void operation_mark_end(struct event *operation, enum lane lane)
{
	operation->lane = (uint8_t)lane;
	operation->end_offset = operation->connection->ctp.queued[lane];
}

/* It keeps its first failure, and completes when it would have. */
static inline void operation_fail(struct event *operation, cci_status_t status)
{
	if (operation->public.send.status == CCI_SUCCESS)
		operation->public.send.status = status;
}

static inline bool operation_is_cancelled(const struct event *operation)
{
	return operation->public.send.status == CCI_ECANCELED;
}

/* Completes those that are finished and consumed. */
void operations_complete(struct connection *connection);
/* Whether any in line is not expendable. */
bool operations_have_work(const struct connection *connection);
/* Returns how many of those failed. */
uint64_t operations_fail(struct connection *connection, cci_status_t status);
void operations_take_report(struct connection *connection, enum lane lane,
			    const struct cci_ctp_report *report);

/* Gives back the room that an operation held. */
void operation_free_slot(const struct event *operation);

#endif
