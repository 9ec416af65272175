#include "proto/reply.h"

/* What a peer that asks faster than it takes replies can make us hold. */
enum {
	MAX_REPLY_BYTES = 2 * LANE_WINDOW_BYTES,
	MAX_REPLY_SEGMENTS = 16384
};

static uint64_t backlog(const struct connection *connection)
{
	return connection->ctp.queued[LANE_REPLY] - connection->outboxes[LANE_REPLY].consumed;
}

bool reply_has_room(const struct connection *connection)
{
	return backlog(connection) < MAX_REPLY_BYTES &&
	       connection->outboxes[LANE_REPLY].segment_count < MAX_REPLY_SEGMENTS;
}

uint8_t *reply_append(struct connection *connection, size_t header_bytes, const void *payload,
		      uint32_t length, struct list *lender)
{
	bool starts_work = !connection->operations.head && !backlog(connection);
	uint8_t *header = outbox_append_loan(connection, LANE_REPLY, header_bytes, payload, length,
					     (struct lender){.loans = lender});

	if (!header) {
		connection_condemn(connection, CCI_ENOMEM);
		return NULL;
	}
	if (starts_work) {
		liveness_note_progress(connection);
		liveness_schedule(connection);
	}
	connection_notify(connection, CCI_CTP_WORK_DATA);
	return header;
}
