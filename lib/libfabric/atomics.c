/* The forms of fi_atomic, fi_fetch_atomic and fi_compare_atomic. */
#include "libfabric/calls.h"
#include "libfabric/memory.h"

/* Zero is what the library lacks. */
static const cci_datatype_t datatypes[] = {
	[FI_INT32] = CCI_INT32,	  [FI_UINT32] = CCI_UINT32, [FI_INT64] = CCI_INT64,
	[FI_UINT64] = CCI_UINT64, [FI_FLOAT] = CCI_FLOAT,   [FI_DOUBLE] = CCI_DOUBLE,
};

static const cci_atomic_t atomics[] = {
	[FI_MIN] = CCI_ATOMIC_MIN,
	[FI_MAX] = CCI_ATOMIC_MAX,
	[FI_SUM] = CCI_ATOMIC_ADD,
	[FI_BOR] = CCI_ATOMIC_OR,
	[FI_BAND] = CCI_ATOMIC_AND,
	[FI_BXOR] = CCI_ATOMIC_XOR,
	[FI_ATOMIC_READ] = CCI_ATOMIC_READ,
	[FI_ATOMIC_WRITE] = CCI_ATOMIC_SWAP,
	[FI_CSWAP] = CCI_ATOMIC_COMPARE_SWAP,
};

/* An array of elements in several parts. */
struct elements {
	const struct fi_ioc *parts;
	size_t count;
};

/* The bytes of an element, or 0 if the family has no such operation. */
static size_t width_of(enum fi_datatype datatype, enum fi_op op, uint64_t family)
{
	bool is_bitwise = op == FI_BOR || op == FI_BAND || op == FI_BXOR;

	if ((size_t)datatype >= count_of(datatypes) || !datatypes[datatype] ||
	    (size_t)op >= count_of(atomics) || !atomics[op] ||
	    (is_bitwise && datatype >= FI_FLOAT) ||
	    (op == FI_CSWAP) != (family == FI_COMPARE_ATOMIC) ||
	    (op == FI_ATOMIC_READ && family != FI_FETCH_ATOMIC))
		return 0;
	return datatypes[datatype] < CCI_INT64 ? sizeof(uint32_t) : sizeof(uint64_t);
}

int atomics_query(struct fid_domain *domain, enum fi_datatype datatype, enum fi_op op,
		  struct fi_atomic_attr *attr, uint64_t flags)
{
	if (flags & FI_TAGGED)
		return -FI_ENOSYS;
	if (flags && flags != FI_FETCH_ATOMIC && flags != FI_COMPARE_ATOMIC)
		return -FI_EBADFLAGS;

	size_t width = width_of(datatype, op, flags);

	if (!width)
		return -FI_EOPNOTSUPP;
	*attr = (struct fi_atomic_attr){CCI_OP_INLINE_BYTES / width, width};
	return 0;
}

static int is_valid(struct fid_ep *fid, enum fi_datatype datatype, enum fi_op op, uint64_t family,
		    size_t *count)
{
	size_t width = ep_of(fid)->type == FI_EP_DGRAM ? 0 : width_of(datatype, op, family);

	if (width)
		*count = CCI_OP_INLINE_BYTES / width;
	return width ? 0 : -FI_EOPNOTSUPP;
}

/* SIZE_MAX if there are too many parts or elements. */
static size_t count_in(struct elements elements)
{
	size_t total = elements.count > IOV_LIMIT ? SIZE_MAX : 0;

	for (size_t i = 0; i < elements.count && total != SIZE_MAX; i++)
		total = saturating_add(total, elements.parts[i].count);
	return total;
}

static const void *adjoin(struct elements elements, size_t width, uint8_t *scratch)
{
	uint8_t *end = scratch;

	if (elements.count == 1)
		return elements.parts->addr;
	for (size_t i = 0; i < elements.count; i++)
		if (elements.parts[i].count)
			end = mempcpy(end, elements.parts[i].addr, elements.parts[i].count * width);
	return scratch;
}

