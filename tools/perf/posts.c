#include "posts.h"

int post_block(cci_connection_t *connection, const struct buffers *buffers, uint64_t index,
	       int flags, const void *context)
{
	const struct iovec part = {buffers->pattern.bytes + pattern_offset(index),
				   buffers->pattern.block_size};
	const cci_op_t op = {
		.size = sizeof(op),
		.kind = CCI_OP_SEND,
		.flags = flags,
		.connection = connection,
		.context = context,
		.parts = &part,
		.part_count = 1,
		.tag = index,
	};

	return cci_post(connection->endpoint, &op);
}

int post_slot(cci_connection_t *connection, const struct buffers *buffers, uint64_t index,
	      const void *context)
{
	size_t size = buffers->pattern.block_size;
	const struct iovec part = {buffers->slots + slot_offset(index, size), size};
	const cci_op_t op = {
		.size = sizeof(op),
		.kind = CCI_OP_RECV,
		.connection = connection,
		.context = context,
		.parts = &part,
		.part_count = 1,
		.tag = index,
	};

	return cci_post(connection->endpoint, &op);
}

int post_fetch_add(cci_connection_t *connection, const struct buffers *buffers, uint64_t key)
{
	const struct iovec part = {buffers->addends, buffers->pattern.block_size};
	const cci_op_t op = {
		.size = sizeof(op),
		.kind = CCI_OP_ATOMIC,
		.connection = connection,
		.parts = &part,
		.part_count = 1,
		.key = key,
		.atomic = CCI_ATOMIC_ADD,
		.datatype = CCI_UINT64,
		.result = buffers->sums,
	};

	return cci_post(connection->endpoint, &op);
}

bool match_is_intact(const cci_details_t *match, const struct buffers *buffers, uint64_t index)
{
	return match->tag == index && match->length == buffers->pattern.block_size &&
	       buffers_hold_block(buffers, index);
}
