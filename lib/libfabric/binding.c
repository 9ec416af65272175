/* An endpoint's life: what it is bound to, enabling it, its aliases, and closing it. */
#include "libfabric/av.h"
#include "libfabric/calls.h"
#include "libfabric/cntr.h"
#include "libfabric/connect.h"
#include "libfabric/cq.h"
#include "libfabric/drain.h"
#include "libfabric/eq.h"
#include "libfabric/memory.h"

enum {
	/* Below this are the queues of scalable endpoints' contexts. */
	FIRST_CONNECTED_QUEUE = MAX_CONTEXTS,
	WATCH_COUNT = SIDES + 1
};

static const uint64_t side_flags[SIDES] = {FI_TRANSMIT, FI_RECV};
static const uint64_t counted_flags[COUNT_KINDS] = {FI_SEND, FI_RECV, FI_READ, FI_WRITE,
						    FI_REMOTE_WRITE};

static int bind_cq(struct ep *ep, struct cq *cq, uint64_t flags)
{
	if (flags & ~(FI_TRANSMIT | FI_RECV | FI_SELECTIVE_COMPLETION) ||
	    !(flags & (FI_TRANSMIT | FI_RECV)))
		return -FI_EBADFLAGS;
	if (cq->domain != ep->domain)
		return -FI_EDOMAIN;
	if ((flags & FI_TRANSMIT && ep->cqs[TRANSMIT]) || (flags & FI_RECV && ep->cqs[RECEIVE]))
		return -FI_EINVAL;
	for (enum side side = TRANSMIT; side < SIDES; side++) {
		if (flags & side_flags[side]) {
			ep->cqs[side] = cq;
			ep->is_selective[side] = flags & FI_SELECTIVE_COMPLETION;
			atomic_fetch_add(&cq->users, 1);
		}
	}
	return 0;
}

static int bind_cntr(struct ep *ep, struct cntr *cntr, uint64_t flags)
{
	/* On a port that is shared, a remote write does not say whom it is for. */
	bool shares_port = (ep->type == FI_EP_MSG && ep->port) || ep->parent ||
			   ep->context_counts[RECEIVE] == FI_SHARED_CONTEXT;

	if (flags & FI_REMOTE_READ || (flags & FI_REMOTE_WRITE && shares_port))
		return -FI_ENOSYS;
	if (!flags || flags & ~(FI_SEND | FI_RECV | FI_READ | FI_WRITE | FI_REMOTE_WRITE))
		return -FI_EBADFLAGS;
	if (cntr->domain != ep->domain)
		return -FI_EDOMAIN;
	for (enum counted kind = COUNT_SENDS; kind < COUNT_KINDS; kind++)
		if (flags & counted_flags[kind] && ep->cntrs[kind])
			return -FI_EINVAL;
	for (enum counted kind = COUNT_SENDS; kind < COUNT_KINDS; kind++) {
		if (flags & counted_flags[kind]) {
			ep->cntrs[kind] = cntr;
			atomic_fetch_add(&cntr->users, 1);
		}
	}
	return 0;
}

static int bind_shared(struct ep *ep, enum side side, struct ep *shared)
{
	if (ep_class(ep) != FI_CLASS_EP || ep->shared[side] || shared->domain != ep->domain)
		return -FI_EINVAL;
	if (side == RECEIVE && (ep->port || ep->cntrs[COUNT_REMOTE_WRITES]))
		return -FI_EOPBADSTATE;
	ep->shared[side] = shared;
	ep->context_counts[side] = FI_SHARED_CONTEXT;
	atomic_fetch_add(&shared->users, 1);
	return 0;
}

static int bind_locked(struct ep *ep, struct fid *other, uint64_t flags)
{
	switch (other->fclass) {
	case FI_CLASS_CQ:
		return bind_cq(ep, (struct cq *)other, flags);
	case FI_CLASS_CNTR:
		return bind_cntr(ep, (struct cntr *)other, flags);
	case FI_CLASS_STX_CTX:
		return bind_shared(ep, TRANSMIT, ep_of(other));
	case FI_CLASS_SRX_CTX:
		return bind_shared(ep, RECEIVE, ep_of(other));
	case FI_CLASS_EQ:
		if (ep->eq)
			return -FI_EINVAL;
		ep->eq = (struct eq *)other;
		atomic_fetch_add(&ep->eq->users, 1);
		return 0;
	case FI_CLASS_AV:
		if (ep->av || ep->type == FI_EP_MSG || ((struct av *)other)->domain != ep->domain)
			return -FI_EINVAL;
		ep->av = (struct av *)other;
		atomic_fetch_add(&ep->av->users, 1);
		return 0;
	default:
		return -FI_EINVAL;
	}
}

