/* Atomics as frames, at both ends. A lane delivers each once, whatever is resent. Lock held. */
#ifndef PROTO_ATOMIC_H
#define PROTO_ATOMIC_H

#include "proto/queue.h"

/* An atomic transfer's storage. Once the frame is queued, the reply takes its place. */
struct pending_atomic {
	uint8_t *result;
	uint32_t result_bytes;
	uint32_t width;
	uint8_t frame[];
};

/* The one that a lane is carrying to the target. */
struct atomic_sink {
	uint8_t *payload; /* from the pool; NULL between frames */
	uint64_t key, offset;
	uint32_t payload_bytes;
	cci_atomic_t atomic;
	cci_datatype_t datatype;
	bool fetches;
};

static inline struct pending_atomic *pending_atomic_of(struct transfer *transfer)
{
	return (struct pending_atomic *)transfer->storage;
}

/* The operation is new, and the op has been checked. The length is that of its operands. */
cci_status_t atomic_post(struct event *operation, const cci_op_t *op, uint32_t length);
/* Its reply has arrived. */
void atomic_take_result(struct transfer *transfer);

enum frame_verdict atomic_begin(struct connection *connection, enum lane lane,
				struct reader *fields, uint32_t length);
uint8_t *atomic_place(struct connection *connection, enum lane lane, uint32_t done,
		      uint32_t *length);
void atomic_end(struct connection *connection, enum lane lane);
void atomic_sink_clear(struct endpoint *endpoint, struct atomic_sink *sink);

#endif
