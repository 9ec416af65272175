#include "libfabric/calls.h"

#include "libfabric/av.h"
#include "libfabric/dispatch.h"

#define TRANSMIT_FLAGS                                                                             \
	(TRANSMIT_OP_FLAGS | FI_REMOTE_CQ_DATA | FI_MORE | FI_FENCE | CALL_UNREPORTED)
#define RECEIVE_FLAGS (RECEIVE_OP_FLAGS | FI_MORE | FI_PEEK | FI_CLAIM | FI_DISCARD)

APART static ssize_t post_again(struct port *port, const cci_op_t *op, int status)
{
	/* Completions hold their places until they are taken. */
	if (status == CCI_ENOBUFS && port_dispatch(port))
		status = cci_post(port->endpoint, op);
	if (status == CCI_SUCCESS)
		return 0;
	return status == CCI_ENOBUFS ? -FI_EAGAIN : provider_fail(status);
}

static ssize_t post(struct port *port, const cci_op_t *op)
{
	int status = cci_post(port->endpoint, op);

	return status == CCI_SUCCESS ? 0 : post_again(port, op, status);
}

static ssize_t aim(const struct ep *ep, struct call *call)
{
	uint32_t queue = ep->link.peer_queue;

	if (ep->type == FI_EP_MSG) {
		if (ep->link.state != LINK_OPEN)
			return ep->link.state == LINK_CLOSED ? -FI_ENOTCONN : -FI_EOPBADSTATE;
		call->op.connection = ep->link.connection;
	} else {
		const struct destination *destination =
			directory_find(ep->port->directory, call->peer, &queue);

		if (!destination || queue >= MAX_CONTEXTS)
			return -FI_EINVAL;
		call->op.address = destination->address;
		call->op.label = destination->slot;
	}
	/* A write's notice has no label, so its channel carries that. */
	call->op.channel = call->op.kind == CCI_OP_SEND
				   ? channel_of(queue, call->kind)
				   : notice_channel(call->op.label, (uint16_t)queue);
	return 0;
}

static int transmit_flags(const struct ep *ep, const struct call *call)
{
	uint64_t flags = call->flags;
	int ours = CCI_FLAG_ALSO_EVENT | (flags & FI_MORE ? CCI_FLAG_MORE : 0) |
		   (flags & FI_FENCE ? CCI_FLAG_FENCE : 0) |
		   (flags & FI_REMOTE_CQ_DATA ? CCI_FLAG_DATA : 0) |
		   (flags & CALL_UNREPORTED ? CCI_FLAG_SILENT : 0);

	if (call->op.kind != CCI_OP_SEND)
		return ours;
	if (flags & FI_MATCH_COMPLETE)
		return ours | CCI_FLAG_AT_MATCH;
	return (flags & COMPLETION_LEVELS) == FI_INJECT_COMPLETE || ep->type == FI_EP_DGRAM
		       ? ours | CCI_FLAG_AT_REUSE
		       : ours;
}

static enum counted counted_as(uint64_t kind)
{
	if (kind & FI_SEND)
		return COUNT_SENDS;
	return kind & FI_READ ? COUNT_READS : COUNT_WRITES;
}

static bool keep_results(struct request *request, struct call *call)
{
	struct results *results = malloc(sizeof(*results) + length_of(&call->op));

	if (!results)
		return false;
	results->count = call->result_count;
	for (size_t i = 0; i < results->count; i++)
		results->parts[i] = (struct iovec){call->results[i].addr,
						   call->results[i].count * call->element_bytes};
	request->results = results;
	call->op.result = results->bytes;
	return true;
}

static ssize_t start(struct ep *ep, enum side side, struct call *call)
{
	/* An inject needs no record, since only its failure raises an event. */
	if (call->flags & CALL_UNREPORTED) {
		call->op.context = (const void *)ep->id;
		return post(ep->port, &call->op);
	}

	struct request *request = request_new(ep, side, call);

	if (!request)
		return -FI_ENOMEM;
	call->op.context = request;

	ssize_t result = !call->results || keep_results(request, call) ? post(ep->port, &call->op)
								       : -FI_ENOMEM;

	if (result)
		request_end(request);
	return result;
}

static ssize_t check_transmit(const struct ep *ep, const struct call *call)
{
	size_t class = ep_class(ep);

	if ((class != FI_CLASS_EP && class != FI_CLASS_TX_CTX) ||
	    (ep->type == FI_EP_DGRAM && !(call->kind & FI_SEND)))
		return -FI_ENOSYS;
	if (!ep->is_enabled)
		return -FI_EOPBADSTATE;
	if (call->flags & ~TRANSMIT_FLAGS ||
	    (ep->type == FI_EP_DGRAM && call->flags & RELIABLE_LEVELS) ||
	    (call->flags & FI_REMOTE_CQ_DATA && call->op.kind != CCI_OP_SEND &&
	     call->op.kind != CCI_OP_WRITE))
		return -FI_EBADFLAGS;
	if ((call->flags & FI_INJECT && call->op.kind != CCI_OP_READ &&
	     length_of(&call->op) > CCI_OP_INLINE_BYTES) ||
	    (ep->type == FI_EP_DGRAM && length_of(&call->op) > CCI_OP_EAGER_BYTES))
		return -FI_EMSGSIZE;
	return 0;
}

