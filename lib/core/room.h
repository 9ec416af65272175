/* Places in the send queue, and the event that says when there is one again. Lock held. */
#ifndef CORE_ROOM_H
#define CORE_ROOM_H

#include "core/endpoint.h"

enum {
	RESERVE_DIVISOR = 32,
	RESERVE_SHARE_DIVISOR = 8
};

/* The last part of the room is shared out so that stalled connections cannot take it all. */
static inline uint32_t room_reserve(const struct events *events)
{
	return (events->send_limit - 1) / RESERVE_DIVISOR + 1;
}

static inline bool room_exists(const struct connection *connection)
{
	const struct events *events = &connection->endpoint->events;

	if (events->sends >= events->send_limit)
		return false;

	uint32_t room = events->send_limit - events->sends;

	return room > room_reserve(events) ||
	       connection->send_slots <= room / RESERVE_SHARE_DIVISOR;
}

/* Fails unless the connection takes operations and has room, waiting for that if BLOCKING. */
cci_status_t room_admit(struct connection *connection, int flags);
/* The places that any connection may take. */
uint32_t room_for_all(const struct events *events);
/* Raises the ROOM events whose time has come. */
void room_announce(struct endpoint *endpoint);

#endif
