/* The sending end of a lane: queued bytes, kept until the peer has consumed them. Lock held. */
#ifndef CORE_OUTBOX_H
#define CORE_OUTBOX_H

#include "core/frame.h"
#include "util/list.h"

/* Zeroed is empty. */
struct outbox {
	struct segment *head, *tail;
	struct segment *cursor; /* the furthest that peek has reached */
	struct segment *resend_cursor;
	uint64_t consumed;
	uint32_t segment_count;
	bool stalled; /* the peer's last report said so */
};

/* Queues length bytes for the caller to fill at once. NULL without memory. */
uint8_t *outbox_append(struct connection *connection, enum lane lane, size_t length);

/* Who may end a loan. Either may be NULL. */
struct lender {
	struct list *loans; /* of a region */
	const struct event *operation;
};

/*
 * Queues a header to fill, then a payload that is read in place unless it is small. NULL, with
 * nothing queued, without memory.
 */
uint8_t *outbox_append_loan(struct connection *connection, enum lane lane, size_t header_bytes,
			    const void *payload, uint32_t length, struct lender lender);

/* Replaces the lender's loans by copies. Not from an upcall: a failed copy breaks its connection.
 */
void outbox_recall(struct list *lender);
/* The same for an operation's. False without memory, and then some are left as they were. */
bool outbox_recall_operation(const struct event *operation);

size_t outbox_peek(struct outbox *outbox, uint64_t offset, const uint8_t **bytes);
/* Whether the bytes there are a loan. */
bool outbox_is_lent(struct outbox *outbox, uint64_t offset);
/* The bytes of the whole message frames, from offset on, that fit in room; at least one. */
size_t outbox_whole_frames(struct outbox *outbox, uint64_t offset, size_t room);

/* Frees what lies before the offset. */
void outbox_trim(struct connection *connection, enum lane lane, uint64_t offset);

#endif
