/* Takes back what has not been matched, or has not begun to leave. */
#include "proto/posted/offer.h"
#include "proto/posted/post.h"
#include "proto/posted/receive.h"
#include "proto/transfer.h"
#include "sys/error.h"

static bool cancel_receive(struct office *office, const void *context)
{
	LIST_FOR_EACH (node, &office->posted) {
		struct receive *receive = CONTAINER_OF(node, struct receive, member);

		if (receive->event->public.send.context == context) {
			receive_withdraw(office, receive, CCI_ECANCELED);
			office_unblock(office);
			return true;
		}
	}
	return false;
}

static void unlink_waiting(struct transfer_list *waiting, struct transfer *previous,
			   const struct transfer *transfer)
{
	*(previous ? &previous->next[WAITING] : &waiting->head) = transfer->next[WAITING];
	if (waiting->tail == transfer)
		waiting->tail = previous;
}

static bool cancel_transfer(struct connection *connection, const void *context)
{
	struct transfer_list *waiting = &protocol_state_of(connection)->waiting;
	struct transfer *previous = NULL;

	for (struct transfer *at = waiting->head; at; previous = at, at = at->next[WAITING]) {
		struct event *carrier = at->operation;
		struct offer *offer =
			at->is_carrier ? offer_find(connection, at->remote_key) : NULL;
		const struct event *operation = offer ? offer->operation : carrier;

		if (at->issued || at->is_active || (at->is_carrier && !offer) ||
		    operation->public.send.context != context)
			continue;
		unlink_waiting(waiting, previous, at);
		transfer_free(at);
		operation_withdraw(carrier);
		if (offer)
			offer_conclude(offer, CCI_ECANCELED);
		if (connection->phase >= CONNECTION_OPEN)
			transfers_issue(connection);
		operations_complete(connection);
		return true;
	}
	return false;
}

cci_status_t post_cancel(struct endpoint *endpoint, const void *context)
{
	if (office_of(endpoint) && cancel_receive(office_of(endpoint), context))
		return CCI_SUCCESS;
	(void)engine_clock(endpoint);
	LIST_FOR_EACH (node, &endpoint->connections) {
		if (cancel_transfer(CONTAINER_OF(node, struct connection, member), context)) {
			engine_flush(endpoint);
			return CCI_SUCCESS;
		}
	}
	return error_set(CCI_ERR_NOT_FOUND,
			 "no operation with that context can still be cancelled");
}
