#include "proto/posted/flush.h"

#include "proto/posted/offer.h"
#include "proto/posted/peer_links.h"
#include "sys/error.h"

static bool has_offers(struct connection *connection)
{
	return exchange_of(connection) && !list_is_empty(&exchange_of(connection)->offers);
}

static void answer_for(struct event *operation, cci_status_t *unflushed)
{
	operation->public.send.status = *unflushed;
	*unflushed = CCI_SUCCESS;
}

/* A flush that must wait for long sends needs a marker among them. False without memory. */
static bool make_marker(struct event *operation, const cci_op_t *op, struct offer **marker)
{
	bool is_parked = has_offers(operation->connection);

	*marker = is_parked ? offer_new(operation, op, 0) : NULL;
	return !is_parked || *marker;
}

static void put_in_line(struct event *operation, const cci_op_t *op, struct offer *marker)
{
	struct connection *connection = operation->connection;

	operation->is_barrier = true;
	operation->is_expendable = true;
	if (exchange_of(connection))
		exchange_of(connection)->has_unflushed = false;
	counter_attach(operation, op->counter, op->flags);
	if (marker) {
		offer_park(marker);
	} else {
		operation_take_slot(operation);
		operation_enlist(operation);
	}
	if (connection->operations.head != operation && connection->phase == CONNECTION_OPEN)
		connection_notify(connection, CCI_CTP_WORK_DATA | CCI_CTP_WORK_ACK_NOW);
}

static cci_status_t leave_or_wait(struct endpoint *endpoint, struct event *operation,
				  const cci_op_t *op)
{
	engine_flush(endpoint);
	return op->flags & CCI_FLAG_BLOCKING ? operation_await(operation) : CCI_SUCCESS;
}

APART cci_status_t flush_connection(struct event *operation, const cci_op_t *op)
{
	struct connection *connection = operation->connection;
	struct offer *marker = NULL;

	(void)engine_clock(connection->endpoint);
	if (!make_marker(operation, op, &marker))
		return transfer_out_of_memory(operation);
	put_in_line(operation, op, marker);
	if (connection->is_managed)
		answer_for(operation, peer_unflushed(connection, op->address));
	operations_complete(connection);
	return leave_or_wait(connection->endpoint, operation, op);
}

static struct event *make_unbound(struct endpoint *endpoint, const cci_op_t *op)
{
	return operation_make(endpoint, NULL, op->context, op->flags);
}

static cci_status_t out_of_memory(void)
{
	return error_set(CCI_ENOMEM, "out of memory for a flush");
}

APART cci_status_t flush_nothing(struct endpoint *endpoint, const cci_op_t *op,
				 cci_status_t *unflushed)
{
	struct event *operation = make_unbound(endpoint, op);

	if (!operation)
		return out_of_memory();
	answer_for(operation, unflushed);
	counter_attach(operation, op->counter, op->flags);
	operation_take_slot(operation);
	operation_conclude(operation);
	return leave_or_wait(endpoint, operation, op);
}

/* The parts of a flush for all peers. All are made before any starts, since that cannot be undone.
 */
struct plan {
	struct event_list parts;
	struct list markers; /* of the parts that need one, in the same order */
};

static void plan_free(struct plan *plan)
{
	LIST_FOR_EACH (node, &plan->markers)
		offer_free(CONTAINER_OF(node, struct offer, member));
	while (plan->parts.head)
		event_free(event_list_remove(&plan->parts, NULL));
}

/* One for each connection that has any work. False without memory. */
static bool plan_parts(struct endpoint *endpoint, const cci_op_t *op, struct plan *plan)
{
	LIST_FOR_EACH (node, &endpoint->connections) {
		struct connection *connection = CONTAINER_OF(node, struct connection, member);
		struct offer *marker = NULL;

		if (!connection->operations.head && !has_offers(connection))
			continue;

		struct event *part = operation_make(endpoint, connection, NULL, 0);

		if (part)
			event_list_append(&plan->parts, part);
		if (!part || !make_marker(part, op, &marker))
			return false;
		if (marker)
			list_append(&plan->markers, &marker->member);
	}
	return true;
}

static void start_parts(struct plan *plan, struct cci_counter *counter)
{
	const cci_op_t op = {.kind = CCI_OP_FLUSH, .counter = counter};

	while (plan->parts.head) {
		struct event *part = event_list_remove(&plan->parts, NULL);
		struct offer *marker = NULL;

		if (has_offers(part->connection)) {
			marker = CONTAINER_OF(plan->markers.next, struct offer, member);
			list_remove(&marker->member);
		}
		part->is_hidden = true;
		put_in_line(part, &op, marker);
	}
}

APART cci_status_t flush_all(struct office *office, const cci_op_t *op)
{
	struct endpoint *endpoint = office->endpoint;
	struct event *whole = make_unbound(endpoint, op);
	struct cci_counter *parts = NULL;
	struct plan plan = {0};

	list_init(&plan.markers);

	cci_status_t status = whole && plan_parts(endpoint, op, &plan)
				      ? counter_open(endpoint, &parts)
				      : out_of_memory();

	if (!parts) {
		plan_free(&plan);
		if (whole)
			event_free(whole);
		return status == CCI_ENOBUFS ? CCI_EBUSY : status;
	}
	(void)engine_clock(endpoint);
	answer_for(whole, &office->unflushed);
	counter_attach(whole, op->counter, op->flags);
	operation_take_slot(whole);
	parts->whole = whole;
	parts->users++;
	start_parts(&plan, parts);
	counter_release(parts);
	return leave_or_wait(endpoint, whole, op);
}

void flush_note_end(struct connection *connection, cci_status_t status)
{
	const struct event *last = connection->operations.head ? connection->operations.tail : NULL;
	struct office *office = office_of(connection->endpoint);

	if (!last || !office)
		return;

	/* A flush that waited for a long send gets in line behind what was posted after it. */
	const struct exchange *exchange = exchange_of(connection);
	bool is_flushed = last->is_barrier && !(exchange && exchange->has_unflushed);
	const struct event *whole = is_flushed && last->counter ? counter_of(last)->whole : NULL;
	bool is_for_all = whole != NULL;

	if (!is_for_all || whole->is_hidden)
		office->unflushed = status;
	if (exchange && exchange->peer && (is_for_all || !is_flushed))
		peer_note_unflushed(exchange, status);
}

void flush_note_failure(struct connection *connection, cci_status_t status)
{
	const struct exchange *exchange = exchange_of(connection);

	flush_note_end(connection, status);
	if (!exchange)
		return;
	LIST_FOR_EACH (node, &exchange->offers) {
		const struct offer *offer = CONTAINER_OF(node, struct offer, member);

		if (!offer->id.key)
			operation_fail(offer->operation, status);
	}
}