static int bind_ep(struct fid *fid, struct fid *other, uint64_t flags)
{
	struct ep *ep = ep_of(fid);

	if (!other)
		return -FI_EINVAL;
	/* Completions go to the queues of the endpoints that share it. */
	if (ep->type == FI_EP_UNSPEC)
		return -FI_ENOSYS;
	pthread_mutex_lock(&ep->domain->lock);

	int result = ep->is_enabled ? -FI_EOPBADSTATE : bind_locked(ep, other, flags);

	pthread_mutex_unlock(&ep->domain->lock);
	return result;
}

static int place_locked(struct ep *ep)
{
	struct domain *domain = ep->domain;
	const struct ep *host = ep->parent ? ep->parent : ep->shared[RECEIVE];
	bool is_connected = ep->type == FI_EP_MSG;
	bool uses_hub = !host && is_connected && !ep->cntrs[COUNT_REMOTE_WRITES];
	struct port *port = uses_hub ? domain->hub : NULL;
	struct port *opened = NULL;
	int result = 0;

	if (ep->port)
		return 0;
	if (ep->context_counts[RECEIVE] == FI_SHARED_CONTEXT && !host)
		return -FI_EOPBADSTATE;
	if (host)
		port = host->port;
	if (!port) {
		result = port_open(domain, is_connected ? &domain->naming.own : &ep->source,
				   &opened);
		port = opened;
	}
	if (!port)
		return result;
	if (uses_hub)
		domain->hub = port;
	result = port_attach(port, ep);
	if (uses_hub)
		ep->queue =
			FIRST_CONNECTED_QUEUE + ep->serial % (INT32_MAX - FIRST_CONNECTED_QUEUE);
	if (opened)
		port_release(opened);
	return result;
}

int ep_place(struct ep *ep)
{
	pthread_mutex_lock(&ep->domain->lock);

	int result = place_locked(ep);

	pthread_mutex_unlock(&ep->domain->lock);
	return result;
}

static struct av *av_for(const struct ep *ep)
{
	return ep->parent && ep->parent->av ? ep->parent->av : ep->av;
}

static int check_bindings(const struct ep *ep)
{
	size_t class = ep_class(ep);
	bool transmits = ep->caps & (FI_SEND | FI_READ | FI_WRITE) &&
			 (class == FI_CLASS_EP || class == FI_CLASS_TX_CTX);
	bool receives = ep->caps & FI_RECV && (class == FI_CLASS_EP || class == FI_CLASS_RX_CTX);

	if (ep->type == FI_EP_MSG ? !ep->eq : !av_for(ep))
		return ep->type == FI_EP_MSG ? -FI_ENOEQ : -FI_ENOAV;
	if ((transmits && !ep->cqs[TRANSMIT] && !ep->cntrs[COUNT_SENDS] &&
	     !ep->cntrs[COUNT_READS] && !ep->cntrs[COUNT_WRITES]) ||
	    (receives && !ep->cqs[RECEIVE] && !ep->cntrs[COUNT_RECEIVES]))
		return -FI_ENOCQ;
	return ep->context_counts[TRANSMIT] == FI_SHARED_CONTEXT && !ep->shared[TRANSMIT]
		       ? -FI_EOPBADSTATE
		       : 0;
}

static struct watch *watch_at(const struct ep *ep, uint32_t index)
{
	if (index < SIDES)
		return ep->cqs[index] ? &ep->cqs[index]->watch : NULL;
	return ep->type == FI_EP_MSG ? &ep->eq->watch : NULL;
}

/* If it fails, it can be tried again. */
static int enable_locked(struct ep *ep)
{
	int result = check_bindings(ep);

	if (!result)
		result = place_locked(ep);
	if (!result && av_for(ep))
		result = av_join(av_for(ep), ep->port);
	if (!result && ep->type == FI_EP_MSG &&
	    cci_set_opt(ep->port->endpoint, CCI_OPT_ENDPT_NOTICES,
			&(uint32_t){CCI_NOTICE_WRITTEN | CCI_NOTICE_CLOSED}))
		result = -FI_ENOMEM;
	for (enum counted kind = COUNT_SENDS; kind < COUNT_REMOTE_WRITES && !result; kind++)
		result = ep->cntrs[kind] ? cntr_join(ep->cntrs[kind], ep->port, &ep->counters[kind])
					 : 0;
	for (; !result && ep->watches < WATCH_COUNT; ep->watches += !result)
		result = watch_at(ep, ep->watches) ? watch_add(watch_at(ep, ep->watches), ep->port)
						   : 0;
	if (!result && ep->cntrs[COUNT_REMOTE_WRITES])
		result = memory_count_on(ep->port, ep->cntrs[COUNT_REMOTE_WRITES]);
	if (result)
		return result;
	lock_take(&ep->port->lock);
	ep->is_enabled = true;
	lock_release(&ep->port->lock);
	return 0;
}

int ep_enable(struct ep *ep)
{
	pthread_mutex_lock(&ep->domain->lock);

	int result = ep->is_enabled || ep->type == FI_EP_UNSPEC ? 0 : enable_locked(ep);

	pthread_mutex_unlock(&ep->domain->lock);
	return result;
}

