#include "core/operation.h"

#include "core/endpoint.h"
#include "core/quick.h"
#include "sys/error.h"
#include "sys/log.h"

#include <inttypes.h>

enum {
	RESERVE_DIVISOR = 32,
	RESERVE_SHARE_DIVISOR = 8
};

/* The last part of the room is shared out so that stalled connections cannot take it all. */
static bool has_room(const struct connection *connection)
{
	const struct events *events = &connection->endpoint->events;

	if (events->sends >= events->send_limit)
		return false;

	uint32_t room = events->send_limit - events->sends;

	return room > (events->send_limit - 1) / RESERVE_DIVISOR + 1 ||
	       connection->send_slots <= room / RESERVE_SHARE_DIVISOR;
}

static bool can_be_answered(const void *subject)
{
	const struct connection *connection = subject;

	return connection->phase != CONNECTION_OPEN || has_room(connection);
}

/*
 * A blocking operation raises no event, so completions that wait to be taken do not hold it up:
 * its caller may be the only thread that could take them.
 */
static bool can_block(const void *subject)
{
	const struct connection *connection = subject;

	return can_be_answered(connection) || !connection->operations.head;
}

APART static cci_status_t admit(struct connection *connection, int flags)
{
	struct endpoint *endpoint = connection->endpoint;

	if (!can_be_answered(connection)) {
		if (flags & CCI_FLAG_BLOCKING)
			(void)waiters_wait(endpoint,
					   (struct wait){can_block, connection, NEVER, false});
		else
			engine_help(endpoint);
	}
	if (endpoint->device_failed)
		return error_set(CCI_ERR_DEVICE_DEAD, "the endpoint's device has failed");
	if (connection->phase != CONNECTION_OPEN)
		return error_set(CCI_ERR_DISCONNECTED, "the connection is closed or broken");
	if (!has_room(connection) && !(flags & CCI_FLAG_BLOCKING))
		return error_set(CCI_ENOBUFS, "the send queue is full; take completions or raise "
					      "CCI_OPT_ENDPT_SEND_BUF_COUNT");
	return CCI_SUCCESS;
}

cci_status_t operation_new(struct connection *connection, const void *context, int flags,
			   struct event **operation)
{
	/* Made first, because its reference keeps the connection while the lock is dropped. */
	struct event *event = event_new(connection->endpoint, CCI_EVENT_SEND, connection);

	if (!event)
		return error_set(CCI_ENOMEM, "out of memory for an operation");
	if (connection->phase != CONNECTION_OPEN || !has_room(connection)) {
		cci_status_t status = admit(connection, flags);

		if (status != CCI_SUCCESS) {
			event_free(event);
			return status;
		}
	}
	event->public.send.connection = &connection->public;
	event->public.send.context = (void *)context;
	event->unfinished = false;
	event->silent = flags & CCI_FLAG_SILENT;
	event->blocking = flags & CCI_FLAG_BLOCKING;
	event->finished = false;
	*operation = event;
	return CCI_SUCCESS;
}

void operation_free_slot(struct connection *connection)
{
	connection->send_slots--;
	connection->endpoint->events.sends--;
	connection->endpoint->waiters.news = true;
}

static bool is_finished(const void *operation)
{
	return ((const struct event *)operation)->finished;
}

APART static cci_status_t await_result(struct event *operation)
{
	if (!operation->finished)
		(void)waiters_wait(operation->endpoint,
				   (struct wait){is_finished, operation, NEVER, false});

	cci_status_t status = operation->public.send.status;

	event_free(operation);
	switch (status) {
	case CCI_SUCCESS:
		return status;
	case CCI_ERR_RMA_HANDLE:
		return error_set(status, "an RMA handle is stale, lacks the right or is exceeded");
	case CCI_ERR_RNR:
		return error_set(status, "the peer had no room within the send timeout");
	case CCI_ETIMEDOUT:
		return error_set(status, "the peer did not answer within the send timeout");
	default:
		return error_set(status, "the connection ended before the operation completed");
	}
}

