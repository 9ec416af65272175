#include "proto/posted/offer.h"

#include "proto/transfer.h"

static struct offer *first_of(const struct list *offers)
{
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a freed offer has left the list */
	return list_is_empty(offers) ? NULL : CONTAINER_OF(offers->next, struct offer, member);
}

struct offer *offer_new(struct event *operation, const cci_op_t *op, uint64_t length)
{
	bool is_send = op->kind == CCI_OP_SEND;
	size_t size = sizeof(struct offer) + (is_send ? scatter_source_bytes(op, length) : 0);
	struct offer *offer = exchange_get(operation->connection)
				      ? pool_get(&operation->endpoint->pool, size)
				      : NULL;

	if (!offer)
		return NULL;
	*offer = (struct offer){.operation = operation, .length = length, .size = size};
	if (is_send) {
		offer->id.key = ++office_of(operation->endpoint)->last_serial;
		offer->scatter = scatter_keep_source(op, length, offer->parts);
	}
	return offer;
}

void offer_free(struct offer *offer)
{
	list_remove(&offer->member);
	if (offer->id.key)
		table_remove(&office_of(offer->operation->endpoint)->offers, &offer->id);
	pool_put(&offer->operation->endpoint->pool, offer, offer->size);
}

void offer_park(struct offer *offer)
{
	struct event *operation = offer->operation;

	operation_take_slot(operation);
	list_append(&exchange_of(operation->connection)->offers, &offer->member);
	if (offer->id.key) {
		operation->unfinished = true;
		table_insert(&office_of(operation->endpoint)->offers, &offer->id);
	}
	(void)liveness_await_peer(operation->connection);
}

struct offer *offer_find(const struct connection *connection, uint64_t id)
{
	const struct office *office = office_of(connection->endpoint);
	struct table_entry *entry = office ? table_find(&office->offers, id) : NULL;
	struct offer *offer = entry ? CONTAINER_OF(entry, struct offer, id) : NULL;

	return offer && offer->operation->connection == connection ? offer : NULL;
}

static struct offer *find_in(const struct list *offers, const struct event *operation)
{
	LIST_FOR_EACH (node, offers)
		if (CONTAINER_OF(node, struct offer, member)->operation == operation)
			return CONTAINER_OF(node, struct offer, member);
	return NULL;
}

struct offer *offer_of(const struct event *operation)
{
	const struct exchange *exchange = exchange_of(operation->connection);
	struct offer *offer = exchange ? find_in(&exchange->pulled, operation) : NULL;

	return offer || !exchange ? offer : find_in(&exchange->queued, operation);
}

static void move_to(struct offer *offer, enum offer_state state, struct list *offers)
{
	offer->state = state;
	list_remove(&offer->member);
	list_append(offers, &offer->member);
}

bool offers_precede(struct connection *connection, uint64_t serial)
{
	const struct exchange *exchange = exchange_of(connection);

	/* A flush is never first in the list. */
	return exchange &&
	       ((first_of(&exchange->offers) && first_of(&exchange->offers)->id.key < serial) ||
		first_of(&exchange->pulled) ||
		connection->outboxes[LANE_RMA].consumed < connection->ctp.queued[LANE_RMA]);
}

static void return_to_line(struct offer *offer)
{
	operation_enlist(offer->operation);
	offer_free(offer);
}

static void let_flushes_go(struct connection *connection)
{
	const struct list *offers = &exchange_of(connection)->offers;

	while (first_of(offers) && !first_of(offers)->id.key)
		return_to_line(first_of(offers));
	if (connection->phase >= CONNECTION_OPEN)
		transfers_issue(connection);
	operations_complete(connection);
}

static void end(struct offer *offer, cci_status_t status)
{
	struct event *operation = offer->operation;

	offer_free(offer);
	operation_fail(operation, status);
	operation_conclude(operation);
}

void offer_conclude(struct offer *offer, cci_status_t status)
{
	struct connection *connection = offer->operation->connection;

	end(offer, status);
	let_flushes_go(connection);
}

bool offer_withdraw(struct offer *offer)
{
	struct event *operation = offer->operation;
	struct connection *connection = operation->connection;
	struct event *stand_in = operation_make_stand_in(operation);
	uint8_t *header =
		stand_in ? outbox_append(connection, LANE_ORDERED, WITHDRAW_HEADER_BYTES) : NULL;
	struct writer writer = writer_of(header, WITHDRAW_HEADER_BYTES);

	if (!header) {
		if (stand_in)
			event_free(stand_in);
		return false;
	}
	frame_write_prefix(&writer, FRAME_WITHDRAW, 0);
	write_u64(&writer, offer->id.key);
	connection_notify(connection, CCI_CTP_WORK_DATA);
	offer->operation = stand_in;
	move_to(offer, OFFER_WITHDRAWN, &exchange_of(connection)->withdrawn);
	operation_replace(operation, stand_in);
	let_flushes_go(connection);
	return true;
}

