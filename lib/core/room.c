#include "core/room.h"

#include "sys/error.h"

static bool can_be_answered(const void *subject)
{
	const struct connection *connection = subject;

	return !connection_takes_work(connection) || room_exists(connection);
}

/*
 * A blocking operation raises no event, so completions that wait to be taken do not hold it up:
 * its caller may be the only thread that could take them.
 */
static bool can_block(const void *subject)
{
	const struct connection *connection = subject;

	return can_be_answered(connection) || !connection->operations.head;
}

static cci_status_t refuse(struct connection *connection)
{
	struct events *events = &connection->endpoint->events;

	if (events->notices & CCI_NOTICE_ROOM && !connection->awaits_room) {
		struct event *event = event_new(connection->endpoint, CCI_EVENT_ROOM, NULL);

		if (!event)
			return error_set(CCI_ENOMEM, "out of memory for the ROOM event");
		event_attach(event, connection);
		event->public.send.context = connection->public.context;
		event_list_append(&events->awaiting_room, event);
		connection->awaits_room = true;
	}
	return error_set(CCI_ENOBUFS, "the send queue is full; take completions or raise "
				      "CCI_OPT_ENDPT_SEND_BUF_COUNT");
}

APART cci_status_t room_admit(struct connection *connection, int flags)
{
	struct endpoint *endpoint = connection->endpoint;

	if (!can_be_answered(connection)) {
		if (flags & CCI_FLAG_BLOCKING)
			(void)waiters_wait(endpoint,
					   (struct wait){can_block, connection, NEVER, false});
		else
			engine_help(endpoint);
	}
	if (endpoint->device_failed)
		return error_set(CCI_ERR_DEVICE_DEAD, "the endpoint's device has failed");
	if (!connection_takes_work(connection))
		return error_set(CCI_ERR_DISCONNECTED, "the connection is closed or broken");
	return room_exists(connection) || flags & CCI_FLAG_BLOCKING ? CCI_SUCCESS
								    : refuse(connection);
}

uint32_t room_for_all(const struct events *events)
{
	uint32_t room = events->send_limit - min_u32(events->sends, events->send_limit);

	return max_u32(room - min_u32(room, room_reserve(events)), !events->sends);
}

APART void room_announce(struct endpoint *endpoint)
{
	struct event_list *waiting = &endpoint->events.awaiting_room;
	struct event *previous = NULL;

	for (struct event *event = waiting->head; event;
	     event = previous ? previous->next : waiting->head) {
		struct connection *connection = event->connection;

		if (!can_be_answered(connection)) {
			previous = event;
			continue;
		}
		(void)event_list_remove(waiting, previous);
		connection->awaits_room = false;
		if (connection->held_by_program || connection->is_managed)
			event_queue(event);
		else
			event_free(event);
	}
}
