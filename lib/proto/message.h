/* Messages: into frames, and out of them as RECV events. Lock held. */
#ifndef PROTO_MESSAGE_H
#define PROTO_MESSAGE_H

#include "proto/protocol.h"

struct message {
	const struct iovec *parts;
	uint32_t part_count;
	uint32_t length;
};

void message_gather(const struct message *message, uint8_t *destination);

/*
 * Queues the frame on the ordered lane, as a copy unless an operation lends its bytes. False, with
 * nothing queued, without memory.
 */
bool message_queue(struct connection *connection, enum frame_type type,
		   const struct message *message, const struct event *lender);

enum frame_verdict message_begin(struct connection *connection, enum lane lane,
				 struct reader *fields, uint32_t length);
enum frame_verdict message_begin_after_write(struct connection *connection, enum lane lane,
					     struct reader *fields, uint32_t length);
uint8_t *message_place(struct connection *connection, enum lane lane, uint32_t done,
		       uint32_t *length);
void message_end(struct connection *connection, enum lane lane);
size_t messages_take(struct connection *connection, const uint8_t *bytes, size_t length);
void message_abort(struct connection *connection);

#endif
