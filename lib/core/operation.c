#include "core/operation.h"

#include "core/endpoint.h"
#include "core/quick.h"
#include "core/room.h"
#include "sys/error.h"
#include "sys/log.h"

#include <inttypes.h>

struct event *operation_make(struct endpoint *endpoint, struct connection *connection,
			     const void *context, int flags)
{
	struct event *event = event_new(endpoint, CCI_EVENT_SEND, connection);

	if (!event)
		return NULL;
	event->public.send.connection = connection ? connection_for_program(connection) : NULL;
	event->public.send.context = (void *)context;
	event->lane = LANE_ORDERED;
	event->unfinished = false;
	event->is_barrier = false;
	event->finished = false;
	event->is_hidden = false;
	event->is_expendable = false;
	event->report = flags & CCI_FLAG_SILENT ? REPORT_FAILURE : REPORT_ALWAYS;
	event->counter = 0;
	if (flags & CCI_FLAG_BLOCKING)
		event->report = REPORT_TO_CALLER;
	return event;
}

cci_status_t operation_new(struct connection *connection, const void *context, int flags,
			   struct event **operation)
{
	/* Made first, because its reference keeps the connection while the lock is dropped. */
	struct event *event = operation_make(connection->endpoint, connection, context, flags);

	if (!event)
		return error_set(CCI_ENOMEM, "out of memory for an operation");
	if (connection->phase != CONNECTION_OPEN || connection->peer_has_closed ||
	    !room_exists(connection)) {
		cci_status_t status = room_admit(connection, flags);

		if (status != CCI_SUCCESS) {
			event_free(event);
			return status;
		}
	}
	*operation = event;
	return CCI_SUCCESS;
}

void operation_take_slot(const struct event *operation)
{
	if (operation->connection)
		operation->connection->send_slots++;
	operation->endpoint->events.sends++;
}

void operation_free_slot(const struct event *operation)
{
	struct endpoint *endpoint = operation->endpoint;

	if (operation->connection)
		operation->connection->send_slots--;
	endpoint->events.sends--;
	endpoint->waiters.news = true;
	if (endpoint->events.awaiting_room.head)
		room_announce(endpoint);
}

void operation_move(struct event *operation, struct connection *connection)
{
	operation->connection->send_slots--;
	connection_unreference(operation->connection);
	event_attach(operation, connection);
	connection->send_slots++;
}

static bool is_finished(const void *operation)
{
	return ((const struct event *)operation)->finished;
}

APART cci_status_t operation_await(struct event *operation)
{
	if (!operation->finished)
		(void)waiters_wait(operation->endpoint,
				   (struct wait){is_finished, operation, NEVER, false});

	cci_status_t status = operation->public.send.status;

	event_free(operation);
	if (status == CCI_ECANCELED)
		return error_set(
			status,
			"another thread has cancelled the operation, or the peer its receive");
	switch (status) {
	case CCI_SUCCESS:
		return status;
	case CCI_ERR_RMA_HANDLE:
		return error_set(status, "an RMA handle is stale, lacks the right or is exceeded");
	case CCI_ERR_RMA_OP:
		return error_set(status, "an atomic's elements are not aligned to their size");
	case CCI_ECONNREFUSED:
		return error_set(
			status, "the peer refused the connection; it lacks CCI_ENDPOINT_ADDRESSES, "
				"or is not the one that the URI's id names");
	case CCI_ERR_RNR:
		return error_set(status, "the peer had no room within the send timeout");
	case CCI_ETIMEDOUT:
		return error_set(status, "the peer did not answer within the send timeout");
	default:
		return error_set(status, "the connection ended before the operation completed");
	}
}

void operation_enlist(struct event *operation)
{
	struct connection *connection = operation->connection;
	bool follows_others = connection->operations.head != NULL;

	event_list_append(&connection->operations, operation);
	if (!follows_others) {
		liveness_note_progress(connection);
		liveness_schedule(connection);
	}
}

cci_status_t operation_defer(struct event *operation, int flags)
{
	(void)engine_clock(operation->endpoint);
	operation_take_slot(operation);
	operation_enlist(operation);
	engine_flush(operation->endpoint);
	return flags & CCI_FLAG_BLOCKING ? operation_await(operation) : CCI_SUCCESS;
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
	return flags & CCI_FLAG_BLOCKING ? operation_await(operation) : CCI_SUCCESS;
}

/* NOLINTNEXTLINE(misc-no-recursion): see counter_release */
void operation_conclude(struct event *operation)
{
	LOG_TRACE(CCI_CTP_LOG_MSG, "connection %p completes context %p with status %d",
		  (void *)operation->connection, operation->public.send.context,
		  (int)operation->public.send.status);
	if (operation->counter)
		counter_settle(operation);
	if (event_is_wanted(operation)) {
		event_queue(operation);
		return;
	}
	operation_free_slot(operation);
	if (operation->report == REPORT_TO_CALLER)
		operation->finished = true;
	else
		event_free(operation);
}

