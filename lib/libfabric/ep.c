/* Making endpoints and contexts, and their options. */
#include "libfabric/ep.h"

#include "libfabric/calls.h"
#include "libfabric/connect.h"
#include "libfabric/info.h"
#include "libfabric/passive.h"

enum {
	DEFAULT_MIN_MULTI_RECV = 64
};

static int get_option(fid_t fid, int level, int name, void *value, size_t *length)
{
	const struct ep *ep = ep_of(fid);
	bool is_known = name == FI_OPT_MIN_MULTI_RECV ||
			(name == FI_OPT_CM_DATA_SIZE && ep->type == FI_EP_MSG);

	if (level != FI_OPT_ENDPOINT || !is_known)
		return -FI_ENOPROTOOPT;
	return ep_give_size(name == FI_OPT_CM_DATA_SIZE ? CM_DATA_BYTES : ep->min_multi_recv, value,
			    length);
}

int ep_give_size(size_t size, void *value, size_t *length)
{
	bool fits = *length >= sizeof(size);

	if (fits)
		memcpy(value, &size, sizeof(size));
	*length = sizeof(size);
	return fits ? 0 : -FI_ETOOSMALL;
}

static int set_option(fid_t fid, int level, int name, const void *value, size_t length)
{
	if (level != FI_OPT_ENDPOINT || name != FI_OPT_MIN_MULTI_RECV)
		return -FI_ENOPROTOOPT;
	if (length != sizeof(size_t))
		return -FI_EINVAL;
	memcpy(&ep_of(fid)->min_multi_recv, value, length);
	return 0;
}

static ssize_t room_left(struct fid_ep *fid, cci_opt_name_t option)
{
	const struct ep *ep = ep_of(fid);
	uint32_t room = 0;

	if (!ep->port || (!ep->is_enabled && ep_class(ep) != FI_CLASS_SRX_CTX))
		return -FI_EOPBADSTATE;
	(void)cci_get_opt(ep->port->endpoint, option, &room);
	return option == CCI_OPT_ENDPT_SEND_ROOM ? room / 2 : room;
}

static ssize_t transmit_room(struct fid_ep *fid)
{
	return room_left(fid, CCI_OPT_ENDPT_SEND_ROOM);
}

static ssize_t receive_room(struct fid_ep *fid)
{
	return room_left(fid, CCI_OPT_ENDPT_RECV_ROOM);
}

static int open_transmit_context(struct fid_ep *fid, int index, struct fi_tx_attr *attr,
				 struct fid_ep **made, void *context);
static int open_receive_context(struct fid_ep *fid, int index, struct fi_rx_attr *attr,
				struct fid_ep **made, void *context);

static struct fi_ops_ep ep_ops = {
	.size = sizeof(struct fi_ops_ep),
	.cancel = requests_cancel,
	.getopt = get_option,
	.setopt = set_option,
	.tx_ctx = open_transmit_context,
	.rx_ctx = open_receive_context,
	.rx_size_left = receive_room,
	.tx_size_left = transmit_room,
};

static struct fi_ops_collective collective_ops = {
	.size = sizeof(struct fi_ops_collective),
	REFUSED(fi_ops_collective, barrier),
	REFUSED(fi_ops_collective, broadcast),
	REFUSED(fi_ops_collective, alltoall),
	REFUSED(fi_ops_collective, allreduce),
	REFUSED(fi_ops_collective, allgather),
	REFUSED(fi_ops_collective, reduce_scatter),
	REFUSED(fi_ops_collective, reduce),
	REFUSED(fi_ops_collective, scatter),
	REFUSED(fi_ops_collective, gather),
	REFUSED(fi_ops_collective, msg),
	REFUSED(fi_ops_collective, barrier2),
};

static struct ep *make(struct domain *domain, size_t class, enum fi_ep_type type, uint64_t caps,
		       void *context)
{
	struct ep *ep = calloc(1, sizeof(*ep));

	if (!ep)
		return NULL;
	ep->handle.fid = (struct fid_ep){{class, context, &ep_fid_ops},
					 &ep_ops,
					 &connect_ops,
					 &message_ops,
					 &rma_ops,
					 &tagged_ops,
					 &atomic_ops,
					 &collective_ops};
	ep->handle.ep = ep;
	ep->domain = domain;
	ep->type = type;
	ep->caps = caps;
	ep->source = domain->naming.own;
	ep->min_multi_recv = DEFAULT_MIN_MULTI_RECV;
	list_init(&ep->requests[TRANSMIT]);
	list_init(&ep->requests[RECEIVE]);
	atomic_fetch_add(&domain->users, 1);
	return ep;
}

static int open_from_info(struct domain *domain, const struct fi_info *info, size_t class,
			  struct fid_ep **made, void *context)
{
	union name source = domain->naming.own;

	if (!offer_covers(info) || (info->src_addr && !name_read(&domain->naming, info->src_addr,
								 info->src_addrlen, &source)))
		return -FI_EINVAL;

	struct ep *ep = make(domain, class, info->ep_attr->type, offer_caps(info), context);

