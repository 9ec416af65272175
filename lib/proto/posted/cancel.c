/* Finds an operation by its context, and ends it early. */
#include "proto/posted/offer.h"
#include "proto/posted/post.h"
#include "proto/posted/tagged_input.h"
#include "proto/transfer.h"
#include "sys/error.h"

static bool is_named(const struct event *operation, const void *context)
{
	return operation && !operation->is_hidden && operation->public.send.context == context;
}

static struct receive *find_receive(const struct list *receives, const void *context)
{
	LIST_FOR_EACH (node, receives) {
		struct receive *receive = CONTAINER_OF(node, struct receive, member);

		if (receive->event && receive->event->public.send.context == context)
			return receive;
	}
	return NULL;
}

static void unlink_waiting(struct transfer_list *waiting, struct transfer *previous,
			   const struct transfer *transfer)
{
	*(previous ? &previous->next[WAITING] : &waiting->head) = transfer->next[WAITING];
	if (waiting->tail == transfer)
		waiting->tail = previous;
}

static bool withdraw_transfer(struct connection *connection, const void *context)
{
	struct transfer_list *waiting = &protocol_state_of(connection)->waiting;
	struct transfer *previous = NULL;

	for (struct transfer *at = waiting->head; at; previous = at, at = at->next[WAITING]) {
		struct event *carrier = at->operation;
		struct offer *offer =
			at->is_carrier ? offer_find(connection, at->remote_key) : NULL;
		const struct event *operation = offer ? offer->operation : carrier;
		/* A faulty peer may have pulled it already, by guessing its id. */
		bool is_parked = offer && offer->state == OFFER_PARKED;

		if (at->issued || at->is_active || (at->is_carrier && !is_parked) ||
		    operation->public.send.context != context)
			continue;
		unlink_waiting(waiting, previous, at);
		transfer_free(at);
		operation_withdraw(carrier);
		if (offer)
			offer_conclude(offer, CCI_ECANCELED);
		if (connection->phase >= CONNECTION_OPEN)
			transfers_issue(connection);
		operations_complete(connection);
		return true;
	}
	return false;
}

static struct connection *connection_at(struct list *node)
{
	return CONTAINER_OF(node, struct connection, member);
}

static struct receive *find_posted(const struct endpoint *endpoint, const void *context)
{
	return office_of(endpoint) ? find_receive(&office_of(endpoint)->posted, context) : NULL;
}

static void withdraw_receive(struct office *office, struct receive *receive)
{
	receive_withdraw(office, receive, CCI_ECANCELED);
	office_unblock(office);
}

/* The connection may have waited for nothing else. */
static void note_cancel(struct connection *connection)
{
	if (connection->phase == CONNECTION_DRAINING)
		liveness_review_soon(connection);
	engine_flush(connection->endpoint);
}

static bool withdraw_outgoing(struct endpoint *endpoint, const void *context)
{
	(void)engine_clock(endpoint);
	LIST_FOR_EACH (node, &endpoint->connections) {
		if (withdraw_transfer(connection_at(node), context)) {
			note_cancel(connection_at(node));
			return true;
		}
	}
	return false;
}

cci_status_t post_withdraw(struct endpoint *endpoint, const void *context)
{
	struct receive *receive = find_posted(endpoint, context);

	if (receive)
		withdraw_receive(office_of(endpoint), receive);
	return receive || withdraw_outgoing(endpoint, context)
		       ? CCI_SUCCESS
		       : error_set(CCI_ERR_NOT_FOUND,
				   "no operation with that context has yet to begin");
}

static cci_status_t status_of(bool had_memory)
{
	return had_memory ? CCI_SUCCESS
			  : error_set(CCI_ENOMEM, "out of memory for what the operation has begun");
}

/* One of a multi-receive's messages, or else one with the context, that is arriving. */
static struct receive *find_arriving(struct connection *connection, const struct receive *multi,
				     const void *context)
{
	const struct exchange *exchange = exchange_of(connection);
	struct receive *receive = exchange ? exchange->receiving : NULL;

	if (receive &&
	    (multi ? receive->parent == multi : receive->event->public.send.context == context))
		return receive;
	if (!exchange)
		return NULL;
	if (!multi)
		return find_receive(&exchange->pulling, context);
	LIST_FOR_EACH (node, &exchange->pulling)
		if (CONTAINER_OF(node, struct receive, member)->parent == multi)
			return CONTAINER_OF(node, struct receive, member);
	return NULL;
}

