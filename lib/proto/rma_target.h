/* The target's side of RMA by message: checks each request, and answers it. Lock held. */
#ifndef PROTO_RMA_TARGET_H
#define PROTO_RMA_TARGET_H

#include "proto/protocol.h"

enum frame_verdict rma_write_begin(struct connection *connection, enum lane lane,
				   struct reader *fields, uint32_t length);
uint8_t *rma_write_place(struct connection *connection, enum lane lane, uint32_t done);
void rma_write_end(struct connection *connection, enum lane lane);

enum frame_verdict rma_read_begin(struct connection *connection, enum lane lane,
				  struct reader *fields, uint32_t length);

#endif
