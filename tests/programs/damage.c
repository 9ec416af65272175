/*
 * Linked into a copy of cci-perf, between it and the library, to spoil one operation by the least
 * that is possible. That comes after the first round of bulk slots, so they hold stale data.
 */
#include <cci/ext.h>
#include <stdatomic.h>
#include <string.h>

#define DAMAGED_SIZE 104

__typeof__(cci_send) __real_cci_send, __wrap_cci_send;
__typeof__(cci_rma) __real_cci_rma, __wrap_cci_rma;
__typeof__(cci_post) __real_cci_post, __wrap_cci_post;

static atomic_int operations;

static int is_victim(uint64_t length)
{
	return length == DAMAGED_SIZE && ++operations == 6;
}

int __wrap_cci_send(cci_connection_t *connection, const void *msg_ptr, uint32_t msg_len,
		    const void *context, int flags)
{
	uint8_t damaged[DAMAGED_SIZE];

	if (is_victim(msg_len)) {
		msg_ptr = memcpy(damaged, msg_ptr, msg_len);
		damaged[msg_len - 1] ^= 1;
	}
	return __real_cci_send(connection, msg_ptr, msg_len, context, flags);
}

int __wrap_cci_rma(cci_connection_t *connection, const void *msg_ptr, uint32_t msg_len,
		   cci_rma_handle_t *local_handle, uint64_t local_offset,
		   cci_rma_handle_t *remote_handle, uint64_t remote_offset, uint64_t data_len,
		   const void *context, int flags)
{
	if (is_victim(data_len))
		data_len--;
	return __real_cci_rma(connection, msg_ptr, msg_len, local_handle, local_offset,
			      remote_handle, remote_offset, data_len, context, flags);
}

int __wrap_cci_post(cci_endpoint_t *endpoint, const cci_op_t *op)
{
	uint8_t damaged[DAMAGED_SIZE];
	const struct iovec part = {damaged, sizeof(damaged)};
	cci_op_t copy = *op;

	if (op->kind != CCI_OP_RECV && is_victim(op->parts[0].iov_len)) {
		memcpy(damaged, op->parts[0].iov_base, sizeof(damaged));
		damaged[sizeof(damaged) - 1] ^= 1;
		copy.parts = &part;
	}
	return __real_cci_post(endpoint, &copy);
}
