#include "proto/atomic.h"

#include "proto/arithmetic.h"
#include "proto/message.h"
#include "proto/posted/offer.h"
#include "proto/reply.h"
#include "proto/rma_target.h"

static uint64_t read_element(struct reader *reader, uint32_t width)
{
	return width == sizeof(uint32_t) ? read_u32(reader) : read_u64(reader);
}

static void write_element(struct writer *writer, uint32_t width, uint64_t value)
{
	if (width == sizeof(uint32_t))
		write_u32(writer, (uint32_t)value);
	else
		write_u64(writer, value);
}

/* Between the host's byte order and the wire's, which is the same step in both directions. */
static void convert(uint8_t *to, const uint8_t *from, uint32_t length, uint32_t width)
{
	for (struct reader reader = reader_of(from, length); reader.left; to += width) {
		uint64_t wide = read_element(&reader, width);
		uint32_t narrow = (uint32_t)wide;

		if (width == sizeof(narrow))
			memcpy(to, &narrow, sizeof(narrow));
		else
			memcpy(to, &wide, sizeof(wide));
	}
}

static uint32_t array_count(cci_atomic_t atomic)
{
	return atomic == CCI_ATOMIC_COMPARE_SWAP ? 2 : 1;
}

cci_status_t atomic_post(struct event *operation, const cci_op_t *op, uint32_t length)
{
	struct connection *connection = operation->connection;
	bool is_ordered = connection->public.attribute == CCI_CONN_ATTR_RO;
	uint32_t payload_bytes = length * array_count(op->atomic);
	struct transfer plan = {.kind = TRANSFER_ATOMIC,
				.lane = is_ordered ? LANE_ORDERED : LANE_RMA,
				.fenced = op->flags & CCI_FLAG_FENCE,
				.fence_serial = offers_fence(connection->endpoint, op, NULL)};
	struct transfer *transfer =
		transfer_new(operation, &plan,
			     sizeof(struct pending_atomic) + ATOMIC_HEADER_BYTES + payload_bytes);

	if (!transfer)
		return transfer_out_of_memory(operation);

	struct pending_atomic *pending = pending_atomic_of(transfer);
	struct writer writer = writer_of(pending->frame, ATOMIC_HEADER_BYTES);
	uint8_t *payload = pending->frame + ATOMIC_HEADER_BYTES;

	*pending = (struct pending_atomic){op->result, op->result ? length : 0,
					   arithmetic_width(op->datatype)};
	frame_write_prefix(&writer, FRAME_ATOMIC, payload_bytes);
	write_u64(&writer, op->key);
	write_u64(&writer, op->offset);
	write_u8(&writer, (uint8_t)op->atomic);
	write_u8(&writer, (uint8_t)op->datatype);
	write_u8(&writer, op->result != NULL);
	message_gather(&(struct message){op->parts, op->part_count, length}, payload);
	convert(payload, payload, length, pending->width);
	convert(payload + length, op->compare, payload_bytes - length, pending->width);
	connection->has_loose_rma |= !is_ordered;
	counter_attach(operation, op->counter, op->flags);
	return transfer_start(transfer, op->flags, ATOMIC_HEADER_BYTES + payload_bytes);
}

void atomic_take_result(struct transfer *transfer)
{
	const struct pending_atomic *pending = pending_atomic_of(transfer);

	if (!transfer_has_failed(transfer))
		convert(pending->result, pending->frame, pending->result_bytes, pending->width);
	/* It lent nothing, so it need not wait for the report of its frame. */
	transfer->operation->end_offset = 0;
	transfer->operation->endpoint->events.has_answer = true;
}

enum frame_verdict atomic_begin(struct connection *connection, enum lane lane,
				struct reader *fields, uint32_t length)
{
	struct atomic_sink sink = {.key = read_u64(fields), .payload_bytes = length};

	sink.offset = read_u64(fields);
	sink.atomic = (cci_atomic_t)read_u8(fields);
	sink.datatype = (cci_datatype_t)read_u8(fields);
	sink.fetches = read_u8(fields);

	uint32_t arrays = array_count(sink.atomic);

	if (!arithmetic_is_defined(sink.atomic, sink.datatype) ||
	    (sink.atomic == CCI_ATOMIC_READ && !sink.fetches) || !length ||
	    length > arrays * CCI_OP_INLINE_BYTES ||
	    length % (arrays * arithmetic_width(sink.datatype)))
		return FRAME_INVALID;

	struct exchange *exchange = reply_has_room(connection) ? exchange_get(connection) : NULL;

	sink.payload = exchange ? pool_get(&connection->endpoint->pool, length) : NULL;
	if (!sink.payload)
		return FRAME_WAIT;
	exchange->atomics[lane] = sink;
	return FRAME_BEGUN;
}

uint8_t *atomic_place(struct connection *connection, enum lane lane, uint32_t done,
		      uint32_t *length) /* NOLINT(readability-non-const-parameter): a handler */
{
	(void)length;
	return exchange_of(connection)->atomics[lane].payload + done;
}

static void apply(const struct atomic_sink *sink, uint8_t *element, uint32_t length,
		  struct writer *results)
{
	struct reader operands = reader_of(sink->payload, length);
	struct reader compares = reader_of(sink->payload + length, sink->payload_bytes - length);
	uint32_t width = arithmetic_width(sink->datatype);

	for (; operands.left; element += width) {
		uint64_t operand = read_element(&operands, width);
		uint64_t compare = compares.left ? read_element(&compares, width) : 0;
		uint64_t old =
			arithmetic_apply(sink->atomic, sink->datatype, element, operand, compare);

		if (sink->fetches)
			write_element(results, width, old);
	}
}

static enum verdict judge(const struct atomic_sink *sink, const struct region *region)
{
	if (!region)
		return VERDICT_REFUSED;
	return (uintptr_t)(region->start + sink->offset) % arithmetic_width(sink->datatype)
		       ? VERDICT_MISALIGNED
		       : VERDICT_GRANTED;
}

void atomic_end(struct connection *connection, enum lane lane)
{
	struct atomic_sink *sink = &exchange_of(connection)->atomics[lane];
	uint32_t length = sink->payload_bytes / array_count(sink->atomic);
	bool writes = sink->atomic != CCI_ATOMIC_READ;
	const struct region *region =
		rma_grant(connection, sink->key,
			  (writes ? CCI_FLAG_WRITE : 0) | (sink->fetches ? CCI_FLAG_READ : 0),
			  sink->offset, length);
	enum verdict verdict = judge(sink, region);
	uint32_t result_bytes = verdict == VERDICT_GRANTED && sink->fetches ? length : 0;
	uint8_t *reply = reply_append(connection, REPLY_HEADER_BYTES + result_bytes, NULL, 0, NULL);
	struct writer writer = writer_of(reply, REPLY_HEADER_BYTES + result_bytes);

	if (reply)
		reply_write_header(&writer, lane, verdict, result_bytes);
	if (reply && verdict == VERDICT_GRANTED) {
		apply(sink, region->start + sink->offset, length, &writer);
		if (region->counter && writes)
			counter_add(region->counter, CCI_SUCCESS);
	}
	atomic_sink_clear(connection->endpoint, sink);
}

void atomic_sink_clear(struct endpoint *endpoint, struct atomic_sink *sink)
{
	if (sink->payload)
		pool_put(&endpoint->pool, sink->payload, sink->payload_bytes);
	sink->payload = NULL;
}
