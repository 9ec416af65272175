/* The initiator takes the replies to its RMA and atomics. */
#include "proto/atomic.h"
#include "proto/transfer.h"

static uint32_t granted_bytes(struct transfer *transfer)
{
	if (transfer->kind == TRANSFER_ATOMIC)
		return pending_atomic_of(transfer)->result_bytes;
	return transfer->kind == TRANSFER_READ ? transfer_chunk_at(transfer, transfer->answered)
					       : 0;
}

enum frame_verdict transfer_reply_begin(struct connection *connection, enum lane lane,
					struct reader *fields, uint32_t length)
{
	struct protocol_state *state = protocol_state_of(connection);
	uint8_t request_lane = read_u8(fields);
	uint8_t verdict = read_u8(fields);
	struct transfer *transfer =
		request_lane < REQUEST_LANES ? state->active[request_lane].head : NULL;

	(void)lane;
	if (!transfer || verdict > VERDICT_MISALIGNED ||
	    length != (verdict == VERDICT_GRANTED ? granted_bytes(transfer) : 0))
		return FRAME_INVALID;
	if (verdict == VERDICT_REFUSED)
		transfer_fail(transfer);
	else if (verdict == VERDICT_MISALIGNED)
		operation_fail(transfer->operation, CCI_ERR_RMA_OP);
	state->replying = transfer;
	return FRAME_BEGUN;
}

uint8_t *transfer_reply_place(struct connection *connection, enum lane lane, uint32_t done,
			      uint32_t *length)
{
	struct transfer *transfer = protocol_state_of(connection)->replying;

	(void)lane;
	if (transfer->kind == TRANSFER_ATOMIC)
		return pending_atomic_of(transfer)->frame + done;
	if (transfer->is_keyed)
		return transfer_has_failed(transfer)
			       ? NULL
			       : scatter_at(&keyed_of(transfer)->scatter, transfer->answered + done,
					    length);

	const struct region *local =
		region_find(&connection->endpoint->regions, transfer->local_key);
	uint64_t offset = transfer->local_offset + transfer->answered + done;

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
	if (transfer->kind == TRANSFER_ATOMIC)
		atomic_take_result(transfer);
	if (transfer->kind != TRANSFER_READ || transfer->answered == transfer->issued) {
		state->active_reads -= transfer->kind == TRANSFER_READ;
		if (queue_pop(&state->active[transfer->lane], ACTIVE))
			transfer_finish(transfer);
	}
	transfers_issue(connection);
	operations_complete(connection);
}
