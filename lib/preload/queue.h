/* Bytes in order, in buffers of their own or still in the events that brought them. Guard held. */
#ifndef PRELOAD_QUEUE_H
#define PRELOAD_QUEUE_H

#include "preload/span.h"

#include <cci.h>
#include <stdbool.h>

/* Zeroed is empty. */
struct queue {
	struct piece *head, *tail;
	uint64_t bytes;
};

/* These give false without memory. A message's bytes lie in its event, which the queue returns. */
bool queue_add_message(struct queue *queue, cci_event_t *event, const uint8_t *bytes,
		       size_t length);
bool queue_add_copy(struct queue *queue, const uint8_t *bytes, size_t length);
/* Copies what it has in events, and returns those. */
bool queue_return_events(struct queue *queue);

/* The first bytes that lie together. The queue is not empty. */
struct iovec queue_front(const struct queue *queue);
/* Calls the function for each run of bytes, in order. */
void queue_visit(const struct queue *queue,
		 void (*visit)(void *subject, const uint8_t *bytes, size_t length), void *subject);
/* Copies as much as fits, leaves it in the queue, and gives how much that was. */
size_t queue_copy_out(const struct queue *queue, struct span *span);
void queue_drop(struct queue *queue, uint64_t length);
/* For a forked child, whose events are the parent's. */
void queue_abandon(struct queue *queue);

static inline void queue_clear(struct queue *queue)
{
	queue_drop(queue, queue->bytes);
}

#endif
