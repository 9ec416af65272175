/* Posted operations, and the address vector that they may go by. */
#include "proto/posted/post.h"

#include "api/handles.h"
#include "proto/arithmetic.h"
#include "proto/posted/details.h"
#include "proto/posted/vector.h"

#include <inttypes.h>

enum {
	FLAGS_OF_ALL = CCI_FLAG_SILENT | CCI_FLAG_MORE | CCI_FLAG_ALSO_EVENT,
	FLAGS_OF_OUTGOING = FLAGS_OF_ALL | CCI_FLAG_BLOCKING | CCI_FLAG_FENCE,
	COMPLETION_LEVELS = CCI_FLAG_AT_REUSE | CCI_FLAG_AT_MATCH
};

static const int flags_of_kind[] = {
	[CCI_OP_SEND] = FLAGS_OF_OUTGOING | COMPLETION_LEVELS | CCI_FLAG_DATA,
	[CCI_OP_RECV] = FLAGS_OF_ALL,
	[CCI_OP_WRITE] = FLAGS_OF_OUTGOING | CCI_FLAG_DATA,
	[CCI_OP_READ] = FLAGS_OF_OUTGOING,
	[CCI_OP_ATOMIC] = FLAGS_OF_OUTGOING,
	[CCI_OP_FLUSH] = FLAGS_OF_OUTGOING,
};

static cci_status_t no_vector(void)
{
	return error_set(CCI_EINVAL, "the endpoint was made without CCI_ENDPOINT_ADDRESSES");
}

static cci_status_t no_office(void)
{
	return error_set(CCI_ENOMEM, "out of memory for posted operations");
}

static cci_status_t check_peer(const struct endpoint *endpoint, const cci_op_t *op)
{
	const struct connection *connection = (const struct connection *)op->connection;

	if (connection && op->address)
		return error_set(CCI_EINVAL,
				 "the operation names both a connection and an address");
	if (op->address)
		return endpoint->has_addresses ? CCI_SUCCESS : no_vector();
	if (!connection && op->kind != CCI_OP_RECV && op->kind != CCI_OP_FLUSH)
		return error_set(CCI_EINVAL,
				 "the operation names neither a connection nor an address");
	if (connection && connection->endpoint != endpoint)
		return error_set(CCI_EINVAL, "the connection is another endpoint's");
	if (connection && !connection_is_reliable(connection))
		return error_set(CCI_EINVAL, "a posted operation needs a reliable connection");
	return CCI_SUCCESS;
}

static cci_status_t measure(const cci_op_t *op, uint64_t *length)
{
	if (op->part_count > CCI_OP_MAX_PARTS)
		return error_set(CCI_EINVAL, "%u parts are over the limit of %d", op->part_count,
				 CCI_OP_MAX_PARTS);
	if (op->part_count && !op->parts)
		return null_argument("the array of parts");
	for (uint32_t i = 0; i < op->part_count; i++) {
		const struct iovec *part = &op->parts[i];

		if (part->iov_len && !part->iov_base)
			return null_argument("a part's start");
		if (part->iov_len > INT64_MAX - *length ||
		    part->iov_len > UINTPTR_MAX - (uintptr_t)part->iov_base)
			return error_set(CCI_EINVAL, "the parts run past the end of memory");
		*length += part->iov_len;
	}
	return CCI_SUCCESS;
}

static cci_status_t check_receive(const cci_op_t *op, uint64_t length)
{
	if (op->claim && (op->min_room || op->connection || op->address))
		return error_set(CCI_EINVAL,
				 "a receive with a claim names no peer and has no min_room");
	if (op->min_room && (op->part_count != 1 || length < op->min_room))
		return error_set(CCI_EINVAL,
				 "a multi-receive needs one part, of at least min_room bytes");
	return CCI_SUCCESS;
}

static cci_status_t check_atomic(const cci_op_t *op, uint64_t length)
{
	if (!arithmetic_is_defined(op->atomic, op->datatype))
		return error_set(CCI_EINVAL, "there is no atomic %d on the datatype %d",
				 (int)op->atomic, (int)op->datatype);
	if (length > CCI_OP_INLINE_BYTES)
		return error_set(CCI_EMSGSIZE,
				 "%" PRIu64 " bytes of operands are over the limit of %d", length,
				 CCI_OP_INLINE_BYTES);
	if (!length || length % arithmetic_width(op->datatype))
		return error_set(CCI_EINVAL, "the operands must be one or more whole elements");
	if (op->atomic == CCI_ATOMIC_READ && !op->result)
		return null_argument("result");
	return op->atomic == CCI_ATOMIC_COMPARE_SWAP && !op->compare ? null_argument("compare")
								     : CCI_SUCCESS;
}

static cci_status_t check_kind(const cci_op_t *op, uint64_t length)
{
	switch (op->kind) {
	case CCI_OP_SEND:
		return (op->flags & COMPLETION_LEVELS) == COMPLETION_LEVELS
			       ? error_set(CCI_EINVAL,
					   "a send cannot have both AT_REUSE and AT_MATCH")
			       : CCI_SUCCESS;
	case CCI_OP_RECV:
		return check_receive(op, length);
	case CCI_OP_READ:
		return length ? CCI_SUCCESS : error_set(CCI_EINVAL, "the read's length is 0");
	case CCI_OP_ATOMIC:
		return check_atomic(op, length);
	default:
		return CCI_SUCCESS;
	}
}

