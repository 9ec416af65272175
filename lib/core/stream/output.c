/* Turns what is queued and owed into records. */
#include "core/stream/state.h"

enum {
	/* Lanes take turns by records. */
	LONGEST_RECORD = 1 << 20,
	LONGEST_FIRST = 1024
};

_Static_assert(CCI_CTP_MIN_OUTPUT >= GREETING_BYTES, "any header fits in the least room");

/* The lowest lane of a set, which is taken out of it. */
static uint8_t take_lane(uint8_t *lanes)
{
	uint8_t lane = (uint8_t)__builtin_ctz(*lanes);

	*lanes &= (uint8_t)(*lanes - 1);
	return lane;
}

static bool fits_header(const struct writer *output)
{
	return output->left >= RECORD_MAX_HEADER_BYTES;
}

static void give_reports(struct stream *stream, struct writer *output)
{
	while (stream->owed_reports && fits_header(output)) {
		uint8_t lane = take_lane(&stream->owed_reports);
		struct cci_ctp_report report;

		inbox_report(stream->connection, lane, &report);
		record_write(output, (struct stream_record){RECORD_REPORT, lane, report.stalled,
							    (uint32_t)(report.credit / KIB)});
		write_u64(output, report.consumed);
	}
	stream->reports_are_due = stream->owed_reports != 0;
	stream->unreported_bytes = 0;
	list_remove(&stream->lagging);
}

/* Returns whether all of it fitted. A rewind follows the report that pauses its lane. */
static bool give_control(struct stream *stream, struct writer *output)
{
	while (stream->owed_rewinds && fits_header(output)) {
		uint8_t lane = take_lane(&stream->owed_rewinds);

		record_write(output, (struct stream_record){.type = RECORD_REWIND, .lane = lane});
		write_u64(output, stream->lanes[lane].incoming);
	}
	while (stream->owed_rewounds && fits_header(output))
		record_write(output,
			     (struct stream_record){.type = RECORD_REWOUND,
						    .lane = take_lane(&stream->owed_rewounds)});
	if ((stream->owes_ping || stream->owes_pong) && fits_header(output)) {
		record_write(output, (struct stream_record){.type = RECORD_PING,
							    .flag = stream->owes_ping});
		stream->owes_ping = false;
		stream->owes_pong = false;
	}
	if (stream->owes_close && fits_header(output)) {
		record_write(output, (struct stream_record){.type = RECORD_CLOSE});
		stream->stage = STAGE_SILENT;
		return false;
	}
	return fits_header(output);
}

static uint64_t sendable(const struct stream *stream, uint32_t lane)
{
	const struct connection *connection = stream->connection;
	const struct stream_lane *state = &stream->lanes[lane];
	uint64_t end = connection->ctp.queued[lane];

	if (end == state->sent || connection->outboxes[lane].stalled ||
	    connection->ctp.own_datagrams)
		return 0;
	if (connection_is_reliable(connection))
		end = clamp_u64(state->limit, state->sent, end);
	return min_u64(end - state->sent, LONGEST_RECORD);
}

static bool has_data(const struct stream *stream)
{
	return sendable(stream, LANE_ORDERED) || sendable(stream, LANE_RMA) ||
	       sendable(stream, LANE_REPLY);
}

static bool is_fetchable(const struct stream *stream, uint8_t lane, size_t length)
{
	struct connection *connection = stream->connection;

	return connection->ctp.fetch_bytes && length >= connection->ctp.fetch_bytes &&
	       stream->lanes[lane].sent >= stream->lanes[lane].rewound_from &&
	       connection_is_reliable(connection) &&
	       outbox_is_lent(&connection->outboxes[lane], stream->lanes[lane].sent);
}

/* Whether the record that has just been made should ask for a report. */
static bool asks_for_report(struct stream *stream, uint8_t lane)
{
	bool asks = stream->wants_report &&
		    stream->lanes[lane].sent == stream->connection->ctp.queued[lane];

	if (asks && !has_data(stream))
		stream->wants_report = false;
	return asks;
}

static void give_reference(struct stream *stream, uint8_t lane, const uint8_t *bytes, size_t length,
			   struct writer *output)
{
	stream->lanes[lane].sent += length;
	record_write(output,
		     (struct stream_record){RECORD_REFERENCE, lane, asks_for_report(stream, lane),
					    (uint32_t)length});
	write_u64(output, (uintptr_t)bytes);
	write_u32(output, stream->connection->ctp.fetch_epoch);
}

/* One record. It ends where the room does, with a loan, or before bytes that can be fetched. */
static void give_data(struct stream *stream, uint8_t lane, uint64_t most, struct writer *output,
		      struct cci_ctp_loan *loan)
{
	struct outbox *outbox = &stream->connection->outboxes[lane];
	uint64_t *sent = &stream->lanes[lane].sent;
	const uint64_t start = *sent;
	struct writer header = *output;

