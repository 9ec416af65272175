/* The target's side of RMA by message: checks each request, and answers it. Lock held. */
#ifndef PROTO_RMA_TARGET_H
#define PROTO_RMA_TARGET_H

#include "proto/protocol.h"

enum frame_verdict rma_write_begin(struct connection *connection, enum lane lane,
				   struct reader *fields, uint32_t length);
uint8_t *rma_write_place(struct connection *connection, enum lane lane, uint32_t done,
			 uint32_t *length);
void rma_write_end(struct connection *connection, enum lane lane);

enum frame_verdict rma_read_begin(struct connection *connection, enum lane lane,
				  struct reader *fields, uint32_t length);

enum frame_verdict rma_notice_begin(struct connection *connection, enum lane lane,
				    struct reader *fields, uint32_t length);
/* A WRITTEN event's buffer is an envelope, with the key as its tag. */
void rma_notice_free(const struct event *event);

/* The region, if it has the rights and holds the bytes. */
struct region *rma_grant(const struct connection *connection, uint64_t key, int rights,
			 uint64_t offset, uint64_t remaining);

#endif