static ssize_t submit(struct fid_ep *fid, uint64_t family, const struct fi_msg_atomic *message,
		      struct elements compares, struct elements results, uint64_t flags)
{
	static const uint8_t unused_operands[CCI_OP_INLINE_BYTES];
	struct elements operands = {message->msg_iov, message->iov_count};
	size_t width = width_of(message->datatype, message->op, family);
	size_t count = count_in(message->op == FI_ATOMIC_READ ? results : operands);
	uint8_t scratch[2][CCI_OP_INLINE_BYTES];

	if (!width)
		return -FI_EOPNOTSUPP;
	if (!count || count == SIZE_MAX || message->rma_iov_count != 1 ||
	    count > message->rma_iov->count || (family && count_in(results) != count) ||
	    (family == FI_COMPARE_ATOMIC && count_in(compares) != count))
		return -FI_EINVAL;
	if (count > CCI_OP_INLINE_BYTES / width)
		return -FI_EMSGSIZE;

	struct iovec part = {(void *)(message->op == FI_ATOMIC_READ
					      ? unused_operands
					      : adjoin(operands, width, scratch[0])),
			     count * width};
	struct call call = {
		.kind = FI_ATOMIC | (family ? FI_READ : FI_WRITE),
		.flags = flags,
		.peer = message->addr,
		.context = message->context,
		.results = results.count > 1 ? results.parts : NULL,
		.result_count = results.count,
		.element_bytes = width,
		.op = {.kind = CCI_OP_ATOMIC,
		       .parts = &part,
		       .key = memory_key(message->rma_iov->key),
		       .offset = message->rma_iov->addr,
		       .atomic = atomics[message->op],
		       .datatype = datatypes[message->datatype],
		       .compare = compares.count ? adjoin(compares, width, scratch[1]) : NULL,
		       .result = results.count == 1 ? results.parts->addr : NULL}};

	return call_transmit(fid, &call, 1);
}

static ssize_t update_message(struct fid_ep *fid, const struct fi_msg_atomic *message,
			      uint64_t flags)
{
	return submit(fid, 0, message, (struct elements){0}, (struct elements){0}, flags);
}

static ssize_t fetch_message(struct fid_ep *fid, const struct fi_msg_atomic *message,
			     struct fi_ioc *results, void **descriptors, size_t result_count,
			     uint64_t flags)
{
	return submit(fid, FI_FETCH_ATOMIC, message, (struct elements){0},
		      (struct elements){results, result_count}, flags);
}

static ssize_t compare_message(struct fid_ep *fid, const struct fi_msg_atomic *message,
			       const struct fi_ioc *compares, void **compare_descriptors,
			       size_t compare_count, struct fi_ioc *results,
			       void **result_descriptors, size_t result_count, uint64_t flags)
{
	return submit(fid, FI_COMPARE_ATOMIC, message, (struct elements){compares, compare_count},
		      (struct elements){results, result_count}, flags);
}

/* The message that a call's own arguments make. */
#define MESSAGE_OF(parts, count, context)                                                          \
	(&(struct fi_msg_atomic){parts, NULL, count, peer,                                         \
				 &(struct fi_rma_ioc){offset, SIZE_MAX, key}, 1, datatype, op,     \
				 context, 0})

static ssize_t update_parts(struct fid_ep *fid, const struct fi_ioc *parts, void **descriptors,
			    size_t count, fi_addr_t peer, uint64_t offset, uint64_t key,
			    enum fi_datatype datatype, enum fi_op op, void *context)
{
	return update_message(fid, MESSAGE_OF(parts, count, context), default_flags(fid, TRANSMIT));
}

static ssize_t update(struct fid_ep *fid, const void *operands, size_t count, void *descriptor,
		      fi_addr_t peer, uint64_t offset, uint64_t key, enum fi_datatype datatype,
		      enum fi_op op, void *context)
{
	return update_parts(fid, &(struct fi_ioc){(void *)operands, count}, NULL, 1, peer, offset,
			    key, datatype, op, context);
}