	write_u32(output, 0);
	while (*sent < start + most && output->left) {
		const uint8_t *bytes = NULL;
		size_t part = min_u64(outbox_peek(outbox, *sent, &bytes), start + most - *sent);

		if (is_fetchable(stream, lane, part)) {
			if (*sent > start)
				break;
			*output = header;
			give_reference(stream, lane, bytes, part, output);
			return;
		}
		if (loan && part >= loan->least) {
			*loan = (struct cci_ctp_loan){
				loan->least, loan->most, (uint32_t)min_u64(part, loan->most),
				lane,	     *sent,	 bytes};
			*sent += loan->length;
			break;
		}
		part = min_u64(part, output->left);
		write_bytes(output, bytes, part);
		*sent += part;
	}
	record_write(&header,
		     (struct stream_record){RECORD_DATA, lane, asks_for_report(stream, lane),
					    (uint32_t)(*sent - start)});
}

static bool starts_with_reference(struct stream *stream, uint8_t lane, uint64_t most)
{
	const uint8_t *bytes = NULL;

	return stream->connection->ctp.fetch_bytes && most >= stream->connection->ctp.fetch_bytes &&
	       is_fetchable(stream, lane,
			    min_u64(most, outbox_peek(&stream->connection->outboxes[lane],
						      stream->lanes[lane].sent, &bytes)));
}

/* An output has at most one reference, so that the peer can pause between its long copies. */
static void give_lanes(struct stream *stream, struct writer *output, struct cci_ctp_loan *loan)
{
	uint32_t references = 0;

	for (int empty = 0;
	     empty < CCI_CTP_LANES && fits_header(output) && !(loan && loan->length);) {
		uint8_t lane = stream->next_lane;
		uint64_t most = sendable(stream, lane);

		if (most && starts_with_reference(stream, lane, most) && references++)
			return;
		stream->next_lane = lane == LANE_REPLY ? 0 : lane + 1;
		empty = most ? 0 : empty + 1;
		if (most)
			give_data(stream, lane, most, output, loan);
	}
}

/* A short message by itself reaches a polling peer soonest. Reports follow in the next output. */
static bool give_data_first(struct stream *stream, struct writer *output)
{
	struct connection *connection = stream->connection;
	uint64_t *sent = &stream->lanes[LANE_ORDERED].sent;
	uint64_t length = sendable(stream, LANE_ORDERED);
	const uint8_t *bytes = NULL;

	stream->data_goes_first = false;
	if (!length || length > LONGEST_FIRST || length + RECORD_WORD_BYTES > output->left ||
	    stream->owed_rewounds || stream->wants_report || !connection_is_reliable(connection) ||
	    outbox_peek(&connection->outboxes[LANE_ORDERED], *sent, &bytes) < length)
		return false;
	record_write(output,
		     (struct stream_record){.type = RECORD_DATA, .value = (uint32_t)length});
	write_bytes(output, bytes, length);
	*sent += length;
	stream->reports_are_due = stream->owed_reports != 0;
	return true;
}

APART static void give_records(struct stream *stream, struct writer *output,
			       struct cci_ctp_loan *loan)
{
	struct connection *connection = stream->connection;
	bool sends_data = !stream->is_ending && has_data(stream);

	if (stream->owed_reports && (stream->reports_are_due || sends_data))
		give_reports(stream, output);
	stream->reports_are_due &= stream->owed_reports != 0;
	if (stream->is_ending || !give_control(stream, output) || !sends_data)
		return;
	if (connection_is_reliable(connection)) {
		give_lanes(stream, output, loan);
		return;
	}
	give_lanes(stream, output, NULL);
	operations_take_report(
		connection, LANE_ORDERED,
		&(struct cci_ctp_report){.consumed = stream->lanes[LANE_ORDERED].sent});
}

size_t stream_clear_output(struct stream *stream, uint8_t *buffer, size_t room,
			   struct cci_ctp_loan *loan)
{
	struct writer output = writer_of(buffer, room);
	if (!fits_header(&output))
		return 0;
	if (stream->stage == STAGE_GREETING && room >= GREETING_BYTES)
		greeting_give(stream, &output);
	else if (stream->stage == STAGE_RECORDS &&
		 !(stream->data_goes_first && give_data_first(stream, &output)))
		give_records(stream, &output, loan);
	return room - output.left;
}

size_t stream_output(struct connection *connection, uint8_t *buffer, size_t room,
		     struct cci_ctp_loan *loan)
{
	struct stream *stream = connection->stream;

	if (loan)
		loan->length = 0;

	size_t length = stream->vault ? vault_output(stream, buffer, room)
				      : stream_clear_output(stream, buffer, room, loan);

	if (length) {
		CONNECTION_COUNT(connection, packets_sent);
		CONNECTION_ADD(connection, bytes_sent, length + (loan ? loan->length : 0));
	}
	return length;
}

uint64_t stream_sent(const struct connection *connection, enum lane lane)
{
	return connection->stream->lanes[lane].sent;
}

bool stream_next_rma(struct connection *connection, struct cci_ctp_rma *rma)
{
	const struct stream *stream = connection->stream;
	/* One that has only been sent may still have to wait for a receive buffer. */
	bool messages_are_delivered =
		connection->outboxes[LANE_ORDERED].consumed == connection->ctp.queued[LANE_ORDERED];

	if (!connection->operations.head || stream->is_ending || connection->doom != CCI_SUCCESS ||
	    (connection->public.attribute == CCI_CONN_ATTR_RO && !messages_are_delivered) ||
	    !connection->endpoint->protocol->next_native(connection, rma))
		return false;
	CONNECTION_COUNT(connection, packets_sent);
	CONNECTION_ADD(connection, bytes_sent, rma->is_read ? 0 : rma->length);
	return true;
}