/* An empty one cuts the message short. */
static bool queue_chunk(struct connection *connection, struct offer *offer)
{
	if (operation_is_cancelled(offer->operation))
		offer->length = offer->issued;

	uint32_t length = (uint32_t)min_u64(offer->length - offer->issued, RMA_CHUNK_BYTES);
	uint8_t *header = scatter_queue(offer->operation, LANE_RMA, FRAME_PREFIX_BYTES,
					&offer->scatter, offer->issued, &length);
	struct writer writer = writer_of(header, FRAME_PREFIX_BYTES);

	if (!header) {
		connection_condemn(connection, CCI_ENOMEM);
		return false;
	}
	frame_write_prefix(&writer, FRAME_PULLED, length);
	offer->issued += length;
	operation_mark_end(offer->operation, LANE_RMA);
	connection_notify(connection, offer->operation->report == REPORT_TO_CALLER
					      ? CCI_CTP_WORK_DATA | CCI_CTP_WORK_ACK_NOW
					      : CCI_CTP_WORK_DATA);
	return true;
}

void offers_issue(struct connection *connection)
{
	struct exchange *exchange = exchange_of(connection);
	const struct list *pulled = &exchange->pulled;

	while (first_of(&exchange->queued) && first_of(&exchange->queued)->operation->end_offset <=
						      connection->outboxes[LANE_RMA].consumed)
		offer_free(first_of(&exchange->queued));
	for (struct offer *offer = first_of(pulled); offer; offer = first_of(pulled)) {
		uint64_t backlog =
			connection->ctp.queued[LANE_RMA] - connection->outboxes[LANE_RMA].consumed;

		if (backlog >= LANE_WINDOW_BYTES || connection->doom != CCI_SUCCESS ||
		    !queue_chunk(connection, offer))
			return;
		if (offer->issued == offer->length) {
			offer->operation->unfinished = false;
			move_to(offer, OFFER_QUEUED, &exchange->queued);
		}
	}
}

void offers_abort(struct connection *connection)
{
	const struct exchange *exchange = exchange_of(connection);

	LIST_FOR_EACH (node, &exchange->pulled)
		offer_free(CONTAINER_OF(node, struct offer, member));
	LIST_FOR_EACH (node, &exchange->queued)
		offer_free(CONTAINER_OF(node, struct offer, member));
	LIST_FOR_EACH (node, &exchange->withdrawn)
		end(CONTAINER_OF(node, struct offer, member), CCI_ECANCELED);
	LIST_FOR_EACH (node, &exchange->offers)
		return_to_line(CONTAINER_OF(node, struct offer, member));
}

/* A peer refuses an offer only as it disconnects, so the flushes behind that one fail too. */
static void refuse(struct offer *offer)
{
	const struct list *offers = &exchange_of(offer->operation->connection)->offers;

	for (struct list *node = offer->member.next; node != offers; node = node->next) {
		struct offer *later = CONTAINER_OF(node, struct offer, member);

		if (!later->id.key)
			later->operation->public.send.status = CCI_ERR_DISCONNECTED;
	}
	offer_conclude(offer, CCI_ERR_DISCONNECTED);
}

enum frame_verdict offer_pull_begin(struct connection *connection, enum lane lane,
				    struct reader *fields, uint32_t length)
{
	struct offer *offer = offer_find(connection, read_u64(fields));
	uint64_t wanted = read_u64(fields);
	bool is_matched = read_u8(fields);

	(void)lane;
	if (length || !offer || wanted > offer->length)
		return FRAME_INVALID;
	/* A second pull says that the receive has been cancelled. */
	if (offer->state >= OFFER_PULLED) {
		operation_fail(offer->operation, CCI_ECANCELED);
		return is_matched ? FRAME_INVALID : FRAME_BEGUN;
	}
	if (!is_matched && offer->state == OFFER_PARKED) {
		refuse(offer);
		return FRAME_BEGUN;
	}
	if (!is_matched || !wanted) {
		offer_conclude(offer, CCI_SUCCESS);
		return FRAME_BEGUN;
	}
	offer->length = wanted;
	move_to(offer, OFFER_PULLED, &exchange_of(connection)->pulled);
	connection->has_loose_rma = true;
	operation_enlist(offer->operation);
	offers_issue(connection);
	let_flushes_go(connection);
	return FRAME_BEGUN;
}
