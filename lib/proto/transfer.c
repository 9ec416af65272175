#include "proto/transfer.h"

#include "proto/atomic.h"
#include "proto/posted/offer.h"
#include "sys/error.h"

void transfer_free(struct transfer *transfer)
{
	list_remove(&transfer->use.member);
	pool_put(&transfer->operation->endpoint->pool, transfer,
		 sizeof(*transfer) + transfer->storage_bytes);
}

/* Running out of memory half way through an operation leaves nothing to do but break. */
static bool queued(struct transfer *transfer, enum lane lane, bool succeeded)
{
	struct connection *connection = transfer->operation->connection;

	if (!succeeded) {
		connection_condemn(connection, CCI_ENOMEM);
		return false;
	}
	operation_mark_end(transfer->operation, lane);
	if (lane == LANE_ORDERED && connection->peer_has_closed)
		operation_fail(transfer->operation, CCI_ERR_DISCONNECTED);
	connection_notify(connection, transfer->operation->report == REPORT_TO_CALLER
					      ? CCI_CTP_WORK_DATA | CCI_CTP_WORK_ACK_NOW
					      : CCI_CTP_WORK_DATA);
	return true;
}

bool transfer_queue_message(struct transfer *transfer, enum frame_type type)
{
	struct iovec part = {transfer->storage, transfer->storage_bytes};
	struct message message = {&part, 1, transfer->storage_bytes};

	return queued(transfer, LANE_ORDERED,
		      message_queue(transfer->operation->connection, type, &message, NULL));
}

/* A read's message follows its last reply: until then the target may have to resend the data. */
void transfer_finish(struct transfer *transfer)
{
	bool owes_message = transfer->kind == TRANSFER_READ && transfer->has_message &&
			    !transfer_has_failed(transfer);

	if (!owes_message || transfer_queue_message(transfer, FRAME_MESSAGE))
		transfer->operation->unfinished = false;
	transfer_free(transfer);
}

static void write_request(struct writer *writer, const struct transfer *transfer,
			  enum frame_type type, uint32_t payload_length)
{
	frame_write_prefix(writer, (uint8_t)type, payload_length);
	write_u64(writer, transfer->remote_key);
	write_u64(writer, transfer->remote_offset + transfer->issued);
	write_u64(writer, transfer->length - transfer->issued);
}

static void write_chunk_header(struct transfer *transfer, uint8_t *header, uint32_t length,
			       bool is_abandoned)
{
	struct writer writer = writer_of(header, WRITE_HEADER_BYTES);
	uint64_t end = is_abandoned ? transfer->length : transfer->issued + length;

	write_request(&writer, transfer, FRAME_WRITE, length);
	write_u8(&writer, (uint8_t)((transfer->issued ? 0 : WRITE_FIRST) |
				    (end == transfer->length ? WRITE_LAST : 0) |
				    (is_abandoned ? WRITE_ABANDONED : 0)));
	transfer->issued = end;
}

static bool queue_write_chunk(struct connection *connection, struct transfer *transfer)
{
	struct region *source = region_find(&connection->endpoint->regions, transfer->local_key);
	bool is_abandoned =
		(!source && !transfer->is_keyed) || operation_is_cancelled(transfer->operation);
	uint32_t length = is_abandoned ? 0 : transfer_chunk_at(transfer, transfer->issued);
	uint8_t *header = NULL;

	if (is_abandoned)
		header = outbox_append(connection, transfer->lane, WRITE_HEADER_BYTES);
	else if (source)
		header = outbox_append_loan(
			connection, transfer->lane, WRITE_HEADER_BYTES,
			source->start + transfer->local_offset + transfer->issued, length,
			(struct lender){&source->loans, transfer->operation});
	else
		header = scatter_queue(transfer->operation, transfer->lane, WRITE_HEADER_BYTES,
				       &keyed_of(transfer)->scatter, transfer->issued, &length);
	if (!queued(transfer, transfer->lane, header != NULL))
		return false;
	write_chunk_header(transfer, header, length, is_abandoned);
	return true;
}

static bool queue_notice(struct connection *connection, struct transfer *transfer)
{
	const struct envelope *notice = &keyed_of(transfer)->notice;
	uint8_t *header = outbox_append(connection, LANE_ORDERED, NOTICE_HEADER_BYTES);
	struct writer writer = writer_of(header, NOTICE_HEADER_BYTES);

	if (!queued(transfer, LANE_ORDERED, header != NULL))
		return false;
	frame_write_prefix(&writer, FRAME_NOTICE, 0);
	write_u32(&writer, notice->channel);
	write_u64(&writer, notice->data);
	write_u64(&writer, notice->length);
	return true;
}

/* These return whether the transfer has queued all that it ever will. */
static bool issue_write(struct connection *connection, struct transfer *transfer)
{
	enum lane lane = transfer->lane;

	do {
		uint64_t backlog =
			connection->ctp.queued[lane] - connection->outboxes[lane].consumed;

		if (backlog >= LANE_WINDOW_BYTES || !queue_write_chunk(connection, transfer))
			return false;
	} while (transfer->issued < transfer->length);
	queue_push(&protocol_state_of(connection)->active[lane], ACTIVE, transfer);
	if (transfer->is_keyed && keyed_of(transfer)->notice.has_data)
		return queue_notice(connection, transfer);
	return !transfer->has_message || transfer_queue_message(transfer, FRAME_WRITE_MESSAGE);
}

static bool issue_frame(struct connection *connection, struct transfer *transfer,
			const uint8_t *frame)
{
	size_t length = (size_t)(transfer->storage + transfer->storage_bytes - frame);
	uint8_t *space = outbox_append(connection, transfer->lane, length);

	if (space)
		memcpy(space, frame, length);
	return queued(transfer, transfer->lane, space != NULL);
}

