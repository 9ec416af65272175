#include "proto/closing.h"

#include "proto/posted/flush.h"
#include "proto/reply.h"

void closing_announce(struct connection *connection)
{
	uint8_t *header = reply_append(connection, CLOSING_HEADER_BYTES, NULL, 0, NULL);
	struct writer writer = writer_of(header, CLOSING_HEADER_BYTES);

	if (!header)
		return;
	frame_write_prefix(&writer, FRAME_CLOSING, 0);
	write_u64(&writer, connection->inboxes[LANE_ORDERED].held_offset);
	inbox_release_after_replies(connection, LANE_ORDERED);
}

/* Those that have yet to reach the ordered lane fail when they do. Returns whether there are any.
 */
static bool fail_from(struct connection *connection, uint64_t offset)
{
	bool any = false;

	for (struct event *at = connection->operations.head; at; at = at->next) {
		bool is_dropped = at->lane == LANE_ORDERED && at->end_offset > offset;

		any |= !at->is_expendable && (is_dropped || at->unfinished);
		if (at->is_barrier ? any : is_dropped)
			operation_fail(at, CCI_ERR_DISCONNECTED);
	}
	return any;
}

enum frame_verdict closing_begin(struct connection *connection, enum lane lane,
				 struct reader *fields, uint32_t length)
{
	uint64_t offset = read_u64(fields);

	(void)lane;
	if (length || connection->peer_has_closed)
		return FRAME_INVALID;
	connection_note_peer_closed(connection);
	if (fail_from(connection, offset))
		flush_note_failure(connection, CCI_ERR_DISCONNECTED);
	return FRAME_BEGUN;
}
