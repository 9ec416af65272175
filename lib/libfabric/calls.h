/* Data transfers: from libfabric's many forms to one, and from there to cci_post and back. */
#ifndef LIBFABRIC_CALLS_H
#define LIBFABRIC_CALLS_H

#include "libfabric/ep.h"

/* Among a call's flags: an inject, which completes in no queue unless it fails. */
#define CALL_UNREPORTED (UINT64_C(1) << 60)
#define CALL_INJECT (FI_INJECT | CALL_UNREPORTED)

struct call {
	uint64_t kind; /* its completion's flags, such as FI_TAGGED | FI_SEND */
	uint64_t flags;
	fi_addr_t peer;
	void *context;
	const struct fi_ioc *results; /* of an atomic, if they are in several parts */
	size_t result_count;
	size_t element_bytes;
	cci_op_t op; /* the parts, and what is particular to its kind */
};

/* An operation under way. It is the context that the library gives back. */
struct request {
	struct list member;
	struct ep *ep;
	void *context;
	uint64_t kind;
	size_t length;	/* of a transmit */
	bool is_wanted; /* it has FI_COMPLETION */
	bool is_discarding;
	bool is_multi;
	uintptr_t last_receiver; /* the id of the endpoint that a multi-receive last served */
	struct results *results;
};

/* Where an atomic's old values wait to be scattered. */
struct results {
	size_t count;
	struct iovec parts[IOV_LIMIT];
	uint8_t bytes[];
};

extern struct fi_ops_msg message_ops;
extern struct fi_ops_tagged tagged_ops;
extern struct fi_ops_rma rma_ops;
extern struct fi_ops_atomic atomic_ops;

int atomics_query(struct fid_domain *domain, enum fi_datatype datatype, enum fi_op op,
		  struct fi_atomic_attr *attr, uint64_t flags);

static inline size_t length_of(const cci_op_t *op)
{
	size_t length = 0;

	for (uint32_t i = 0; i < op->part_count; i++)
		length += op->parts[i].iov_len;
	return length;
}

static inline uint64_t default_flags(const struct fid_ep *fid, enum side side)
{
	return ((const struct handle *)fid)->op_flags[side];
}

static inline uint32_t channel_of(uint32_t queue, uint64_t kind)
{
	return 2 * queue + !!(kind & FI_TAGGED);
}

/* The count is that of the call's parts, which has not been checked yet. */
ssize_t call_transmit(struct fid_ep *fid, struct call *call, size_t count);
ssize_t call_receive(struct fid_ep *fid, struct call *call, size_t count);

/* The port's lock is held for these two. NULL without memory. */
struct request *request_new(struct ep *ep, enum side side, const struct call *call);
void request_end(struct request *request);
/* Frees a list of those that no port will complete. */
void requests_free(struct list *requests);

ssize_t requests_cancel(fid_t fid, void *context);

#endif
