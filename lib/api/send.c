/* Messages and RMA. */
#include "api/handles.h"
#include "proto/transfer.h"

#include <inttypes.h>

static cci_status_t too_long(const struct connection *connection)
{
	return error_set(CCI_EMSGSIZE, "the message is over the connection's limit of %u bytes",
			 connection->public.max_send_size);
}

static inline cci_status_t send_parts(cci_connection_t *handle, const struct iovec *parts,
				      uint32_t part_count, const void *context, int flags)
{
	const int unwatched = CCI_FLAG_NO_COPY | CCI_FLAG_SILENT;
	struct connection *connection = connection_from(handle);
	struct message message = {.parts = parts, .part_count = part_count};

	TRACE_CALL("cci_send: connection %p, %u parts, context %p, flags %#x", (const void *)handle,
		   part_count, context, (unsigned)flags);
	if (!connection)
		return CCI_EINVAL;
	if (part_count && !parts)
		return null_argument("the iovec array");
	for (uint32_t i = 0; i < part_count; i++) {
		if (parts[i].iov_len > connection->public.max_send_size - message.length)
			return too_long(connection);
		if (parts[i].iov_len && !parts[i].iov_base)
			return null_argument("the message");
		message.length += (uint32_t)parts[i].iov_len;
	}
	if ((flags & unwatched) == unwatched && handle->attribute != CCI_CONN_ATTR_RO)
		return error_set(CCI_EINVAL, "NO_COPY with SILENT needs an RO connection");
	if (handle->attribute == CCI_CONN_ATTR_UU_MC_RX)
		return error_set(CCI_EINVAL, "a UU_MC_RX connection only receives");

	struct endpoint *endpoint = connection->endpoint;

	endpoint_lock(endpoint);

	cci_status_t status = transfer_send(connection, &message, context, flags);

	endpoint_unlock(endpoint);
	return status;
}

FLAT CCI_EXPORT int cci_send(cci_connection_t *connection, const void *msg_ptr, uint32_t msg_len,
			     const void *context, int flags)
{
	struct iovec part = {(void *)msg_ptr, msg_len};

	return send_parts(connection, &part, 1, context, flags);
}

CCI_EXPORT int cci_sendv(cci_connection_t *connection, const struct iovec *data, uint32_t iovcnt,
			 const void *context, int flags)
{
	return send_parts(connection, data, iovcnt, context, flags);
}

CCI_EXPORT int cci_rma(cci_connection_t *connection, const void *msg_ptr, uint32_t msg_len,
		       cci_rma_handle_t *local_handle, uint64_t local_offset,
		       cci_rma_handle_t *remote_handle, uint64_t remote_offset, uint64_t data_len,
		       const void *context, int flags)
{
	struct connection *self = connection_from(connection);
	struct iovec part = {(void *)msg_ptr, msg_len};
	struct message message = {&part, 1, msg_len};

	TRACE_CALL("cci_rma: connection %p, %" PRIu64 " bytes, offsets %" PRIu64
		   " here and %" PRIu64 " there, context %p, flags %#x",
		   (const void *)connection, data_len, local_offset, remote_offset, context,
		   (unsigned)flags);
	if (!self)
		return CCI_EINVAL;
	if (!local_handle || !remote_handle)
		return null_argument(local_handle ? "the remote handle" : "the local handle");
	if (!connection_is_reliable(self))
		return error_set(CCI_EINVAL, "RMA needs a reliable connection");
	if (!(flags & CCI_FLAG_READ) == !(flags & CCI_FLAG_WRITE))
		return error_set(CCI_EINVAL, "RMA needs exactly one of READ and WRITE");
	if (!data_len)
		return error_set(CCI_EINVAL, "the RMA length is 0");
	if (msg_len && !msg_ptr)
		return null_argument("the message");
	if (msg_len > connection->max_send_size)
		return too_long(self);

	struct endpoint *endpoint = self->endpoint;

	endpoint_lock(endpoint);

	struct rma_call call = {.message = msg_ptr ? &message : NULL,
				.local_key = handle_read(local_handle).key,
				.local_offset = local_offset,
				.remote = handle_read(remote_handle),
				.remote_offset = remote_offset,
				.length = data_len};
	cci_status_t status = transfer_rma(self, &call, context, flags);

	endpoint_unlock(endpoint);
	return status;
}
