/* cci_send and cci_rma. */
#include "proto/native.h"
#include "proto/transfer.h"
#include "sys/error.h"

#include <inttypes.h>

APART static cci_status_t start(struct event *operation, const struct transfer *plan,
				const struct message *message, int flags)
{
	uint32_t message_length = message ? message->length : 0;
	struct transfer *transfer = transfer_new(operation, plan, message_length);

	if (!transfer)
		return transfer_out_of_memory(operation);
	transfer->has_message = message != NULL;
	if (message)
		message_gather(message, transfer->storage);
	return transfer_start(transfer, flags,
			      message_length + WRITE_HEADER_BYTES +
				      (plan->kind == TRANSFER_WRITE ? plan->length : 0));
}

cci_status_t transfer_send(struct connection *connection, const struct message *message,
			   const void *context, int flags)
{
	struct event *operation = NULL;
	cci_status_t status = operation_new(connection, context, flags, &operation);

	if (status != CCI_SUCCESS)
		return status;
	if (transfers_hold_messages(connection))
		return start(operation, &(struct transfer){.kind = TRANSFER_MESSAGE}, message,
			     flags);
	if (!message_queue(connection, FRAME_MESSAGE, message,
			   flags & (CCI_FLAG_NO_COPY | CCI_FLAG_BLOCKING) ? operation : NULL))
		return transfer_out_of_memory(operation);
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
				.local_key = local ? local->key : 0,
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
	if (local->key == plan.local_key)
		native_plan(connection, local, &call->remote, &plan);
	connection->has_loose_rma |= !among_messages;
	return start(operation, &plan, call->message, flags);
}
