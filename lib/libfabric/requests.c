/* The records of operations that are under way. */
#include "libfabric/calls.h"
#include "libfabric/watch.h"

#include <unistd.h>

enum {
	DRAIN_PAUSE_US = 500,
	DRAIN_PATIENCE_S = 3
};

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

static bool cancel_among(const struct list *requests, const void *context)
{
	LIST_FOR_EACH (node, requests)
		if (request_at(node)->context == context &&
		    cci_cancel(request_at(node)->ep->port->endpoint, request_at(node)) ==
			    CCI_SUCCESS)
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

static bool is_idle(const struct ep *ep)
{
	return list_is_empty(&ep->requests[TRANSMIT]) && list_is_empty(&ep->requests[RECEIVE]);
}

bool requests_drain(struct ep *ep, bool abandons)
{
	struct port *port = ep->port;

	lock_take(&port->lock);
	for (enum side side = TRANSMIT; side < SIDES; side++) {
		LIST_FOR_EACH (node, &ep->requests[side]) {
			request_at(node)->is_abandoned = abandons;
			if (side == RECEIVE || abandons)
				(void)cci_cancel(port->endpoint, request_at(node));
		}
	}

	/* By the clock, since the port's other endpoints may never let it fall quiet. */
	uint64_t ended_ns = clock_now_ns();

	while (!is_idle(ep)) {
		const struct list *oldest[SIDES] = {ep->requests[TRANSMIT].next,
						    ep->requests[RECEIVE].next};
		const bool is_overdue = clock_now_ns() - ended_ns >= DRAIN_PATIENCE_S * SECOND;
		const bool was_busy = port_dispatch(port);

		if (!was_busy && !is_overdue) {
			lock_release(&port->lock);
			(void)usleep(DRAIN_PAUSE_US);
			lock_take(&port->lock);
		}
		if (oldest[TRANSMIT] != ep->requests[TRANSMIT].next ||
		    oldest[RECEIVE] != ep->requests[RECEIVE].next)
			ended_ns = clock_now_ns();
		else if (is_overdue)
			break;
	}

	bool is_drained = is_idle(ep);

	lock_release(&port->lock);
	return is_drained;
}