static bool issue_atomic(struct connection *connection, struct transfer *transfer)
{
	if (!issue_frame(connection, transfer, pending_atomic_of(transfer)->frame))
		return false;
	queue_push(&protocol_state_of(connection)->active[transfer->lane], ACTIVE, transfer);
	return true;
}

static bool issue_read(struct connection *connection, struct transfer *transfer)
{
	struct protocol_state *state = protocol_state_of(connection);

	while (transfer->issued < transfer->length && !transfer_has_failed(transfer)) {
		if (state->read_bytes >= LANE_WINDOW_BYTES)
			return false;

		uint8_t *header = outbox_append(connection, transfer->lane, READ_HEADER_BYTES);
		struct writer writer = writer_of(header, READ_HEADER_BYTES);
		uint32_t length = transfer_chunk_at(transfer, transfer->issued);

		if (!queued(transfer, transfer->lane, header != NULL))
			return false;
		write_request(&writer, transfer, FRAME_READ, 0);
		transfer->issued += length;
		state->read_bytes += length;
		if (!transfer->is_active) {
			queue_push(&state->active[transfer->lane], ACTIVE, transfer);
			state->active_reads++;
		}
	}
	return true;
}

/*
 * On RO nothing but a read may pass a read, which has happened only once its data is here. Nor may
 * hardware pass what the peer's library has yet to do, or a read by message pass one by hardware.
 */
bool transfer_may_start(struct connection *connection, const struct transfer *transfer)
{
	const struct protocol_state *state = protocol_state_of(connection);
	bool awaits_replies = state->active[LANE_ORDERED].head || state->active[LANE_RMA].head;

	if (state->awaits_identity)
		return false;
	if (transfer->fenced && (awaits_replies || state->native.head))
		return false;
	if (transfer->fence_serial && offers_precede(connection, transfer->fence_serial))
		return false;
	if (connection->public.attribute != CCI_CONN_ATTR_RO)
		return true;
	if (transfer->is_native && awaits_replies)
		return false;
	if (!transfer->is_native && state->active_reads && state->native.head)
		return false;
	return !state->active_reads || transfer->kind == TRANSFER_READ;
}

static bool issue(struct connection *connection, struct transfer *transfer)
{
	switch (transfer->kind) {
	case TRANSFER_WRITE:
		return issue_write(connection, transfer);
	case TRANSFER_READ:
		return issue_read(connection, transfer);
	case TRANSFER_ATOMIC:
		return issue_atomic(connection, transfer);
	case TRANSFER_TAGGED:
		return issue_frame(connection, transfer, transfer->storage);
	default:
		return transfer_queue_message(transfer, FRAME_MESSAGE);
	}
}

void transfers_issue(struct connection *connection)
{
	struct protocol_state *state = protocol_state_of(connection);

	while (state->waiting.head && connection->doom == CCI_SUCCESS) {
		struct transfer *transfer = state->waiting.head;

		if (!transfer->issued && !transfer_may_start(connection, transfer))
			return;
		if (transfer->is_native) {
			connection_notify(connection, CCI_CTP_WORK_DATA);
			return;
		}
		if (!issue(connection, transfer))
			return;
		if (queue_pop(&state->waiting, WAITING))
			transfer_finish(transfer);
	}
}

static struct transfer *find_in(const struct transfer_list *list, enum transfer_role role,
				const struct event *operation)
{
	struct transfer *transfer = list->head;

	while (transfer && transfer->operation != operation)
		transfer = transfer->next[role];
	return transfer;
}

struct transfer *transfer_of(const struct event *operation)
{
	const struct protocol_state *state = protocol_state_of(operation->connection);
	struct transfer *transfer = find_in(&state->native, ACTIVE, operation);

	for (int lane = 0; lane < REQUEST_LANES && !transfer; lane++)
		transfer = find_in(&state->active[lane], ACTIVE, operation);
	return transfer ? transfer : find_in(&state->waiting, WAITING, operation);
}

static void drop_all(struct transfer_list *list, enum transfer_role role)
{
	while (list->head) {
		struct transfer *transfer = list->head;

		if (queue_pop(list, role))
			transfer_free(transfer);
	}
}

void transfers_abort(struct connection *connection)
{
	struct protocol_state *state = protocol_state_of(connection);

	drop_all(&state->waiting, WAITING);
	drop_all(&state->native, ACTIVE);
	for (int lane = 0; lane < REQUEST_LANES; lane++)
		drop_all(&state->active[lane], ACTIVE);
}

APART cci_status_t transfer_out_of_memory(struct event *operation)
{
	event_free(operation);
	return error_set(CCI_ENOMEM, "out of memory for an operation's data");
}

struct transfer *transfer_new(struct event *operation, const struct transfer *plan,
			      size_t storage_bytes)
{
	struct transfer *transfer =
		pool_get(&operation->endpoint->pool, sizeof(*transfer) + storage_bytes);

	if (!transfer)
		return NULL;
	*transfer = *plan;
	transfer->operation = operation;
	transfer->storage_bytes = (uint32_t)storage_bytes;
	operation->unfinished = true;
	return transfer;
}

cci_status_t transfer_start(struct transfer *transfer, int flags, uint64_t bytes)
{
	struct event *operation = transfer->operation;
	struct connection *connection = operation->connection;

	queue_push(&protocol_state_of(connection)->waiting, WAITING, transfer);
	if (connection->phase != CONNECTION_OPEN)
		return operation_defer(operation, flags);
	transfers_issue(connection);
	return operation_start(operation, flags, bytes);
}