	if (!ep)
		return -FI_ENOMEM;
	ep->source = source;
	ep->handle.op_flags[TRANSMIT] = info->tx_attr ? info->tx_attr->op_flags : 0;
	ep->handle.op_flags[RECEIVE] = info->rx_attr ? info->rx_attr->op_flags : 0;
	ep->context_counts[TRANSMIT] = info->ep_attr->tx_ctx_cnt;
	ep->context_counts[RECEIVE] = info->ep_attr->rx_ctx_cnt;
	(void)name_read(&domain->naming, info->dest_addr, info->dest_addrlen, &ep->link.peer);
	*made = &ep->handle.fid;
	return 0;
}

int ep_open(struct fid_domain *domain, struct fi_info *info, struct fid_ep **made, void *context)
{
	struct fid_ep *fid = NULL;
	int result = open_from_info((struct domain *)domain, info, FI_CLASS_EP, &fid, context);

	if (result)
		return result;

	struct link *link = &ep_of(fid)->link;

	if (info->handle)
		result = invitation_take(info->handle, &link->invitation, &link->peer);
	if (result)
		(void)fi_close(&fid->fid);
	else
		*made = fid;
	return result;
}

int ep_open_scalable(struct fid_domain *domain, struct fi_info *info, struct fid_ep **made,
		     void *context)
{
	if (!info || !info->ep_attr)
		return -FI_EINVAL;
	if (info->ep_attr->type != FI_EP_RDM || info->ep_attr->tx_ctx_cnt == FI_SHARED_CONTEXT ||
	    info->ep_attr->rx_ctx_cnt == FI_SHARED_CONTEXT)
		return -FI_ENOSYS;

	struct ep **contexts = calloc((size_t)SIDES * MAX_CONTEXTS, sizeof(struct ep *));
	int result = contexts ? open_from_info((struct domain *)domain, info, FI_CLASS_SEP, made,
					       context)
			      : -FI_ENOMEM;

	if (result)
		free(contexts);
	else
		ep_of(*made)->contexts = contexts;
	return result;
}

/* The flags are NULL for the scalable endpoint's own. */
static int open_context(struct ep *parent, enum side side, int index, const uint64_t *op_flags,
			struct fid_ep **made, void *context)
{
	if (ep_class(parent) != FI_CLASS_SEP)
		return -FI_ENOSYS;
	if (index < 0 || (size_t)index >= max_u64(parent->context_counts[side], 1) ||
	    (op_flags && *op_flags & ~(side == TRANSMIT ? TRANSMIT_OP_FLAGS : RECEIVE_OP_FLAGS)))
		return -FI_EINVAL;

	int result = ep_place(parent);
	struct ep *ep =
		result ? NULL
		       : make(parent->domain, side == TRANSMIT ? FI_CLASS_TX_CTX : FI_CLASS_RX_CTX,
			      parent->type, parent->caps, context);

	if (!ep)
		return result ? result : -FI_ENOMEM;
	ep->handle.op_flags[side] = op_flags ? *op_flags : parent->handle.op_flags[side];
	ep->min_multi_recv = parent->min_multi_recv;
	ep->queue = (uint32_t)index;
	ep->index = (uint32_t)index + side * MAX_CONTEXTS;
	lock_take(&parent->port->lock);
	if (!parent->contexts[ep->index]) {
		parent->contexts[ep->index] = ep;
		ep->parent = parent;
		atomic_fetch_add(&parent->users, 1);
	}
	lock_release(&parent->port->lock);
	if (!ep->parent) {
		(void)fi_close(&ep->handle.fid.fid);
		return -FI_EBUSY;
	}
	*made = &ep->handle.fid;
	return 0;
}

static int open_transmit_context(struct fid_ep *fid, int index, struct fi_tx_attr *attr,
				 struct fid_ep **made, void *context)
{
	return open_context(ep_of(fid), TRANSMIT, index, attr ? &attr->op_flags : NULL, made,
			    context);
}

static int open_receive_context(struct fid_ep *fid, int index, struct fi_rx_attr *attr,
				struct fid_ep **made, void *context)
{
	return open_context(ep_of(fid), RECEIVE, index, attr ? &attr->op_flags : NULL, made,
			    context);
}

/* Sending needs nothing that is worth sharing, so each endpoint goes on using its own port. */
int ep_open_shared_transmit(struct fid_domain *domain, struct fi_tx_attr *attr,
			    struct fid_stx **made, void *context)
{
	struct ep *ep = make((struct domain *)domain, FI_CLASS_STX_CTX, FI_EP_UNSPEC, 0, context);

	if (ep)
		*made = (struct fid_stx *)&ep->handle.fid;
	return ep ? 0 : -FI_ENOMEM;
}

int ep_open_shared_receive(struct fid_domain *domain, struct fi_rx_attr *attr, struct fid_ep **made,
			   void *context)
{
	if (attr && attr->op_flags & ~RECEIVE_OP_FLAGS)
		return -FI_EINVAL;

	struct ep *ep = make((struct domain *)domain, FI_CLASS_SRX_CTX, FI_EP_UNSPEC,
			     (attr ? attr->caps : 0) | FI_RECV, context);
	int result = ep ? ep_place(ep) : -FI_ENOMEM;

	if (result) {
		if (ep)
			(void)fi_close(&ep->handle.fid.fid);
		return result;
	}
	ep->handle.op_flags[RECEIVE] = attr ? attr->op_flags : 0;
	*made = &ep->handle.fid;
	return 0;
}
