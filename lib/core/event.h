/* Events: their memory, the queue that the program takes them from, and the buffer limits. */
#ifndef CORE_EVENT_H
#define CORE_EVENT_H

#include <cci.h>
#include <stdbool.h>

struct connection;
struct endpoint;

enum __attribute__((packed)) event_state {
	EVENT_FREE,
	EVENT_PENDING, /* being prepared, or an operation under way */
	EVENT_QUEUED,
	EVENT_TAKEN
};

/* A send or an RMA is its own completion event, so completing it cannot fail. */
struct event {
	union cci_event public; /* first, so that a cci_event_t * converts */
	struct event *next;
	struct endpoint *endpoint;
	struct connection *connection; /* kept allocated by this reference */
	union {
		void *buffer;	     /* received data, from the endpoint's pool */
		uint64_t end_offset; /* of an operation: where its last frame ends */
	};
	enum event_state state;
	uint8_t lane;	 /* of an operation */
	bool unfinished; /* an operation has frames to queue or replies to get */
	bool silent;
	bool blocking;
	bool finished; /* a blocking operation has its status */
};

struct event_list {
	struct event *head, *tail;
};

struct events {
	struct event_list queue;
	struct event *free;
	struct event_slab *slabs;
	uint32_t send_limit, sends;	  /* under way, or completed but not yet taken */
	uint32_t receive_limit, receives; /* arriving, queued or taken */
	uint32_t receives_taken;
	uint32_t receives_queued;
};

static inline void event_list_append(struct event_list *list, struct event *event)
{
	event->next = NULL;
	if (list->head)
		list->tail->next = event;
	else
		list->head = event;
	list->tail = event;
}

/* Removes the event that follows previous, or the first if that is NULL. */
static inline struct event *event_list_remove(struct event_list *list, struct event *previous)
{
	struct event **slot = previous ? &previous->next : &list->head;
	struct event *event = *slot;

	*slot = event->next;
	if (!event->next)
		list->tail = previous;
	return event;
}

/* All of these need the endpoint's lock. The connection may be NULL. */
struct event *event_new(struct endpoint *endpoint, cci_event_type_t type,
			struct connection *connection);
void event_free(struct event *event);
void event_queue(struct event *event);
/* Returns NULL if the queue is empty. */
struct event *event_take(struct endpoint *endpoint);
/* Frees an event that the program took. */
cci_status_t event_return(struct event *event);

/* A RECV event with room for the message, or NULL at the limit or without memory. */
struct event *event_new_receive(struct connection *connection, uint32_t length);
/* Drops the queued messages and keepalive events of the connection, or of all if it is NULL. */
void events_drop_arrivals(struct endpoint *endpoint, const struct connection *connection);

/* Frees every event, whatever its state. */
void events_destroy(struct endpoint *endpoint);

#endif
