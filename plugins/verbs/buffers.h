/*
 * The segments' buffers: a shared stock, and for each connection its own two receives and one send
 * buffer, so that none depends on another. Those are added as connections come.
 */
#ifndef VERBS_BUFFERS_H
#define VERBS_BUFFERS_H

#include "verbs/state.h"

/* The receives that the shared queue must be able to hold. */
uint32_t buffers_most_receives(const struct verbs *verbs);
cci_status_t buffers_open(struct verbs *verbs, uint32_t shared_sends);
void buffers_close(struct verbs *verbs);
/* Makes sure of the buffers for one more connection. */
cci_status_t buffers_make_seat(struct verbs *verbs);

/* Has a receive buffer posted again, as part of a batch. */
void buffers_recycle(struct verbs *verbs, struct buffer *buffer);

/* A connection may take half of the spare ones, so those that stall leave some for the rest. */
static inline bool buffers_can_take(const struct peer *peer)
{
	return peer->queue.buffer_count <= peer->verbs->buffers.spare;
}

static inline struct buffer *buffers_take(struct peer *peer)
{
	struct buffers *buffers = &peer->verbs->buffers;
	struct buffer *buffer = buffers->unused;

	buffers->unused = buffer->next;
	buffers->spare -= peer->queue.buffer_count++ > 0;
	return buffer;
}

static inline void buffers_give_back(struct peer *peer, struct buffer *buffer)
{
	struct buffers *buffers = &peer->verbs->buffers;

	buffer->next = buffers->unused;
	buffers->unused = buffer;
	buffers->spare += --peer->queue.buffer_count > 0;
}

#endif
