/* The reply lane: answers that a peer's requests make this side queue. Lock held. */
#ifndef PROTO_REPLY_H
#define PROTO_REPLY_H

#include "proto/protocol.h"

/* If not, a request must wait. */
bool reply_has_room(const struct connection *connection);

/* As outbox_append_loan, and has it sent. Without memory it condemns the connection. */
uint8_t *reply_append(struct connection *connection, size_t header_bytes, const void *payload,
		      uint32_t length, struct list *lender);

static inline void reply_write_header(struct writer *writer, enum lane request_lane,
				      enum verdict verdict, uint32_t length)
{
	frame_write_prefix(writer, FRAME_REPLY, length);
	write_u8(writer, (uint8_t)request_lane);
	write_u8(writer, (uint8_t)verdict);
}

#endif
