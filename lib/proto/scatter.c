#include "proto/scatter.h"

#include "proto/message.h"

size_t scatter_source_bytes(const cci_op_t *op, uint64_t length)
{
	return length <= CCI_OP_INLINE_BYTES ? sizeof(struct iovec) + length
					     : op->part_count * sizeof(struct iovec);
}

struct scatter scatter_keep_source(const cci_op_t *op, uint64_t length, struct iovec *storage)
{
	if (length > CCI_OP_INLINE_BYTES)
		return scatter_keep(op, storage);
	*storage = (struct iovec){storage + 1, length};
	message_gather(&(struct message){op->parts, op->part_count, (uint32_t)length},
		       storage->iov_base);
	return (struct scatter){.part = storage, .is_copy = true};
}

uint8_t *scatter_queue(const struct event *operation, enum lane lane, size_t header_bytes,
		       struct scatter *scatter, uint64_t position, uint32_t *length)
{
	struct connection *connection = operation->connection;

	if (!*length)
		return outbox_append(connection, lane, header_bytes);

	const uint8_t *bytes = scatter_at(scatter, position, length);

	if (!scatter->is_copy)
		return outbox_append_loan(connection, lane, header_bytes, bytes, *length,
					  (struct lender){.operation = operation});

	uint8_t *frame = outbox_append(connection, lane, header_bytes + *length);

	if (frame)
		memcpy(frame + header_bytes, bytes, *length);
	return frame;
}