/* What points at it in its connection's line, or NULL if it is not there. */
static struct event **place_in_line(const struct event *operation, struct event **previous)
{
	struct event **place =
		operation->connection ? &operation->connection->operations.head : NULL;

	for (*previous = NULL; place && *place; place = &(*place)->next) {
		if (*place == operation)
			return place;
		*previous = *place;
	}
	return NULL;
}

void operation_withdraw(struct event *operation)
{
	struct event *previous = NULL;

	(void)place_in_line(operation, &previous);
	operation_fail(operation, CCI_ECANCELED);
	operation_conclude(event_list_remove(&operation->connection->operations, previous));
}

struct event *operation_make_stand_in(const struct event *operation)
{
	struct event *stand_in =
		operation_make(operation->endpoint, operation->connection, NULL, 0);

	if (!stand_in)
		return NULL;
	stand_in->public.send.status = CCI_ECANCELED;
	stand_in->report = REPORT_NEVER;
	stand_in->is_hidden = true;
	stand_in->is_expendable = true;
	stand_in->lane = operation->lane;
	stand_in->end_offset = operation->end_offset;
	stand_in->unfinished = operation->unfinished;
	return stand_in;
}

void operation_replace(struct event *operation, struct event *stand_in)
{
	struct connection *connection = operation->connection;
	struct event *previous = NULL;
	struct event **place = place_in_line(operation, &previous);

	if (place) {
		*place = stand_in;
		stand_in->next = operation->next;
		if (connection->operations.tail == operation)
			connection->operations.tail = stand_in;
		if (connection->last_stalled == operation)
			connection->last_stalled = stand_in;
	}
	operation_take_slot(stand_in);
	operation_fail(operation, CCI_ECANCELED);
	operation_conclude(operation);
}

static bool is_done(const struct event *operation)
{
	return !operation->unfinished &&
	       operation->end_offset <= operation->connection->outboxes[operation->lane].consumed;
}

/* On RO only a long message, whose data has a lane of its own, may complete out of turn. */
static bool may_pass(const struct event *operation)
{
	return !operation->is_barrier &&
	       (operation->lane == LANE_RMA ||
		operation->connection->public.attribute != CCI_CONN_ATTR_RO);
}

/* RMA on RU, and the data of long messages, do not wait behind messages for which the peer has no
 * room. */
static void complete_past_stall(struct connection *connection)
{
	struct event *previous = connection->last_stalled;

	for (;;) {
		struct event *operation = previous ? previous->next : connection->operations.head;

		if (!operation)
			return;
		if (is_done(operation) && may_pass(operation)) {
			operation_conclude(event_list_remove(&connection->operations, previous));
			continue;
		}
		if (previous == connection->last_stalled && !operation->unfinished &&
		    !operation->is_barrier && operation->lane == LANE_ORDERED)
			connection->last_stalled = operation;
		previous = operation;
	}
}

void operations_complete(struct connection *connection)
{
	struct event_list *operations = &connection->operations;

	while (operations->head && is_done(operations->head))
		operation_conclude(event_list_remove(operations, NULL));
	if (connection->outboxes[LANE_ORDERED].stalled && connection->has_loose_rma)
		complete_past_stall(connection);
	if (connection->phase == CONNECTION_DRAINING)
		liveness_review_soon(connection);
	else if (!operations->head)
		liveness_schedule(connection);
}

bool operations_have_work(const struct connection *connection)
{
	const struct event *operation = connection->operations.head;

	while (operation && operation->is_expendable)
		operation = operation->next;
	return operation != NULL;
}

uint64_t operations_fail(struct connection *connection, cci_status_t status)
{
	bool any_failed = false;
	uint64_t lost = 0;

	while (connection->operations.head) {
		struct event *operation = event_list_remove(&connection->operations, NULL);

		bool fails = operation->is_barrier ? any_failed : !is_done(operation);

		any_failed |= fails;
		lost += fails && !operation->is_expendable;
		if (fails)
			operation_fail(operation, status);
		operation_conclude(operation);
	}
	return lost;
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
		else if (lane == LANE_REPLY)
			inbox_review_holds(connection);
		outbox_trim(connection, lane, report->consumed);
		if (lane != LANE_REPLY || !connection->operations.head)
			liveness_note_progress(connection);
		connection->endpoint->protocol->advance(connection);
	} else if (!newly_stalled) {
		return;
	}
	operations_complete(connection);
}