static int leave_port(struct ep *ep)
{
	pthread_mutex_lock(&ep->domain->lock);
	for (uint32_t i = 0; i < ep->watches; i++)
		if (watch_at(ep, i))
			watch_remove(watch_at(ep, i), ep->port);
	if (ep->cntrs[COUNT_REMOTE_WRITES] && ep->port->remote_writes)
		(void)memory_count_on(ep->port, NULL);
	port_detach(ep->port, ep);

	bool is_last = port_leave(ep->port);

	pthread_mutex_unlock(&ep->domain->lock);
	return is_last ? port_close(ep->port) : 0;
}

/* Closing a port ends all of its work, but one that is shared lives on. */
static int end_work(struct ep *ep)
{
	bool is_shared = ep->port && (ep->parent || ep->shared[RECEIVE] || ep->type == FI_EP_MSG);

	if (is_shared)
		drain_begin(ep, true);
	connect_abandon(ep);

	int result = is_shared ? drain_finish(ep) : 0;

	if (ep->parent) {
		lock_take(&ep->parent->port->lock);
		ep->parent->contexts[ep->index] = NULL;
		lock_release(&ep->parent->port->lock);
	}

	int ports_result = ep->port ? leave_port(ep) : 0;

	/* Nobody hears of a lost datagram. */
	if (ep->type == FI_EP_DGRAM)
		return 0;
	return result ? result : ports_result;
}

static void unbind(struct ep *ep)
{
	for (enum side side = TRANSMIT; side < SIDES; side++) {
		requests_free(&ep->requests[side]);
		if (ep->cqs[side])
			atomic_fetch_sub(&ep->cqs[side]->users, 1);
		if (ep->shared[side])
			atomic_fetch_sub(&ep->shared[side]->users, 1);
	}
	for (enum counted kind = COUNT_SENDS; kind < COUNT_KINDS; kind++)
		if (ep->cntrs[kind])
			atomic_fetch_sub(&ep->cntrs[kind]->users, 1);
	if (ep->eq) {
		eq_forget(ep->eq, &ep->handle.fid.fid);
		atomic_fetch_sub(&ep->eq->users, 1);
	}
	if (ep->av)
		atomic_fetch_sub(&ep->av->users, 1);
	if (ep->parent)
		atomic_fetch_sub(&ep->parent->users, 1);
}

static int close_ep(struct fid *fid)
{
	struct ep *ep = ep_of(fid);
	struct domain *domain = ep->domain;

	if ((struct handle *)fid != &ep->handle) {
		atomic_fetch_sub(&ep->users, 1);
		free(fid);
		return 0;
	}
	if (atomic_load(&ep->users))
		return -FI_EBUSY;

	int result = end_work(ep);

	unbind(ep);
	free(ep->contexts);
	free(ep);
	atomic_fetch_sub(&domain->users, 1);
	return result;
}

/* The flags name one side. */
static int side_of(uint64_t flags, enum side *side)
{
	*side = flags & FI_TRANSMIT ? TRANSMIT : RECEIVE;
	return !(flags & FI_TRANSMIT) == !(flags & FI_RECV) ? -FI_EINVAL : 0;
}

static int set_op_flags(struct handle *handle, uint64_t flags)
{
	enum side side = TRANSMIT;

	if (side_of(flags, &side))
		return -FI_EINVAL;
	flags &= ~side_flags[side];
	if (flags & ~(side == TRANSMIT ? TRANSMIT_OP_FLAGS : RECEIVE_OP_FLAGS) ||
	    (handle->ep->type == FI_EP_DGRAM && flags & RELIABLE_LEVELS))
		return -FI_EBADFLAGS;
	handle->op_flags[side] = flags;
	return 0;
}

static int make_alias(const struct handle *handle, const struct fi_alias *request)
{
	struct handle *alias = malloc(sizeof(*alias));

	if (!alias)
		return -FI_ENOMEM;
	*alias = *handle;

	int result = set_op_flags(alias, request->flags);

	if (result) {
		free(alias);
		return result;
	}
	atomic_fetch_add(&handle->ep->users, 1);
	*request->fid = &alias->fid.fid;
	return 0;
}

static int control(struct fid *fid, int command, void *argument)
{
	struct handle *handle = (struct handle *)fid;
	enum side side = TRANSMIT;

	switch (command) {
	case FI_ENABLE:
		return ep_enable(handle->ep);
	case FI_ALIAS:
		return make_alias(handle, argument);
	case FI_SETOPSFLAG:
		return set_op_flags(handle, *(uint64_t *)argument);
	case FI_GETOPSFLAG:
		if (side_of(*(uint64_t *)argument, &side))
			return -FI_EINVAL;
		*(uint64_t *)argument = handle->op_flags[side];
		return 0;
	default:
		return -FI_ENOSYS;
	}
}

struct fi_ops ep_fid_ops = FID_OPS(.close = close_ep, .bind = bind_ep, .control = control);
