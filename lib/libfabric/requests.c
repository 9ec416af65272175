/* The records of operations that are under way. */
#include "libfabric/calls.h"

static struct request *request_at(struct list *node)
{
	return CONTAINER_OF(node, struct request, member);
}

struct request *request_new(struct ep *ep, enum side side, const struct call *call)
{
	struct list *spares = &ep->port->spare_requests;
	const bool has_spare = !list_is_empty(spares);
	struct request *request =
		has_spare ? request_at(spares->previous) : malloc(sizeof(*request));

	if (!request)
		return NULL;
	if (has_spare)
		list_remove(&request->member);
	*request = (struct request){.ep = ep,
				    .context = call->context,
				    .kind = call->kind,
				    .length = side == TRANSMIT ? length_of(&call->op) : 0,
				    .is_wanted = call->flags & FI_COMPLETION,
				    .is_multi = side == RECEIVE && call->flags & FI_MULTI_RECV,
				    .is_discarding = side == RECEIVE && call->flags & FI_DISCARD};
	list_append(&ep->requests[side], &request->member);
	return request;
}

void request_end(struct request *request)
{
	if (request->results)
		free(request->results);
	request->results = NULL;
	list_remove(&request->member);
	list_append(&request->ep->port->spare_requests, &request->member);
}

void requests_free(struct list *requests)
{
	LIST_FOR_EACH (node, requests) {
		free(request_at(node)->results);
		free(request_at(node));
	}
}

/* MPI needs a receive either to be cancelled before its match, or to get its message. */
static bool cancel_among(const struct list *requests, const void *context)
{
	LIST_FOR_EACH (node, requests)
		if (request_at(node)->context == context &&
		    (request_at(node)->kind & FI_RECV ? cci_withdraw : cci_cancel)(
			    request_at(node)->ep->port->endpoint, request_at(node)) == CCI_SUCCESS)
			return true;
	return false;
}

ssize_t requests_cancel(fid_t fid, void *context)
{
	const struct ep *ep = ep_of(fid);

	if (!ep->port)
		return -FI_ENOENT;
	lock_take(&ep->port->lock);

	bool is_found = cancel_among(&ep->requests[RECEIVE], context) ||
			cancel_among(&ep->requests[TRANSMIT], context) ||
			(ep->shared[RECEIVE] &&
			 cancel_among(&ep->shared[RECEIVE]->requests[RECEIVE], context));

	if (is_found)
		port_dispatch(ep->port);
	lock_release(&ep->port->lock);
	return is_found ? 0 : -FI_ENOENT;
}
