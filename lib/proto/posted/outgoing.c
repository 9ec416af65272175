/* Finds the connection for an operation, and starts it there. */
#include "proto/posted/flush.h"
#include "proto/posted/offer.h"
#include "proto/posted/peer_links.h"
#include "proto/posted/post.h"
#include "proto/posted/tagged_output.h"
#include "sys/error.h"

APART static cci_status_t start_rma(struct event *operation, const cci_op_t *op, uint64_t length)
{
	struct connection *connection = operation->connection;
	bool is_write = op->kind == CCI_OP_WRITE;
	bool among_messages =
		connection->public.attribute == CCI_CONN_ATTR_RO || op->flags & CCI_FLAG_DATA;
	struct transfer plan = {.kind = is_write ? TRANSFER_WRITE : TRANSFER_READ,
				.lane = among_messages ? LANE_ORDERED : LANE_RMA,
				.fenced = op->flags & CCI_FLAG_FENCE,
				.fence_serial = offers_fence(connection->endpoint, op, NULL),
				.is_keyed = true,
				.remote_key = op->key,
				.remote_offset = op->offset,
				.length = length};
	size_t parts_bytes =
		is_write ? scatter_source_bytes(op, length) : op->part_count * sizeof(struct iovec);
	struct transfer *transfer =
		transfer_new(operation, &plan, sizeof(struct keyed) + parts_bytes);

	if (!transfer)
		return transfer_out_of_memory(operation);

	struct keyed *keyed = keyed_of(transfer);

	keyed->notice = envelope_of(op, length);
	keyed->scatter = is_write ? scatter_keep_source(op, length, keyed->parts)
				  : scatter_keep(op, keyed->parts);
	connection->has_loose_rma |= !among_messages;
	counter_attach(operation, op->counter, op->flags);
	return transfer_start(transfer, op->flags, WRITE_HEADER_BYTES + (is_write ? length : 0));
}

FLAT APART static cci_status_t start(struct event *operation, const cci_op_t *op, uint64_t length)
{
	struct exchange *exchange = exchange_of(operation->connection);

	if (exchange && op->kind != CCI_OP_FLUSH)
		exchange->has_unflushed = true;
	switch (op->kind) {
	case CCI_OP_SEND:
		return tagged_send(operation, op, length);
	case CCI_OP_ATOMIC:
		return atomic_post(operation, op, (uint32_t)length);
	case CCI_OP_FLUSH:
		return flush_connection(operation, op);
	default:
		return start_rma(operation, op, length);
	}
}

/* Making room runs turns, in which another connection may take the sender's place. */
static cci_status_t new_operation(struct office *office, struct peer *peer, const cci_op_t *op,
				  struct event **operation)
{
	struct connection *connection = peer->sender;
	bool was_open = connection->phase == CONNECTION_OPEN &&
			!protocol_state_of(connection)->awaits_identity;

	connection->references++;
	peer->references++;

	cci_status_t status = operation_new(connection, op->context, op->flags, operation);

	if (*operation && peer->sender != connection) {
		event_free(*operation);
		*operation = NULL;
		status = CCI_EAGAIN;
	} else if (status == CCI_ERR_DISCONNECTED && !was_open && peer->sender &&
		   peer->sender != connection) {
		status = CCI_EAGAIN;
	}
	peer_release(office, peer);
	connection_unreference(connection);
	return status;
}

static cci_status_t post_to_address(struct office *office, const cci_op_t *op, uint64_t length)
{
	struct event *operation = NULL;
	cci_status_t status = CCI_EAGAIN;

	while (status == CCI_EAGAIN) {
		struct peer *peer = NULL;

		status = peer_at(office, op->address, &peer);
		if (!peer)
			return status;
		/* Not while a flush would have to wait for what is on it. */
		if (peer->sender && peer->sender->peer_has_closed &&
		    !exchange_has_work(peer->sender))
			peer->sender = NULL;
		if (!peer->sender && op->kind == CCI_OP_FLUSH)
			return flush_nothing(office->endpoint, op, &peer->unflushed);
		if (!peer->sender) {
			status = peer_connect(office, peer);
			engine_flush(office->endpoint);
		}
		if (status != CCI_SUCCESS)
			return status;
		status = peer->sender
				 ? new_operation(office, peer, op, &operation)
				 : error_set(CCI_ERR_DISCONNECTED, "the peer cannot be reached");
	}
	return operation ? start(operation, op, length) : status;
}

cci_status_t post_outgoing(struct office *office, const cci_op_t *op, uint64_t length)
{
	struct event *operation = NULL;

	if (op->address)
		return post_to_address(office, op, length);
	if (!op->connection)
		return flush_all(office, op);

	cci_status_t status = operation_new((struct connection *)op->connection, op->context,
					    op->flags, &operation);

	return operation ? start(operation, op, length) : status;
}
