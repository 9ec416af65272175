/* The initiator's side: turns calls into frames in the promised order, and takes the replies. */
#ifndef PROTO_TRANSFER_H
#define PROTO_TRANSFER_H

#include "proto/message.h"

struct rma_call {
	const struct message *message; /* or NULL */
	uint64_t local_key, local_offset;
	struct handle_fields remote;
	uint64_t remote_offset;
	uint64_t length;
};

/* Lock held throughout; a BLOCKING call drops it while it waits. */
cci_status_t transfer_send(struct connection *connection, const struct message *message,
			   const void *context, int flags);
cci_status_t transfer_rma(struct connection *connection, const struct rma_call *call,
			  const void *context, int flags);

/* Queues the frames whose turn has come. */
void transfers_issue(struct connection *connection);
void transfers_abort(struct connection *connection);

enum frame_verdict transfer_reply_begin(struct connection *connection, enum lane lane,
					struct reader *fields, uint32_t length);
uint8_t *transfer_reply_place(struct connection *connection, enum lane lane, uint32_t done,
			      uint32_t *length);
void transfer_reply_end(struct connection *connection, enum lane lane);

#endif
