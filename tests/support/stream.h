/* A run of numbered messages, each of which must complete and arrive exactly once, intact. */
#ifndef SUPPORT_STREAM_H
#define SUPPORT_STREAM_H

#include "support/node.h"

struct stream {
	const struct node *sender;
	const struct node *receiver; /* the sender again, if the peer echoes */
	cci_connection_t *connection;
	uint32_t count;
	uint32_t window;     /* the most that may be in flight */
	uint32_t max_length; /* lengths vary from 4 to this */
};

/* On RO connections, the order is checked too. */
void stream_run(const struct stream *stream);

/* The same in two halves, so that a test can act while the first window is in flight. */
struct stream_state *stream_begin(const struct stream *stream);
void stream_finish(struct stream_state *state);

#endif
