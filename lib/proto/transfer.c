#include "proto/transfer.h"

#include "proto/native.h"
#include "sys/error.h"

#include <inttypes.h>

static void transfer_free(struct transfer *transfer)
{
	list_remove(&transfer->use.member);
	pool_put(&transfer->operation->endpoint->pool, transfer,
		 sizeof(*transfer) + transfer->message_length);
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
	connection_notify(connection, transfer->operation->blocking
					      ? CCI_CTP_WORK_DATA | CCI_CTP_WORK_ACK_NOW
					      : CCI_CTP_WORK_DATA);
	return true;
}

bool transfer_queue_message(struct transfer *transfer, enum frame_type type)
{
	struct iovec part = {transfer->message, transfer->message_length};
	struct message message = {&part, 1, transfer->message_length};

	return queued(transfer, LANE_ORDERED,
		      message_queue(transfer->operation->connection, type, &message, false));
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

static bool queue_write_chunk(struct connection *connection, struct transfer *transfer)
{
	struct region *source = region_find(&connection->endpoint->regions, transfer->local_key);
	uint32_t length = source ? transfer_chunk_at(transfer, transfer->issued) : 0;
	uint64_t end = source ? transfer->issued + length : transfer->length;
	uint8_t *header =
		source ? outbox_append_loan(connection, transfer->lane, WRITE_HEADER_BYTES,
					    source->start + transfer->local_offset +
						    transfer->issued,
					    length, &source->loans)
		       : outbox_append(connection, transfer->lane, WRITE_HEADER_BYTES);
	struct writer writer = writer_of(header, WRITE_HEADER_BYTES);

	if (!queued(transfer, transfer->lane, header != NULL))
		return false;
	write_request(&writer, transfer, FRAME_WRITE, length);
	write_u8(&writer, (uint8_t)((transfer->issued ? 0 : WRITE_FIRST) |
				    (end == transfer->length ? WRITE_LAST : 0) |
				    (source ? 0 : WRITE_ABANDONED)));
	transfer->issued = end;
	return true;
}

/* These return whether the transfer has queued all that it ever will. */
static bool issue_write(struct connection *connection, struct transfer *transfer)
{
	enum lane lane = transfer->lane;

	while (transfer->issued < transfer->length) {
		uint64_t backlog =
			connection->ctp.queued[lane] - connection->outboxes[lane].consumed;

		if (backlog >= LANE_WINDOW_BYTES || !queue_write_chunk(connection, transfer))
			return false;
	}
	queue_push(&protocol_state_of(connection)->active[lane], ACTIVE, transfer);
	return !transfer->has_message || transfer_queue_message(transfer, FRAME_WRITE_MESSAGE);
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

	if (transfer->fenced && (awaits_replies || state->native.head))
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

APART static cci_status_t out_of_memory(struct event *operation)
{
	event_free(operation);
	return error_set(CCI_ENOMEM, "out of memory for an operation's data");
}

APART static cci_status_t start(struct event *operation, const struct transfer *plan,
				const struct message *message, int flags)
{
	struct connection *connection = operation->connection;
	uint32_t message_length = message ? message->length : 0;
	struct transfer *transfer =
		pool_get(&connection->endpoint->pool, sizeof(*transfer) + message_length);

	if (!transfer)
		return out_of_memory(operation);
	*transfer = *plan;
	transfer->operation = operation;
	transfer->has_message = message != NULL;
	transfer->message_length = message_length;
	if (message)
		message_gather(message, transfer->message);
	operation->unfinished = true;
	/* Hardware queues no frame that would mark it. */
	operation->end_offset = 0;
	queue_push(&protocol_state_of(connection)->waiting, WAITING, transfer);
	transfers_issue(connection);
	return operation_start(operation, flags,
			       message_length + WRITE_HEADER_BYTES +
				       (plan->kind == TRANSFER_WRITE ? plan->length : 0));
}

cci_status_t transfer_send(struct connection *connection, const struct message *message,
			   const void *context, int flags)
{
	const struct protocol_state *state = protocol_state_of(connection);
	struct event *operation = NULL;
	cci_status_t status = operation_new(connection, context, flags, &operation);

	if (status != CCI_SUCCESS)
		return status;
	if ((state->waiting.head || state->active_reads) &&
	    connection->public.attribute == CCI_CONN_ATTR_RO)
		return start(operation, &(struct transfer){.kind = TRANSFER_MESSAGE}, message,
			     flags);
	if (!message_queue(connection, FRAME_MESSAGE, message,
			   flags & (CCI_FLAG_NO_COPY | CCI_FLAG_BLOCKING)))
		return out_of_memory(operation);
	operation_mark_end(operation, LANE_ORDERED);
	return operation_start(operation, flags, FRAME_PREFIX_BYTES + message->length);
}

cci_status_t transfer_rma(struct connection *connection, const struct rma_call *call,
			  const void *context, int flags)
{
	const struct region *local = region_find(&connection->endpoint->regions, call->local_key);
	bool is_write = flags & CCI_FLAG_WRITE;
	bool among_messages =
		connection->public.attribute == CCI_CONN_ATTR_RO || (is_write && call->message);
	struct transfer plan = {.kind = is_write ? TRANSFER_WRITE : TRANSFER_READ,
				.lane = among_messages ? LANE_ORDERED : LANE_RMA,
				.fenced = flags & CCI_FLAG_FENCE,
				.local_key = call->local_key,
				.local_offset = call->local_offset,
				.remote_key = call->remote.key,
				.remote_offset = call->remote_offset,
				.length = call->length};
	struct event *operation = NULL;

	if (!local)
		return error_set(CCI_ERR_RMA_HANDLE,
				 "the local handle is not registered on this endpoint");
	if (!region_holds(local, call->local_offset, call->length))
		return error_set(CCI_EINVAL,
				 "%" PRIu64 " bytes at offset %" PRIu64
				 " exceed the local region of %" PRIu64 " bytes",
				 call->length, call->local_offset, local->length);

	cci_status_t status = operation_new(connection, context, flags, &operation);

	if (status != CCI_SUCCESS)
		return status;
	/* Waiting for room drops the lock, but a region's slot is never freed. */
	if (local->key == call->local_key)
		native_plan(connection, local, &call->remote, &plan);
	connection->has_loose_rma |= !among_messages;
	return start(operation, &plan, call->message, flags);
}

enum frame_verdict transfer_reply_begin(struct connection *connection, enum lane lane,
					struct reader *fields, uint32_t length)
{
	struct protocol_state *state = protocol_state_of(connection);
	uint8_t request_lane = read_u8(fields);
	bool granted = read_u8(fields);
	struct transfer *transfer =
		request_lane < REQUEST_LANES ? state->active[request_lane].head : NULL;

	(void)lane;
	if (!transfer)
		return FRAME_INVALID;

	bool brings_data = granted && transfer->kind == TRANSFER_READ;

	if (length != (brings_data ? transfer_chunk_at(transfer, transfer->answered) : 0))
		return FRAME_INVALID;
	if (!granted)
		transfer_fail(transfer);
	state->replying = transfer;
	return FRAME_BEGUN;
}

uint8_t *transfer_reply_place(struct connection *connection, enum lane lane, uint32_t done)
{
	struct transfer *transfer = protocol_state_of(connection)->replying;
	const struct region *local =
		region_find(&connection->endpoint->regions, transfer->local_key);
	uint64_t offset = transfer->local_offset + transfer->answered + done;

	(void)lane;
	if (!local)
		transfer_fail(transfer);
	return !local || transfer_has_failed(transfer) ? NULL : local->start + offset;
}

void transfer_reply_end(struct connection *connection, enum lane lane)
{
	struct protocol_state *state = protocol_state_of(connection);
	struct transfer *transfer = state->replying;

	(void)lane;
	if (transfer->kind == TRANSFER_READ) {
		uint32_t length = transfer_chunk_at(transfer, transfer->answered);

		transfer->answered += length;
		state->read_bytes -= length;
	}
	if (transfer->kind == TRANSFER_WRITE || transfer->answered == transfer->issued) {
		state->active_reads -= transfer->kind == TRANSFER_READ;
		if (queue_pop(&state->active[transfer->lane], ACTIVE))
			transfer_finish(transfer);
	}
	transfers_issue(connection);
	operations_complete(connection);
}
