#include "proto/posted/tagged_output.h"

#include "core/quick.h"
#include "proto/message.h"
#include "proto/posted/offer.h"

struct send {
	const cci_op_t *op;
	uint64_t length;
	struct event
		*carrier; /* in line until the frame is consumed: the program's, or a hidden one */
	struct offer *offer;	   /* if it is long */
	struct transfer *transfer; /* if the frame must wait its turn */
};

static size_t frame_bytes(const struct send *send)
{
	return send->offer ? OFFER_HEADER_BYTES : TAGGED_HEADER_BYTES + send->length;
}

static void write_header(const struct send *send, uint8_t *frame)
{
	struct envelope envelope = envelope_of(send->op, send->length);
	struct writer writer = writer_of(frame, OFFER_HEADER_BYTES);

	frame_write_prefix(&writer, send->offer ? FRAME_OFFER : FRAME_TAGGED,
			   send->offer ? 0 : (uint32_t)send->length);
	envelope_write(&writer, &envelope);
	if (send->offer) {
		write_u64(&writer, send->offer->id.key);
		write_u64(&writer, send->length);
	}
}

APART static uint8_t *make_transfer(struct send *send, bool is_carrier)
{
	struct transfer plan = {
		.kind = TRANSFER_TAGGED,
		.fenced = send->op->flags & CCI_FLAG_FENCE,
		.fence_serial = offers_fence(send->carrier->endpoint, send->op, send->offer),
		.is_carrier = is_carrier,
		.remote_key = send->offer ? send->offer->id.key : 0};

	send->transfer = transfer_new(send->carrier, &plan, frame_bytes(send));
	return send->transfer ? send->transfer->storage : NULL;
}

static bool make_frame(struct send *send, bool is_carrier)
{
	const cci_op_t *op = send->op;
	struct connection *connection = send->carrier->connection;
	bool waits = connection->phase != CONNECTION_OPEN || op->flags & CCI_FLAG_FENCE ||
		     transfers_hold_messages(connection);
	bool lends = !waits && !send->offer && send->length > CCI_OP_INLINE_BYTES &&
		     op->part_count == 1 && !(op->flags & CCI_FLAG_AT_REUSE);
	uint8_t *frame = NULL;

	if (waits)
		frame = make_transfer(send, is_carrier);
	else if (lends)
		frame = outbox_append_loan(connection, LANE_ORDERED, TAGGED_HEADER_BYTES,
					   op->parts->iov_base, (uint32_t)send->length,
					   (struct lender){.operation = send->carrier});
	else
		frame = outbox_append(connection, LANE_ORDERED, frame_bytes(send));
	if (!frame)
		return false;
	write_header(send, frame);
	if (!send->offer && !lends)
		message_gather(&(struct message){op->parts, op->part_count, (uint32_t)send->length},
			       frame + TAGGED_HEADER_BYTES);
	if (!waits)
		operation_mark_end(send->carrier, LANE_ORDERED);
	return true;
}

static cci_status_t start(const struct send *send, int flags)
{
	return send->transfer ? transfer_start(send->transfer, flags, frame_bytes(send))
			      : operation_start(send->carrier, flags, frame_bytes(send));
}

/* The program's operation completes before its frame has been consumed, or long after. */
APART static cci_status_t send_by_carrier(struct event *operation, const cci_op_t *op,
					  uint64_t length, bool is_offer)
{
	struct send send = {
		.op = op,
		.length = length,
		.carrier = operation_make(operation->endpoint, operation->connection, NULL, 0)};

	if (send.carrier && is_offer)
		send.offer = offer_new(operation, op, length);
	if (!send.carrier || (is_offer && !send.offer) || !make_frame(&send, true)) {
		if (send.offer)
			offer_free(send.offer);
		if (send.carrier)
			event_free(send.carrier);
		return transfer_out_of_memory(operation);
	}
	send.carrier->report = REPORT_NEVER;
	send.carrier->is_hidden = true;
	send.carrier->is_expendable = is_offer;
	counter_attach(operation, op->counter, op->flags);
	if (is_offer) {
		offer_park(send.offer);
		quick_prolong(operation->connection);
	} else {
		operation_take_slot(operation);
		operation_conclude(operation);
	}
	(void)start(&send, op->flags & ~CCI_FLAG_BLOCKING);
	return op->flags & CCI_FLAG_BLOCKING ? operation_await(operation) : CCI_SUCCESS;
}

cci_status_t tagged_send(struct event *operation, const cci_op_t *op, uint64_t length)
{
	bool is_offer = length > CCI_OP_EAGER_BYTES || op->flags & CCI_FLAG_AT_MATCH;
	struct send send = {.op = op, .length = length, .carrier = operation};

	if (is_offer ||
	    (op->flags & CCI_FLAG_AT_REUSE && (op->counter || operation->report != REPORT_FAILURE)))
		return send_by_carrier(operation, op, length, is_offer);
	if (!make_frame(&send, false))
		return transfer_out_of_memory(operation);
	counter_attach(operation, op->counter, op->flags);
	return start(&send, op->flags);
}