cci_status_t operation_start(struct event *operation, int flags, uint64_t bytes)
{
	struct connection *connection = operation->connection;
	struct endpoint *endpoint = connection->endpoint;
	bool follows_others = connection->operations.head != NULL;

	LOG_TRACE(CCI_CTP_LOG_MSG, "connection %p queues %" PRIu64 " bytes, context %p",
		  (void *)connection, bytes, operation->public.send.context);
	connection->send_slots++;
	endpoint->events.sends++;
	event_list_append(&connection->operations, operation);
	if (quick_send(connection, flags, follows_others))
		return CCI_SUCCESS;
	if (!follows_others) {
		connection->progress_ns = engine_clock(endpoint);
		liveness_schedule(connection);
	}
	connection_notify(connection, flags & CCI_FLAG_BLOCKING
					      ? CCI_CTP_WORK_DATA | CCI_CTP_WORK_ACK_NOW
					      : CCI_CTP_WORK_DATA);
	engine_submit(connection, flags, bytes, follows_others);
	return flags & CCI_FLAG_BLOCKING ? await_result(operation) : CCI_SUCCESS;
}

static void complete(struct event *operation)
{
	LOG_TRACE(CCI_CTP_LOG_MSG, "connection %p completes context %p with status %d",
		  (void *)operation->connection, operation->public.send.context,
		  (int)operation->public.send.status);
	if (operation->blocking) {
		operation->finished = true;
		operation_free_slot(operation->connection);
	} else if (operation->silent && operation->public.send.status == CCI_SUCCESS) {
		operation_free_slot(operation->connection);
		event_free(operation);
	} else {
		event_queue(operation);
	}
}

static bool is_done(const struct event *operation)
{
	return !operation->unfinished &&
	       operation->end_offset <= operation->connection->outboxes[operation->lane].consumed;
}

/* On RU, RMA does not wait behind messages for which the peer has no room. */
static void complete_past_stall(struct connection *connection)
{
	struct event *previous = connection->last_stalled;

	for (;;) {
		struct event *operation = previous ? previous->next : connection->operations.head;

		if (!operation)
			return;
		if (is_done(operation)) {
			complete(event_list_remove(&connection->operations, previous));
			continue;
		}
		if (previous == connection->last_stalled && !operation->unfinished &&
		    operation->lane == LANE_ORDERED)
			connection->last_stalled = operation;
		previous = operation;
	}
}

void operations_complete(struct connection *connection)
{
	struct event_list *operations = &connection->operations;

	while (operations->head && is_done(operations->head))
		complete(event_list_remove(operations, NULL));
	if (connection->outboxes[LANE_ORDERED].stalled && connection->has_loose_rma)
		complete_past_stall(connection);
	if (connection->phase == CONNECTION_DRAINING)
		liveness_review_soon(connection);
	else if (!operations->head)
		liveness_schedule(connection);
}

void operations_fail(struct connection *connection, cci_status_t status)
{
	while (connection->operations.head) {
		struct event *operation = event_list_remove(&connection->operations, NULL);

		if (!is_done(operation) && operation->public.send.status == CCI_SUCCESS)
			operation->public.send.status = status;
		complete(operation);
	}
}

void operations_take_report(struct connection *connection, enum lane lane,
			    const struct cci_ctp_report *report)
{
	struct outbox *outbox = &connection->outboxes[lane];
	bool newly_stalled = report->stalled && !outbox->stalled;

	outbox->stalled = report->stalled;
	if (newly_stalled)
		CONNECTION_COUNT(connection, rnr_received);
	if (report->consumed > outbox->consumed) {
		outbox->consumed = report->consumed;
		if (lane == LANE_ORDERED)
			connection->last_stalled = NULL;
		outbox_trim(connection, lane, report->consumed);
		if (lane != LANE_REPLY || !connection->operations.head)
			liveness_note_progress(connection);
		connection->endpoint->protocol->advance(connection);
	} else if (!newly_stalled) {
		return;
	}
	operations_complete(connection);
}
