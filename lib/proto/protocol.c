#include "proto/protocol.h"

#include "proto/message.h"
#include "proto/native.h"
#include "proto/rma_target.h"
#include "proto/transfer.h"

enum {
	ON_ORDERED = 1 << LANE_ORDERED,
	ON_REQUEST_LANES = 1 << LANE_ORDERED | 1 << LANE_RMA,
	ON_REPLY = 1 << LANE_REPLY
};

_Static_assert((int)WRITE_HEADER_BYTES <= (int)FRAME_MAX_HEADER_BYTES, "the longest header fits");

static void end_nothing(struct connection *connection, enum lane lane)
{
	(void)connection;
	(void)lane;
}

static const struct frame_handler handlers[FRAME_TYPE_COUNT] = {
	[FRAME_MESSAGE] = {FRAME_PREFIX_BYTES, ON_ORDERED, message_begin, message_place,
			   message_end},
	[FRAME_WRITE_MESSAGE] = {FRAME_PREFIX_BYTES, ON_ORDERED, message_begin_after_write,
				 message_place, message_end},
	[FRAME_WRITE] = {WRITE_HEADER_BYTES, ON_REQUEST_LANES, rma_write_begin, rma_write_place,
			 rma_write_end},
	[FRAME_READ] = {READ_HEADER_BYTES, ON_REQUEST_LANES, rma_read_begin, NULL, end_nothing},
	[FRAME_REPLY] = {REPLY_HEADER_BYTES, ON_REPLY, transfer_reply_begin, transfer_reply_place,
			 transfer_reply_end},
};

static void advance(struct connection *connection)
{
	if (protocol_state_of(connection)->waiting.head)
		transfers_issue(connection);
	/* Requests wait while too many replies are queued. */
	if (connection->inboxes[LANE_RMA].stalled ||
	    (connection->inboxes[LANE_ORDERED].stalled && !list_is_linked(&connection->starved)))
		inbox_resume(connection);
}

static void abort_all(struct connection *connection)
{
	message_abort(connection);
	transfers_abort(connection);
}

const struct protocol protocol_table = {
	.handlers = handlers,
	.type_count = FRAME_TYPE_COUNT,
	.unreliable_type = FRAME_MESSAGE,
	.state_bytes = sizeof(struct protocol_state),
	.take_messages = messages_take,
	.advance = advance,
	.next_native = native_next,
	.native_done = native_done,
	.abort = abort_all,
};
