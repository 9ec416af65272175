/* Events: their memory, the queue that the program takes them from, and the buffer limits. */
#ifndef CORE_EVENT_H
#define CORE_EVENT_H

#include <cci/ext.h>
#include <stdbool.h>

struct connection;
struct endpoint;

enum __attribute__((packed)) event_state {
	EVENT_FREE,
	EVENT_PENDING, /* being prepared, or an operation under way */
	EVENT_QUEUED,
	EVENT_TAKEN
};

/* Who hears that an operation has completed, apart from its counter. */
enum __attribute__((packed)) event_report {
	REPORT_ALWAYS,
	REPORT_FAILURE,
	REPORT_NEVER,
	REPORT_TO_CALLER
};

/* A send or an RMA is its own completion event, so completing it cannot fail. */
struct event {
	union cci_event public; /* first, so that a cci_event_t * converts */
	struct event *next;
	struct endpoint *endpoint;
	struct connection *connection; /* kept allocated by this reference */
	union {
		void *buffer;	     /* received data or details, from the endpoint's pool */
		uint64_t end_offset; /* of an operation: where its last frame ends */
	};
	enum event_state state;
	uint8_t lane;	     /* of an operation */
	bool unfinished : 1; /* an operation has frames to queue or replies to get */
	bool is_barrier : 1; /* an operation completes only after all that are ahead of it */
	bool finished : 1;   /* a blocking operation has its status */
	bool is_hidden : 1;  /* an operation is the library's own, and the program cannot name it */
	bool is_expendable : 1; /* an operation carries nothing that the program wants delivered */
	enum event_report report;
	uint16_t counter; /* the number of an operation's, or 0 */
};

struct event_list {
	struct event *head, *tail;
};

struct events {
	struct event_list queue;
	struct event_list awaiting_room; /* ROOM events, made in advance */
	struct event *free;
	struct event_slab *slabs;
	uint32_t send_limit, sends;	  /* under way, or completed but not yet taken */
	uint32_t receive_limit, receives; /* arriving, queued or taken */
	uint32_t receives_taken;
	uint32_t receives_queued;
	uint32_t notices; /* CCI_NOTICE_ flags */
	bool has_answer;  /* this turn has completed a receive or an atomic */
};

/* If so, acks can wait to ride on what the program sends next. */
static inline bool events_invite_reply(const struct events *events)
{
	return events->receives_queued || events->has_answer;
}

static inline bool event_is_wanted(const struct event *operation)
{
	return operation->report == REPORT_ALWAYS || (operation->report == REPORT_FAILURE &&
						      operation->public.send.status != CCI_SUCCESS);
}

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
/* Has an event with the layout of a SEND, and no connection so far, name this one. */
void event_attach(struct event *event, struct connection *connection);

/* Returns NULL if the queue is empty. */
struct event *event_take(struct endpoint *endpoint);
/* Frees an event that the program took. */
cci_status_t event_return(struct event *event);

/* A RECV event with room for the message, or NULL at the limit or without memory. */
struct event *event_new_receive(struct connection *connection, uint32_t length);
/* Drops the queued messages and notices of the connection, or of all if it is NULL. */
void events_drop_arrivals(struct endpoint *endpoint, const struct connection *connection);

/* Frees every event, whatever its state. */
void events_destroy(struct endpoint *endpoint);

#endif