static ssize_t inject(struct fid_ep *fid, const void *operands, size_t count, fi_addr_t peer,
		      uint64_t offset, uint64_t key, enum fi_datatype datatype, enum fi_op op)
{
	struct fi_ioc part = {(void *)operands, count};

	return update_message(fid, MESSAGE_OF(&part, 1, NULL), CALL_INJECT);
}

static ssize_t fetch_parts(struct fid_ep *fid, const struct fi_ioc *parts, void **descriptors,
			   size_t count, struct fi_ioc *results, void **result_descriptors,
			   size_t result_count, fi_addr_t peer, uint64_t offset, uint64_t key,
			   enum fi_datatype datatype, enum fi_op op, void *context)
{
	return fetch_message(fid, MESSAGE_OF(parts, count, context), results, NULL, result_count,
			     default_flags(fid, TRANSMIT));
}

static ssize_t fetch(struct fid_ep *fid, const void *operands, size_t count, void *descriptor,
		     void *results, void *result_descriptor, fi_addr_t peer, uint64_t offset,
		     uint64_t key, enum fi_datatype datatype, enum fi_op op, void *context)
{
	return fetch_parts(fid, &(struct fi_ioc){(void *)operands, count}, NULL, 1,
			   &(struct fi_ioc){results, count}, NULL, 1, peer, offset, key, datatype,
			   op, context);
}

static ssize_t compare_parts(struct fid_ep *fid, const struct fi_ioc *parts, void **descriptors,
			     size_t count, const struct fi_ioc *compares,
			     void **compare_descriptors, size_t compare_count,
			     struct fi_ioc *results, void **result_descriptors, size_t result_count,
			     fi_addr_t peer, uint64_t offset, uint64_t key,
			     enum fi_datatype datatype, enum fi_op op, void *context)
{
	return compare_message(fid, MESSAGE_OF(parts, count, context), compares, NULL,
			       compare_count, results, NULL, result_count,
			       default_flags(fid, TRANSMIT));
}

static ssize_t compare(struct fid_ep *fid, const void *operands, size_t count, void *descriptor,
		       const void *compares, void *compare_descriptor, void *results,
		       void *result_descriptor, fi_addr_t peer, uint64_t offset, uint64_t key,
		       enum fi_datatype datatype, enum fi_op op, void *context)
{
	return compare_parts(fid, &(struct fi_ioc){(void *)operands, count}, NULL, 1,
			     &(struct fi_ioc){(void *)compares, count}, NULL, 1,
			     &(struct fi_ioc){results, count}, NULL, 1, peer, offset, key, datatype,
			     op, context);
}

static int update_is_valid(struct fid_ep *fid, enum fi_datatype datatype, enum fi_op op,
			   size_t *count)
{
	return is_valid(fid, datatype, op, 0, count);
}

static int fetch_is_valid(struct fid_ep *fid, enum fi_datatype datatype, enum fi_op op,
			  size_t *count)
{
	return is_valid(fid, datatype, op, FI_FETCH_ATOMIC, count);
}

static int compare_is_valid(struct fid_ep *fid, enum fi_datatype datatype, enum fi_op op,
			    size_t *count)
{
	return is_valid(fid, datatype, op, FI_COMPARE_ATOMIC, count);
}

struct fi_ops_atomic atomic_ops = {
	.size = sizeof(atomic_ops),
	.write = update,
	.writev = update_parts,
	.writemsg = update_message,
	.inject = inject,
	.readwrite = fetch,
	.readwritev = fetch_parts,
	.readwritemsg = fetch_message,
	.compwrite = compare,
	.compwritev = compare_parts,
	.compwritemsg = compare_message,
	.writevalid = update_is_valid,
	.readwritevalid = fetch_is_valid,
	.compwritevalid = compare_is_valid,
};
