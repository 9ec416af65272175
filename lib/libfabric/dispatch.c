#include "libfabric/dispatch.h"

#include "libfabric/av.h"
#include "libfabric/cntr.h"
#include "libfabric/connect.h"
#include "libfabric/cq.h"
#include "libfabric/drain.h"

enum {
	BATCH = 32
};

static void report(const struct ep *ep, enum side side, bool is_wanted,
		   struct completion *completion)
{
	if (completion->status != CCI_SUCCESS && !completion->error)
		completion->error = provider_errno(completion->status);
	if (ep->cqs[side] && (completion->error || is_wanted || !ep->is_selective[side]))
		cq_add(ep->cqs[side], completion);
}

static void scatter(const struct results *results)
{
	const uint8_t *bytes = results->bytes;

	for (size_t i = 0; i < results->count; bytes += results->parts[i++].iov_len)
		if (results->parts[i].iov_len)
			memcpy(results->parts[i].iov_base, bytes, results->parts[i].iov_len);
}

static void deliver_results(const struct request *request, bool has_failed)
{
	if (!has_failed)
		scatter(request->results);
	if (request->ep->cntrs[COUNT_READS])
		cntr_count(request->ep->cntrs[COUNT_READS], has_failed);
}

static void on_sent(struct port *port, const cci_event_send_t *event)
{
	struct completion completion = {.source = FI_ADDR_NOTAVAIL, .status = (int)event->status};
	struct request *request = event->context;

	/* An inject has failed. Nobody hears of a lost datagram. */
	if ((uintptr_t)event->context & 1) {
		struct ep *ep = port_find(port, (uintptr_t)event->context);

		if (ep && ep->is_closing)
			drain_note_outcome(ep, (int)event->status);
		else if (ep && ep->type != FI_EP_DGRAM)
			report(ep, TRANSMIT, false, &completion);
		return;
	}
	completion.entry.op_context = request->context;
	completion.entry.flags = request->kind;
	/* A drain's own flush has no kind. */
	if (request->kind && request->ep->is_closing) {
		drain_note_outcome(request->ep, (int)event->status);
	} else if (request->kind) {
		if (request->results)
			deliver_results(request, event->status != CCI_SUCCESS);
		report(request->ep, TRANSMIT, request->is_wanted, &completion);
	}
	request_end(request);
}

static struct ep *enabled_in(const struct port *port, uint32_t slot)
{
	return slot < port->slot_count && port->slots[slot] && port->slots[slot]->is_enabled
		       ? port->slots[slot]
		       : NULL;
}

/* What names no endpoint that is still there goes to the first that shares the context. */
static struct ep *addressee(const struct port *port, cci_connection_t *connection, uint16_t slot)
{
	struct ep *ep = connection ? port_find(port, (uintptr_t)connection->context)
				   : enabled_in(port, slot);

	for (uint32_t i = 0; !ep && i < port->slot_count; i++)
		if (enabled_in(port, i) && port->slots[i]->shared[RECEIVE])
			ep = port->slots[i];
	return ep;
}

static struct ep *receiver_of(const struct request *request, const cci_details_t *details)
{
	return ep_class(request->ep) == FI_CLASS_SRX_CTX
		       ? addressee(request->ep->port, details->connection, details->label)
		       : request->ep;
}

struct ep *dispatch_report_receive(const struct request *request, const cci_details_t *details,
				   int status)
{
	struct ep *ep = receiver_of(request, details);
	struct completion completion = {
		.entry = {request->context,
			  request->kind | (details->flags & CCI_FLAG_DATA ? FI_REMOTE_CQ_DATA : 0),
			  details->stored, details->buffer, details->data, details->tag},
		.source = ep && ep->caps & FI_SOURCE
				  ? directory_origin(ep->port->directory, details->address)
				  : FI_ADDR_NOTAVAIL,
		.status = status};

	if (status == CCI_EMSGSIZE && request->is_discarding) {
		completion.entry.len = details->length;
		completion.status = CCI_SUCCESS;
	} else if (status == CCI_EMSGSIZE) {
		completion.overflow = details->length - details->stored;
		completion.error = FI_ETRUNC;
	}
	if (ep)
		report(ep, RECEIVE, request->is_wanted, &completion);
	return ep;
}

static void on_match(cci_event_t *event)
{
	struct request *request = event->send.context;
	cci_details_t details;

	(void)cci_get_details(event, &details, sizeof(details));

	const struct ep *ep =
		request->ep->is_closing
			? NULL
			: dispatch_report_receive(request, &details, (int)event->send.status);

	/* When it was posted, nobody knew whose counter it would be. */
	if (ep && ep != request->ep && ep->cntrs[COUNT_RECEIVES] && !request->is_discarding)
		cntr_count(ep->cntrs[COUNT_RECEIVES], event->send.status != CCI_SUCCESS);
	if (request->is_multi)
		request->last_receiver = ep ? ep->id : 0;
	else
		request_end(request);
}

static void on_released(struct port *port, const cci_event_send_t *event)
{
	struct request *request = event->context;
	const struct ep *ep = port_find(port, request->last_receiver);
	struct completion completion = {
		.entry = {.op_context = request->context, .flags = FI_MULTI_RECV},
		.source = FI_ADDR_NOTAVAIL,
		.status = (int)event->status};

	if (!ep)
		ep = receiver_of(request, &(cci_details_t){0});
	if (event->status != CCI_SUCCESS)
		completion.entry.flags |= request->kind;
	if (ep && !request->ep->is_closing)
		report(ep, RECEIVE, true, &completion);
	request_end(request);
}

static void on_written(const struct port *port, cci_event_t *event)
{
	cci_details_t details;

	(void)cci_get_details(event, &details, sizeof(details));

	uint16_t slot = (uint16_t)(details.channel >> 16);
	uint16_t queue = (uint16_t)details.channel;
	const struct ep *ep = port->slot_count ? port->slots[0] : NULL;

	if (ep && ep->contexts)
		ep = queue < MAX_CONTEXTS ? ep->contexts[RECEIVE * MAX_CONTEXTS + queue] : NULL;
	else
		ep = addressee(port, details.connection, slot);
	if (!ep || !ep->is_enabled)
		return;
	report(ep, RECEIVE, true,
	       &(struct completion){
		       .entry = {.flags = FI_RMA | FI_REMOTE_WRITE | FI_REMOTE_CQ_DATA,
				 .len = details.length,
				 .data = details.data},
		       .source = ep->caps & FI_SOURCE
					 ? directory_origin(port->directory, details.address)
					 : FI_ADDR_NOTAVAIL});
}

static void hand_on(struct port *port, cci_event_t *event)
{
	switch ((int)event->type) {
	case CCI_EVENT_SEND:
		on_sent(port, &event->send);
		break;
	case CCI_EVENT_MATCH:
		on_match(event);
		break;
	case CCI_EVENT_RELEASED:
		on_released(port, &event->send);
		break;
	case CCI_EVENT_WRITTEN:
		on_written(port, event);
		break;
	case CCI_EVENT_COUNTER:
		cntr_wake(event->send.context);
		break;
	default:
		connect_on_event(port, event);
	}
}

bool port_dispatch(struct port *port)
{
	cci_event_t *events[BATCH];
	uint32_t count = 0;

	if (cci_get_events(port->endpoint, events, BATCH, &count) != CCI_SUCCESS)
		return false;
	for (uint32_t i = 0; i < count; i++)
		hand_on(port, events[i]);
	(void)cci_return_events(events, count);
	return true;
}