/* The extra flags are those of the call. */
static cci_status_t check(const struct endpoint *endpoint, const cci_op_t *op, int extra_flags,
			  uint64_t *length)
{
	if (!op)
		return null_argument("the operation");

	cci_status_t status = check_size(op, op->size, sizeof(*op), "cci_op_t");

	if (status != CCI_SUCCESS)
		return status;
	if (op->kind < CCI_OP_SEND || op->kind > CCI_OP_FLUSH)
		return error_set(CCI_EINVAL, "%d is not a kind of operation", (int)op->kind);

	int strays = op->flags & ~(flags_of_kind[op->kind] | extra_flags);

	if (strays)
		return error_set(CCI_EINVAL, "the flags %#x do not apply to this kind of operation",
				 (unsigned)strays);
	status = check_peer(endpoint, op);
	if (status == CCI_SUCCESS)
		status = check_counter(op->counter, endpoint);
	if (status == CCI_SUCCESS)
		status = measure(op, length);
	return status == CCI_SUCCESS ? check_kind(op, *length) : status;
}

FLAT CCI_EXPORT int cci_post(cci_endpoint_t *endpoint, const cci_op_t *op)
{
	struct endpoint *self = endpoint_from(endpoint);
	uint64_t length = 0;
	cci_status_t status = self ? check(self, op, 0, &length) : CCI_EINVAL;

	if (status != CCI_SUCCESS)
		return status;
	TRACE_CALL("cci_post: endpoint %p, kind %d, %" PRIu64 " bytes, context %p, flags %#x",
		   (const void *)endpoint, (int)op->kind, length, op->context, (unsigned)op->flags);
	endpoint_lock(self);

	struct office *office = office_get(self);

	if (!office)
		status = no_office();
	else if (op->kind == CCI_OP_RECV)
		status = post_receive(office, op, length);
	else
		status = post_outgoing(office, op, length);
	endpoint_unlock(self);
	return status;
}

CCI_EXPORT int cci_peek(cci_endpoint_t *endpoint, const cci_op_t *receive, cci_details_t *details,
			size_t size)
{
	struct endpoint *self = endpoint_from(endpoint);
	cci_details_t ours = {0};
	uint64_t length = 0;
	cci_status_t status = self ? check(self, receive, CCI_FLAG_CLAIM, &length) : CCI_EINVAL;

	if (status != CCI_SUCCESS)
		return status;
	if (!details)
		return null_argument("details");
	if (receive->kind != CCI_OP_RECV || receive->claim)
		return error_set(CCI_EINVAL, "a peek takes a receive that names no claim");
	if (receive->flags & CCI_FLAG_CLAIM &&
	    size < offsetof(cci_details_t, claim) + sizeof(ours.claim))
		return error_set(CCI_EINVAL, "the details are too small for the claim");
	endpoint_lock(self);
	status = office_get(self) ? post_peek(office_of(self), receive, &ours) : no_office();
	endpoint_unlock_politely(self);
	(void)copy_out(&ours, sizeof(ours), details, size);
	return status;
}

static int end_early(cci_endpoint_t *endpoint, const void *context,
		     cci_status_t (*end)(struct endpoint *, const void *))
{
	struct endpoint *self = endpoint_from(endpoint);

	if (!self)
		return CCI_EINVAL;
	endpoint_lock(self);

	cci_status_t status = end(self, context);

	endpoint_unlock(self);
	return status;
}

CCI_EXPORT int cci_cancel(cci_endpoint_t *endpoint, const void *context)
{
	TRACE_CALL("cci_cancel: endpoint %p, context %p", (const void *)endpoint, context);
	return end_early(endpoint, context, post_cancel);
}

CCI_EXPORT int cci_withdraw(cci_endpoint_t *endpoint, const void *context)
{
	TRACE_CALL("cci_withdraw: endpoint %p, context %p", (const void *)endpoint, context);
	return end_early(endpoint, context, post_withdraw);
}

FLAT CCI_EXPORT int cci_get_details(cci_event_t *event, cci_details_t *details, size_t size)
{
	const struct event *self = event_from(event);
	cci_details_t ours;

	if (!self)
		return CCI_EINVAL;
	if (!details)
		return null_argument("details");
	if (self->state != EVENT_TAKEN)
		return error_set(CCI_EINVAL, "the event was already returned");

	bool locks = details_need_lock(self);

	if (locks)
		endpoint_lock(self->endpoint);
	details_of_event(self, size == sizeof(ours) ? details : &ours);
	if (locks)
		endpoint_unlock(self->endpoint);
	if (size == sizeof(ours))
		return CCI_SUCCESS;
	return copy_out(&ours, sizeof(ours), details, size);
}

CCI_EXPORT int cci_address_insert(cci_endpoint_t *endpoint, const char *uri, cci_address_t *address)
{
	struct endpoint *self = endpoint_from(endpoint);
	struct name name;

	TRACE_CALL("cci_address_insert: endpoint %p, %.300s", (const void *)endpoint,
		   uri ? uri : "NULL");
	if (!self)
		return CCI_EINVAL;
	if (!uri || !address)
		return null_argument(uri ? "address" : "the URI");

	cci_status_t status = self->has_addresses ? vector_resolve(self, uri, &name) : no_vector();

	if (status != CCI_SUCCESS)
		return status;
	endpoint_lock(self);
	status = office_get(self) ? vector_insert(office_of(self), &name, address) : no_office();
	endpoint_unlock(self);
	return status;
}

CCI_EXPORT int cci_address_remove(cci_endpoint_t *endpoint, cci_address_t address)
{
	struct endpoint *self = endpoint_from(endpoint);

	TRACE_CALL("cci_address_remove: endpoint %p, address %u", (const void *)endpoint, address);
	if (!self)
		return CCI_EINVAL;
	if (!self->has_addresses)
		return no_vector();
	endpoint_lock(self);
	(void)engine_clock(self);

	cci_status_t status =
		office_get(self) ? vector_remove(office_of(self), address) : no_office();

	engine_help(self);
	endpoint_unlock(self);
	return status;
}