FLAT ssize_t call_transmit(struct fid_ep *fid, struct call *call, size_t count)
{
	struct ep *ep = ep_of(fid);

	if (count > IOV_LIMIT)
		return -FI_EINVAL;
	call->op.size = sizeof(call->op);
	call->op.part_count = (uint32_t)count;

	ssize_t result = check_transmit(ep, call);

	if (result)
		return result;
	if (call->op.kind == CCI_OP_READ && !length_of(&call->op))
		call->op.kind = CCI_OP_FLUSH;
	call->op.flags = transmit_flags(ep, call);
	/* Results in several parts are counted once they have been scattered. */
	call->op.counter = call->results ? NULL : ep->counters[counted_as(call->kind)];
	lock_take(&ep->port->lock);
	result = aim(ep, call);
	if (!result)
		result = start(ep, TRANSMIT, call);
	lock_release(&ep->port->lock);
	return result;
}

static ssize_t take_claim(struct ep *ep, struct call *call, uint64_t claim)
{
	call->op.claim = claim;
	call->op.address = 0;
	if (call->flags & FI_DISCARD) {
		call->op.part_count = 0;
		call->op.counter = NULL;
	}
	return claim ? start(ep, RECEIVE, call) : -FI_EINVAL;
}

APART static ssize_t peek(struct ep *ep, struct call *call)
{
	struct request request = {
		.ep = ep, .context = call->context, .kind = call->kind, .is_wanted = true};
	cci_op_t op = call->op;
	cci_details_t details;

	op.flags = call->flags & (FI_CLAIM | FI_DISCARD) ? CCI_FLAG_CLAIM : 0;

	int status = cci_peek(ep->port->endpoint, &op, &details, sizeof(details));

	if (status != CCI_SUCCESS && status != CCI_ENOMSG)
		return provider_fail(status);
	if (status == CCI_SUCCESS && call->flags & FI_DISCARD)
		return take_claim(ep, call, details.claim);
	if (status == CCI_SUCCESS && call->flags & FI_CLAIM)
		memcpy(call->context, &details.claim, sizeof(details.claim));
	details.stored = details.length;
	dispatch_report_receive(&request, &details, status);
	return 0;
}

static ssize_t receive_locked(struct ep *ep, struct call *call)
{
	uint64_t claim = 0;

	if (ep->caps & FI_DIRECTED_RECV && ep->type != FI_EP_MSG && call->peer != FI_ADDR_UNSPEC) {
		uint32_t queue = 0;
		const struct destination *source =
			ep->port->directory
				? directory_find(ep->port->directory, call->peer, &queue)
				: NULL;

		if (!source && (call->flags & (FI_PEEK | FI_CLAIM)) != FI_CLAIM)
			return -FI_EINVAL;
		call->op.address = source ? source->address : 0;
	}
	if (call->flags & FI_PEEK)
		return peek(ep, call);
	if (!(call->flags & FI_CLAIM))
		return start(ep, RECEIVE, call);
	memcpy(&claim, call->context, sizeof(claim));
	return take_claim(ep, call, claim);
}

static ssize_t check_receive(const struct ep *ep, const struct call *call)
{
	size_t class = ep_class(ep);
	uint64_t searching = call->flags & (FI_PEEK | FI_CLAIM | FI_DISCARD);

	if ((class != FI_CLASS_EP && class != FI_CLASS_RX_CTX && class != FI_CLASS_SRX_CTX) ||
	    ep->shared[RECEIVE])
		return -FI_ENOSYS;
	if (!ep->is_enabled && class != FI_CLASS_SRX_CTX)
		return -FI_EOPBADSTATE;
	if (call->flags & ~RECEIVE_FLAGS || searching == FI_DISCARD ||
	    (searching && (call->flags & FI_MULTI_RECV || !(call->kind & FI_TAGGED))))
		return -FI_EBADFLAGS;
	if ((call->flags & FI_CLAIM && !call->context) ||
	    (call->flags & FI_MULTI_RECV && (call->op.part_count != 1 || !length_of(&call->op))))
		return -FI_EINVAL;
	return 0;
}

FLAT ssize_t call_receive(struct fid_ep *fid, struct call *call, size_t count)
{
	struct ep *ep = ep_of(fid);

	if (count > IOV_LIMIT)
		return -FI_EINVAL;
	call->op.size = sizeof(call->op);
	call->op.kind = CCI_OP_RECV;
	call->op.part_count = (uint32_t)count;

	ssize_t result = check_receive(ep, call);

	if (result)
		return result;
	call->op.flags = CCI_FLAG_ALSO_EVENT | (call->flags & FI_MORE ? CCI_FLAG_MORE : 0);
	call->op.channel = channel_of(ep->queue, call->kind);
	call->op.counter = ep->counters[COUNT_RECEIVES];
	if (call->flags & FI_MULTI_RECV)
		call->op.min_room = clamp_u64(ep->min_multi_recv, 1, length_of(&call->op));
	lock_take(&ep->port->lock);
	result = receive_locked(ep, call);
	lock_release(&ep->port->lock);
	return result;
}
