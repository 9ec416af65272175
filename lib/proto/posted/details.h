/* What cci_get_details and cci_peek say. */
#ifndef PROTO_POSTED_DETAILS_H
#define PROTO_POSTED_DETAILS_H

#include "core/endpoint.h"
#include "proto/envelope.h"

/* Lock held. The connection may be NULL. */
void details_of_message(struct endpoint *endpoint, struct connection *connection,
			const struct envelope *envelope, cci_details_t *details);

/* For an event that the program holds. Only a managed connection's address can still change. */
static inline bool details_need_lock(const struct event *event)
{
	return event->connection && event->connection->is_managed;
}

void details_of_event(const struct event *event, cci_details_t *details);

#endif
