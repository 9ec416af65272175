#include "proto/posted/details.h"

#include "proto/posted/peer.h"
#include "proto/posted/receive.h"

void details_of_message(struct endpoint *endpoint, struct connection *connection,
			const struct envelope *envelope, cci_details_t *details)
{
	const struct exchange *exchange =
		connection && connection->is_managed ? exchange_of(connection) : NULL;
	const struct peer *peer = exchange ? exchange->peer : NULL;

	details->endpoint = &endpoint->public;
	details->connection = connection ? connection_for_program(connection) : NULL;
	details->uri = peer ? peer->uri : NULL;
	details->address = peer ? peer->address : 0;
	details->flags = envelope->has_data ? CCI_FLAG_DATA : 0;
	details->data = envelope->has_data ? envelope->data : 0;
	details->length = envelope->length;
	details->stored = 0;
	details->buffer = NULL;
	details->tag = envelope->tag;
	details->key = 0;
	details->claim = 0;
	details->channel = envelope->channel;
	details->label = envelope->label;
	details->reserved = 0;
}

void details_of_event(const struct event *event, cci_details_t *details)
{
	static const struct envelope empty;
	cci_event_type_t type = event->public.type;

	if (type == CCI_EVENT_MATCH || type == CCI_EVENT_RELEASED) {
		const struct receive *receive = event->buffer;

		details_of_message(event->endpoint, event->connection, &receive->envelope, details);
		if (!event->connection)
			details->address = receive->address;
		details->stored = receive->min_room ? receive->filled : receive_stored(receive);
		details->buffer = receive->part_count ? receive->parts->iov_base : NULL;
	} else if (type == CCI_EVENT_WRITTEN) {
		details_of_message(event->endpoint, event->connection, event->buffer, details);
		details->stored = details->length;
		details->key = details->tag;
		details->tag = 0;
	} else {
		/* The program has not been given a connection that is still in its handshake. */
		bool is_handshake = type >= CCI_EVENT_CONNECT && type <= CCI_EVENT_ACCEPT;

		details_of_message(event->endpoint, is_handshake ? NULL : event->connection, &empty,
				   details);
	}
}
