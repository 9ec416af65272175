/* The parts of a posted operation's buffer, as one run of bytes that is gone through in order. */
#ifndef PROTO_SCATTER_H
#define PROTO_SCATTER_H

#include "core/endpoint.h"

struct scatter {
	const struct iovec *part;
	uint64_t start; /* of that part */
	bool is_copy;
};

/* Keeps bytes that are to leave: a copy if they are few, and otherwise their addresses. */
size_t scatter_source_bytes(const cci_op_t *op, uint64_t length);
struct scatter scatter_keep_source(const cci_op_t *op, uint64_t length, struct iovec *storage);

static inline struct scatter scatter_keep(const cci_op_t *op, struct iovec *storage)
{
	for (uint32_t i = 0; i < op->part_count; i++)
		storage[i] = op->parts[i];
	return (struct scatter){.part = storage};
}

/* The position is within the parts, and never goes back. Shortens the length to what adjoins. */
static inline uint8_t *scatter_at(struct scatter *scatter, uint64_t position, uint32_t *length)
{
	while (position - scatter->start >= scatter->part->iov_len)
		scatter->start += scatter->part++->iov_len;
	*length = (uint32_t)min_u64(*length, scatter->part->iov_len - (position - scatter->start));
	return (uint8_t *)scatter->part->iov_base + (position - scatter->start);
}

/*
 * Queues a header to fill and some of the bytes, as outbox_append_loan does, and shortens the
 * length to those. A copy is not lent, since its storage may go before the lane has been consumed.
 */
uint8_t *scatter_queue(const struct event *operation, enum lane lane, size_t header_bytes,
		       struct scatter *scatter, uint64_t position, uint32_t *length);

#endif
