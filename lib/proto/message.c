#include "proto/message.h"

#include "sys/log.h"

void message_gather(const struct message *message, uint8_t *destination)
{
	for (uint32_t i = 0; i < message->part_count; i++) {
		const struct iovec *part = &message->parts[i];

		if (part->iov_len)
			memcpy(destination, part->iov_base, part->iov_len);
		destination += part->iov_len;
	}
}

bool message_queue(struct connection *connection, enum frame_type type,
		   const struct message *message, const struct event *lender)
{
	bool borrow = lender && message->part_count == 1;
	uint8_t *frame = borrow ? outbox_append_loan(connection, LANE_ORDERED, FRAME_PREFIX_BYTES,
						     message->parts->iov_base, message->length,
						     (struct lender){.operation = lender})
				: outbox_append(connection, LANE_ORDERED,
						FRAME_PREFIX_BYTES + message->length);
	struct writer prefix = writer_of(frame, FRAME_PREFIX_BYTES);

	if (!frame)
		return false;
	frame_write_prefix(&prefix, (uint8_t)type, message->length);
	if (!borrow)
		message_gather(message, frame + FRAME_PREFIX_BYTES);
	return true;
}

static bool takes_messages(const struct connection *connection)
{
	return connection->held_by_program && !connection->is_unwanted;
}

static enum frame_verdict begin(struct connection *connection, uint32_t length, bool wanted)
{
	struct protocol_state *state = protocol_state_of(connection);

	if (length > connection->public.max_send_size)
		return FRAME_INVALID;
	if (!wanted || !takes_messages(connection))
		return FRAME_BEGUN;
	state->message = event_new_receive(connection, length);
	if (!state->message && connection_is_reliable(connection))
		return FRAME_WAIT;
	if (!state->message)
		CONNECTION_COUNT(connection, dropped_no_room);
	connection->recent_messages++;
	return FRAME_BEGUN;
}

enum frame_verdict message_begin(struct connection *connection, enum lane lane,
				 struct reader *fields, uint32_t length)
{
	(void)lane;
	(void)fields;
	return begin(connection, length, true);
}

enum frame_verdict message_begin_after_write(struct connection *connection, enum lane lane,
					     struct reader *fields, uint32_t length)
{
	(void)fields;
	return begin(connection, length, !protocol_state_of(connection)->sinks[lane].failed);
}

uint8_t *message_place(struct connection *connection, enum lane lane, uint32_t done,
		       uint32_t *length) /* NOLINT(readability-non-const-parameter): a handler */
{
	const struct event *message = protocol_state_of(connection)->message;

	(void)lane;
	(void)length;
	return message ? (uint8_t *)message->buffer + done : NULL;
}

static void deliver(struct event *message)
{
	LOG_TRACE(CCI_CTP_LOG_MSG, "connection %p receives %u bytes", (void *)message->connection,
		  message->public.recv.len);
	event_queue(message);
}

void message_end(struct connection *connection, enum lane lane)
{
	struct protocol_state *state = protocol_state_of(connection);

	(void)lane;
	if (state->message && takes_messages(connection)) {
		deliver(state->message);
		state->message = NULL;
	}
	message_abort(connection);
}

/* It leaves anything unusual to the handlers. */
FLAT size_t messages_take(struct connection *connection, const uint8_t *bytes, size_t length)
{
	size_t taken = 0;

	while (takes_messages(connection) && length - taken >= FRAME_PREFIX_BYTES) {
		struct reader input = reader_of(bytes + taken, length - taken);
		/* With any other type, this is too large. */
		uint32_t size = read_u32(&input) ^ (uint32_t)FRAME_MESSAGE << 24;
		struct event *message =
			size <= input.left && size <= connection->public.max_send_size
				? event_new_receive(connection, size)
				: NULL;

		if (!message)
			break;
		memcpy(message->buffer, input.at, size);
		deliver(message);
		connection->recent_messages++;
		taken += FRAME_PREFIX_BYTES + size;
	}
	return taken;
}

void message_abort(struct connection *connection)
{
	struct protocol_state *state = protocol_state_of(connection);

	if (state->message)
		event_free(state->message);
	state->message = NULL;
}