/* Its buffer is free only when none of its messages is arriving. The caller flushes. */
static cci_status_t cancel_multi(struct endpoint *endpoint, struct receive *multi)
{
	bool had_memory = true;

	(void)engine_clock(endpoint);
	multi->holds++;
	LIST_FOR_EACH (node, &endpoint->connections) {
		struct receive *child = NULL;

		while (had_memory && (child = find_arriving(connection_at(node), multi, NULL)))
			had_memory = tagged_cancel(connection_at(node), child);
	}
	if (had_memory && receive_is_posted(multi))
		withdraw_receive(office_of(endpoint), multi);
	receive_release(multi);
	return status_of(had_memory);
}

/* The next flush must answer for what this one would have. */
static void note_lost_flush(struct connection *connection)
{
	if (exchange_of(connection))
		exchange_of(connection)->has_unflushed = true;
}

static cci_status_t cancel_in_line(struct event *operation)
{
	struct connection *connection = operation->connection;

	if (operation->is_barrier) {
		note_lost_flush(connection);
		operation_withdraw(operation);
		operations_complete(connection);
		return CCI_SUCCESS;
	}

	struct transfer *transfer = transfer_of(operation);
	struct offer *offer = offer_of(operation);

	if (transfer && transfer->is_native)
		return error_set(CCI_EBUSY,
				 "an RDMA device has begun this cci_rma, and cannot be stopped");

	struct event *stand_in =
		outbox_recall_operation(operation) ? operation_make_stand_in(operation) : NULL;

	if (!stand_in)
		return status_of(false);
	if (transfer)
		transfer->operation = stand_in;
	if (offer)
		offer->operation = stand_in;
	operation_replace(operation, stand_in);
	transfers_issue(connection);
	operations_complete(connection);
	return CCI_SUCCESS;
}

static cci_status_t cancel_parked(struct offer *offer)
{
	if (offer->id.key)
		return status_of(offer_withdraw(offer));
	note_lost_flush(offer->operation->connection);
	offer_conclude(offer, CCI_ECANCELED);
	return CCI_SUCCESS;
}

static cci_status_t cancel_begun(struct connection *connection, const void *context)
{
	struct receive *receive = find_arriving(connection, NULL, context);

	if (receive)
		return receive->parent ? cancel_multi(connection->endpoint, receive->parent)
				       : status_of(tagged_cancel(connection, receive));
	for (struct event *at = connection->operations.head; at; at = at->next)
		if (is_named(at, context))
			return cancel_in_line(at);
	if (!exchange_of(connection))
		return CCI_ERR_NOT_FOUND;
	LIST_FOR_EACH (node, &exchange_of(connection)->offers)
		if (is_named(CONTAINER_OF(node, struct offer, member)->operation, context))
			return cancel_parked(CONTAINER_OF(node, struct offer, member));
	return CCI_ERR_NOT_FOUND;
}

/* A flush for all peers waits in the counter of its parts. */
static cci_status_t cancel_flush_of_all(struct endpoint *endpoint, const void *context)
{
	const struct counters *counters = &endpoint->counters;

	for (uint32_t number = 0; number < counters->capacity; number++) {
		struct cci_counter *parts = counters->slots[number];
		struct event *whole = parts ? parts->whole : NULL;

		if (!is_named(whole, context))
			continue;

		struct event *stand_in = operation_make_stand_in(whole);

		if (!stand_in)
			return status_of(false);
		/* The next flush must answer for the parts that have failed already. */
		if (parts->counts.errors)
			office_of(endpoint)->unflushed = parts->failure;
		parts->whole = stand_in;
		operation_replace(whole, stand_in);
		return CCI_SUCCESS;
	}
	return error_set(CCI_ERR_NOT_FOUND, "no operation with that context is under way");
}

cci_status_t post_cancel(struct endpoint *endpoint, const void *context)
{
	struct receive *receive = find_posted(endpoint, context);

	if (receive && receive->holds > 1) {
		cci_status_t status = cancel_multi(endpoint, receive);

		engine_flush(endpoint);
		return status;
	}
	if (receive)
		withdraw_receive(office_of(endpoint), receive);
	if (receive || withdraw_outgoing(endpoint, context))
		return CCI_SUCCESS;
	LIST_FOR_EACH (node, &endpoint->connections) {
		cci_status_t status = cancel_begun(connection_at(node), context);

		if (status != CCI_ERR_NOT_FOUND) {
			note_cancel(connection_at(node));
			return status;
		}
	}
	return cancel_flush_of_all(endpoint, context);
}
