/*
 * Hardware answers a stale key by breaking the connection, or has given it to another region. So
 * the initiator uses a handle only under a lease from the target's library, and gives that back
 * when the region is deregistered. This is the initiator's side, and grant.h the other. Lock held.
 */
#ifndef PROTO_LEASE_H
#define PROTO_LEASE_H

#include "proto/protocol.h"

/* It runs out so that a process that was stopped asks again before it goes on. */
#define LEASE_NS SECOND

/* Asks for a lease unless one will last. False without memory. */
bool lease_request(struct connection *connection, uint64_t key);
/*
 * Whether a chunk may go to the hardware, and then lease_end_chunk must follow. If not, the
 * target's answer has the transfers issued again, and fails the first if its handle is stale.
 */
bool lease_begin_chunk(struct connection *connection, uint64_t key);
void lease_end_chunk(struct connection *connection, uint64_t key);
void leases_abort(struct connection *connection);

enum frame_verdict lease_answer_begin(struct connection *connection, enum lane lane,
				      struct reader *fields, uint32_t length);

/* Queues a LEASE or GRANT frame that answers nothing. Without memory it condemns the connection. */
void lease_send(struct connection *connection, enum frame_type type, uint64_t key, uint8_t step);

static inline void lease_write_frame(uint8_t *frame, enum frame_type type, uint64_t key,
				     uint8_t step)
{
	struct writer writer = writer_of(frame, LEASE_HEADER_BYTES);

	frame_write_prefix(&writer, (uint8_t)type, 0);
	write_u64(&writer, key);
	write_u8(&writer, step);
}

#endif
