#include "core/event.h"

#include "core/endpoint.h"
#include "sys/error.h"
#include "sys/log.h"

enum {
	SLAB_EVENTS = 255,
	CACHE_LINE = 64
};

/* Slabs last as long as the endpoint, so an event returned twice is still ours to inspect. */
struct event_slab {
	_Alignas(CACHE_LINE) struct event events[SLAB_EVENTS];
	struct event_slab *next;
};

APART static bool add_slab(struct endpoint *endpoint)
{
	struct events *events = &endpoint->events;
	struct event_slab *slab = aligned_alloc(CACHE_LINE, sizeof(*slab));

	if (!slab)
		return false;
	log_write(CCI_CTP_LOG_MEM, "endpoint %p takes %zu bytes for %d more events",
		  (void *)endpoint, sizeof(*slab), SLAB_EVENTS);
	slab->next = events->slabs;
	events->slabs = slab;
	for (size_t i = SLAB_EVENTS; i-- > 0;) {
		slab->events[i] = (struct event){.endpoint = endpoint, .next = events->free};
		events->free = &slab->events[i];
	}
	return true;
}

struct event *event_new(struct endpoint *endpoint, cci_event_type_t type,
			struct connection *connection)
{
	struct events *events = &endpoint->events;

	if (!events->free && !add_slab(endpoint))
		return NULL;

	struct event *event = events->free;

	events->free = event->next;
	event->public = (union cci_event){.recv.type = type};
	event->connection = connection;
	event->buffer = NULL;
	event->state = EVENT_PENDING;
	if (connection)
		connection->references++;
	return event;
}

void event_attach(struct event *event, struct connection *connection)
{
	event->connection = connection;
	event->public.send.connection = connection_for_program(connection);
	connection->references++;
}

struct event *event_new_receive(struct connection *connection, uint32_t length)
{
	struct endpoint *endpoint = connection->endpoint;

	if (endpoint->events.receives >= endpoint->events.receive_limit)
		return NULL;

	void *buffer = pool_get(&endpoint->pool, length);
	struct event *event = buffer ? event_new(endpoint, CCI_EVENT_RECV, connection) : NULL;

	if (!event) {
		if (buffer)
			pool_put(&endpoint->pool, buffer, length);
		return NULL;
	}
	endpoint->events.receives++;
	event->buffer = buffer;
	event->public.recv.len = length;
	event->public.recv.ptr = buffer;
	event->public.recv.connection = &connection->public;
	return event;
}

static void release_buffer(struct event *event)
{
	struct endpoint *endpoint = event->endpoint;

	if (event->public.type == CCI_EVENT_RECV) {
		pool_put(&endpoint->pool, event->buffer, event->public.recv.len);
		endpoint->events.receives--;
	} else if (event->public.type == CCI_EVENT_CONNECT_REQUEST && event->buffer) {
		pool_put(&endpoint->pool, event->buffer, event->public.request.data_len);
	} else if (event->public.type >= CCI_EVENT_MATCH && event->buffer) {
		endpoint->protocol->free_event(event);
	}
}

void event_free(struct event *event)
{
	struct events *events = &event->endpoint->events;

	release_buffer(event);
	if (event->connection)
		connection_unreference(event->connection);
	event->state = EVENT_FREE;
	event->next = events->free;
	events->free = event;
}

static bool is_arrival(const struct event *event)
{
	return event->public.type == CCI_EVENT_RECV ||
	       event->public.type == CCI_EVENT_KEEPALIVE_TIMEDOUT ||
	       (event->public.type >= CCI_EVENT_CLOSED && event->connection);
}

static void count_dequeued_arrival(const struct event *event)
{
	event->connection->queued_arrivals--;
	event->endpoint->events.receives_queued -= event->public.type == CCI_EVENT_RECV;
}

void event_queue(struct event *event)
{
	struct endpoint *endpoint = event->endpoint;

	if (is_arrival(event)) {
		event->connection->queued_arrivals++;
		endpoint->events.receives_queued += event->public.type == CCI_EVENT_RECV;
	}
	event->state = EVENT_QUEUED;
	event_list_append(&endpoint->events.queue, event);
	endpoint->waiters.news = true;
}

struct event *event_take(struct endpoint *endpoint)
{
	struct events *events = &endpoint->events;

	if (!events->queue.head)
		return NULL;

	struct event *event = event_list_remove(&events->queue, NULL);

	event->state = EVENT_TAKEN;
	if (event->public.type == CCI_EVENT_SEND) {
		operation_free_slot(event);
	} else if (is_arrival(event)) {
		count_dequeued_arrival(event);
		events->receives_taken += event->public.type == CCI_EVENT_RECV;
	}
	endpoint->engine.events_remain = events->queue.head != NULL;
	if (!events->queue.head && endpoint->engine.listening)
		engine_take_over(endpoint);
	return event;
}

cci_status_t event_return(struct event *event)
{
	struct endpoint *endpoint = event->endpoint;

	if (event->state != EVENT_TAKEN)
		return error_set(CCI_EINVAL, "the event was already returned");
	if (event->public.type == CCI_EVENT_CONNECT_REQUEST && event->connection)
		return error_set(
			CCI_EINVAL,
			"a connect request must be accepted or rejected before its return");
	endpoint->events.receives_taken -= event->public.type == CCI_EVENT_RECV;
	event_free(event);
	if (!list_is_empty(&endpoint->starved))
		engine_feed_starved(endpoint);
	return CCI_SUCCESS;
}

void events_drop_arrivals(struct endpoint *endpoint, const struct connection *connection)
{
	struct event_list *queue = &endpoint->events.queue;
	struct event *previous = NULL;

	while (!connection || connection->queued_arrivals) {
		struct event *event = previous ? previous->next : queue->head;

		if (!event)
			return;
		if ((connection && event->connection != connection) || !is_arrival(event)) {
			previous = event;
			continue;
		}
		count_dequeued_arrival(event_list_remove(queue, previous));
		event_free(event);
	}
}

void events_destroy(struct endpoint *endpoint)
{
	struct events *events = &endpoint->events;

	while (events->slabs) {
		struct event_slab *slab = events->slabs;

		for (size_t i = 0; i < SLAB_EVENTS; i++)
			if (slab->events[i].state != EVENT_FREE)
				release_buffer(&slab->events[i]);
		events->slabs = slab->next;
		free(slab);
	}
}
