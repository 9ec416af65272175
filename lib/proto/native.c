#include "proto/native.h"

#include "proto/lease.h"
#include "proto/transfer.h"
#include "sys/log.h"

void native_plan(struct connection *connection, const struct region *local,
		 const struct handle_fields *remote, struct transfer *plan)
{
	int right = plan->kind == TRANSFER_READ ? CCI_FLAG_READ : CCI_FLAG_WRITE;

	if (connection->link != local->pinned_by || !(remote->rights & right) ||
	    (plan->kind == TRANSFER_READ && local->pin.is_read_only) ||
	    plan->remote_offset > remote->length ||
	    plan->length > remote->length - plan->remote_offset ||
	    remote->owner != stream_peer_owner(connection) ||
	    !lease_request(connection, remote->key))
		return;
	plan->is_native = true;
	plan->hardware_key = remote->remote_key;
	plan->remote_offset += remote->address;
}

static void stop_waiting(struct connection *connection, struct transfer *transfer)
{
	if (queue_pop(&protocol_state_of(connection)->waiting, WAITING))
		transfer_finish(transfer);
	transfers_issue(connection);
}

static void activate(struct connection *connection, struct transfer *transfer, struct region *local)
{
	struct protocol_state *state = protocol_state_of(connection);

	queue_push(&state->native, ACTIVE, transfer);
	state->active_reads += transfer->kind == TRANSFER_READ;
	transfer->use.connection = connection;
	list_append(&local->uses, &transfer->use.member);
}

bool native_next(struct connection *connection, struct cci_ctp_rma *rma)
{
	struct protocol_state *state = protocol_state_of(connection);
	struct transfer *transfer = state->waiting.head;

	if (!transfer || !transfer->is_native || state->native_bytes >= LANE_WINDOW_BYTES ||
	    (!transfer->issued && !transfer_may_start(connection, transfer)))
		return false;

	struct region *local = region_find(&connection->endpoint->regions, transfer->local_key);

	if (!local || transfer_has_failed(transfer)) {
		transfer_fail(transfer);
		stop_waiting(connection, transfer);
		operations_complete(connection);
		return false;
	}
	if (!lease_begin_chunk(connection, transfer->remote_key))
		return false;
	*rma = (struct cci_ctp_rma){.is_read = transfer->kind == TRANSFER_READ,
				    .length = transfer_chunk_at(transfer, transfer->issued),
				    .local = local->start + transfer->local_offset +
					     transfer->issued,
				    .local_pin = local->pin.state,
				    .remote_address = transfer->remote_offset + transfer->issued,
				    .remote_key = transfer->hardware_key};
	if (!transfer->is_active)
		activate(connection, transfer, local);
	transfer->issued += rma->length;
	state->native_bytes += rma->length;
	if (transfer->issued < transfer->length)
		return true;
	/* A write that is refused breaks the pipe, so its message never arrives. */
	if (rma->is_read || !transfer->has_message ||
	    transfer_queue_message(transfer, FRAME_MESSAGE))
		stop_waiting(connection, transfer);
	return true;
}

void native_done(struct connection *connection, bool granted)
{
	struct protocol_state *state = protocol_state_of(connection);
	struct transfer *transfer = state->native.head;

	if (connection->doom != CCI_SUCCESS && transfer_has_failed(transfer))
		return;

	uint32_t length = transfer_chunk_at(transfer, transfer->answered);

	if (!granted) {
		log_write(CCI_CTP_LOG_PEER,
			  "a peer's hardware refused a stale RMA handle; disconnecting");
		transfer_fail(transfer);
		connection_condemn(connection, CCI_ERR_DISCONNECTED);
		return;
	}
	lease_end_chunk(connection, transfer->remote_key);
	transfer->answered += length;
	state->native_bytes -= length;
	connection->ctp.heard_ns = connection->endpoint->engine.now_ns;
	CONNECTION_ADD(connection, bytes_received, transfer->kind == TRANSFER_READ ? length : 0);
	CONNECTION_COUNT(connection, packets_received);
	liveness_note_progress(connection);
	if (transfer->answered == transfer->issued) {
		state->active_reads -= transfer->kind == TRANSFER_READ;
		list_remove(&transfer->use.member);
		connection->endpoint->waiters.news = true;
		if (queue_pop(&state->native, ACTIVE))
			transfer_finish(transfer);
	}
	transfers_issue(connection);
	operations_complete(connection);
}
