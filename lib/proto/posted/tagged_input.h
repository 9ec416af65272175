/* Tagged messages as they arrive: into a receive, or into the unexpected ones. Lock held. */
#ifndef PROTO_POSTED_TAGGED_INPUT_H
#define PROTO_POSTED_TAGGED_INPUT_H

#include "proto/posted/unexpected.h"

/* Fills a receive that has matched the message, or starts to, and frees the message. */
void tagged_deliver(struct office *office, struct unexpected *message, struct receive *receive);
/* Frees the message, and tells the sender of a long one. */
void tagged_drop(struct office *office, struct unexpected *message);
/* Offers its waiting messages to the posted receives again. The caller keeps it allocated. */
void tagged_rematch(struct office *office, struct source *source);
/* Fails the receives that the connection had begun to fill. */
void tagged_abort(struct connection *connection, cci_status_t status);

/* Cancels one that the connection has begun to fill. False, with nothing changed, without memory.
 */
bool tagged_cancel(struct connection *connection, struct receive *receive);

/* A short cut for whole messages that a receive awaits. The connection has an exchange. */
size_t tagged_take(struct connection *connection, const uint8_t *bytes, size_t length);

enum frame_verdict tagged_begin(struct connection *connection, enum lane lane,
				struct reader *fields, uint32_t length);
uint8_t *tagged_place(struct connection *connection, enum lane lane, uint32_t done,
		      uint32_t *length);
void tagged_end(struct connection *connection, enum lane lane);

enum frame_verdict tagged_offer_begin(struct connection *connection, enum lane lane,
				      struct reader *fields, uint32_t length);

enum frame_verdict tagged_withdraw_begin(struct connection *connection, enum lane lane,
					 struct reader *fields, uint32_t length);

enum frame_verdict tagged_pulled_begin(struct connection *connection, enum lane lane,
				       struct reader *fields, uint32_t length);
uint8_t *tagged_pulled_place(struct connection *connection, enum lane lane, uint32_t done,
			     uint32_t *length);
void tagged_pulled_end(struct connection *connection, enum lane lane);

#endif
