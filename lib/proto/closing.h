/*
 * A connection that the program has given up drops what arrives, though its own work may keep it
 * open for long. The CLOSING frame tells the peer which of its operations that fails. Lock held.
 */
#ifndef PROTO_CLOSING_H
#define PROTO_CLOSING_H

#include "proto/protocol.h"

void closing_announce(struct connection *connection);
enum frame_verdict closing_begin(struct connection *connection, enum lane lane,
				 struct reader *fields, uint32_t length);

#endif
