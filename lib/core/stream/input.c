/* Cuts a pipe's bytes into records and acts on them. It never refuses bytes, so nothing blocks. */
#include "core/stream/state.h"
#include "sys/log.h"

enum {
	/* A stream must not wait for the program to work through a whole batch. */
	PROMPT_REPORT_BYTES = CCI_CTP_MIN_CREDIT / 4,
	/* Large beside a system call, and small enough to stay in a core's cache. */
	FETCH_BYTES = 256 << 10
};

void stream_refuse_input(struct stream *stream, const char *what)
{
	struct connection *connection = stream->connection;

	log_write(CCI_CTP_LOG_PEER, "a peer sent %s; disconnecting", what);
	CONNECTION_COUNT(connection, dropped_malformed);
	connection_condemn(connection, connection->phase == CONNECTION_CONNECTING
					       ? CCI_ECONNREFUSED
					       : CCI_ERR_DISCONNECTED);
}

static void owe_report(struct stream *stream, uint8_t lane, uint32_t length, bool at_once)
{
	struct connection *connection = stream->connection;

	if (!connection_is_reliable(connection))
		return;
	stream->owed_reports |= lane_bit(lane);
	stream->unreported_bytes = min_u32(stream->unreported_bytes + length, PROMPT_REPORT_BYTES);
	if (at_once || stream->unreported_bytes == PROMPT_REPORT_BYTES ||
	    connection->inboxes[lane].stalled) {
		stream->reports_are_due = true;
		stream_make_ready(stream);
	} else if (!list_is_linked(&stream->lagging)) {
		list_append(&connection->link->streams.lagging, &stream->lagging);
	}
}

/* The sender keeps a lane's bytes until they are consumed, so it can send them again. */
static void drop_until_rewound(struct stream *stream, uint8_t lane)
{
	uint64_t *incoming = &stream->lanes[lane].incoming;

	*incoming = max_u64(*incoming, stream->connection->inboxes[lane].consumed);
	stream->dropping |= lane_bit(lane);
	stream->owed_rewinds |= lane_bit(lane);
	owe_report(stream, lane, 0, true);
}

static void take_payload(struct stream *stream, struct reader *input)
{
	struct stream_record *record = &stream->arriving;
	uint64_t *incoming = &stream->lanes[record->lane].incoming;
	uint32_t part = (uint32_t)min_u64(record->value, input->left);
	const uint8_t *bytes = input->at;

	input->at += part;
	input->left -= part;
	record->value -= part;
	if (stream->dropping & lane_bit(record->lane))
		return;
	switch (inbox_deliver(stream->connection, record->lane, *incoming, bytes, part)) {
	case CCI_CTP_TAKEN:
		*incoming += part;
		owe_report(stream, record->lane, part, record->flag && !record->value);
		break;
	case CCI_CTP_NO_ROOM:
		CONNECTION_COUNT(stream->connection, dropped_no_room);
		drop_until_rewound(stream, record->lane);
		break;
	default:
		stream_refuse_input(stream, "more than its credit");
	}
}

/*
 * A lender cannot wait for us to finish before it uses its memory again, so whether bytes were the
 * ones on offer shows only after they are read. Until then they stay out of the destination.
 */
static bool fetch(struct connection *connection, uint8_t *destination, uint64_t address,
		  uint32_t length, uint32_t epoch)
{
	struct pool *pool = &connection->endpoint->pool;
	uint8_t *staged = pool_get(pool, length);

	if (!staged)
		return false;

	bool is_valid = connection->link->transport->fetch(&connection->ctp, staged, address,
							   length, epoch);

	if (is_valid)
		memcpy(destination, staged, length);
	pool_put(pool, staged, length);
	return is_valid;
}

static void take_reference(struct stream *stream, struct stream_record record,
			   struct reader *fields)
{
	struct connection *connection = stream->connection;
	uint64_t *incoming = &stream->lanes[record.lane].incoming;
	uint64_t address = read_u64(fields);
	uint32_t epoch = read_u32(fields);
	uint8_t *destination = NULL;

	if (stream->dropping & lane_bit(record.lane))
		return;
	/* The destination may be in several parts. */
	for (uint32_t done = 0, part = 0; done < record.value; done += part) {
		part = inbox_destination(connection, record.lane, *incoming,
					 min_u32(record.value - done, FETCH_BYTES), &destination);
		if (!part ||
		    (destination && !fetch(connection, destination, address + done, part, epoch))) {
			drop_until_rewound(stream, record.lane);
			return;
		}
		*incoming += part;
		CONNECTION_ADD(connection, bytes_received, part);
		inbox_take_placed(connection, record.lane, part);
	}
	owe_report(stream, record.lane, record.value, record.flag);
}

static bool was_sent_and_is_held(const struct stream *stream, uint8_t lane, uint64_t offset)
{
	return offset >= stream->connection->outboxes[lane].consumed &&
	       offset <= stream->lanes[lane].sent;
}

static bool take_report(struct stream *stream, struct stream_record record, uint64_t consumed)
{
	struct connection *connection = stream->connection;
	struct stream_lane *lane = &stream->lanes[record.lane];

	if (!was_sent_and_is_held(stream, record.lane, consumed))
		return false;
	lane->limit =
		consumed + clamp_u64(record.value * KIB, CCI_CTP_MIN_CREDIT, LANE_WINDOW_BYTES);
	if (lane->sent < connection->ctp.queued[record.lane] ||
	    connection->outboxes[record.lane].stalled)
		stream_make_ready(stream);
	operations_take_report(
		connection, record.lane,
		&(struct cci_ctp_report){.consumed = consumed, .stalled = record.flag});
	return true;
}

static bool take_rewind(struct stream *stream, uint8_t index, uint64_t offset)
{
	struct stream_lane *lane = &stream->lanes[index];

	if (!was_sent_and_is_held(stream, index, offset))
		return false;
	lane->rewound_from = max_u64(lane->rewound_from, lane->sent);
	lane->sent = offset;
	stream->owed_rewounds |= lane_bit(index);
	CONNECTION_COUNT(stream->connection, packets_resent);
	stream_make_ready(stream);
	return true;
}

/* Returns whether the record is valid. */
static bool take_record(struct stream *stream, struct reader *fields)
{
	struct connection *connection = stream->connection;
	struct stream_record record = record_read(fields);
	bool reliable = connection_is_reliable(connection);

	if (record.lane >= (reliable ? CCI_CTP_LANES : 1))
		return false;
	switch (record.type) {
	case RECORD_DATA:
		stream->arriving = record;
		return record.value && !connection->ctp.own_datagrams;
	case RECORD_REPORT:
		return reliable && take_report(stream, record, read_u64(fields));
	case RECORD_REWIND:
		return reliable && take_rewind(stream, record.lane, read_u64(fields));
	case RECORD_REWOUND:
		stream->dropping &= (uint8_t)~lane_bit(record.lane);
		return !(stream->owed_rewinds & lane_bit(record.lane));
	case RECORD_PING:
		stream->owes_pong |= record.flag;
		if (record.flag)
			stream_make_ready(stream);
		return true;
	case RECORD_CLOSE:
		connection->peer_has_closed = true;
		connection_condemn(connection, CCI_ERR_DISCONNECTED);
		return true;
	case RECORD_REFERENCE:
		if (!reliable || !record.value || !connection->link->transport->fetch)
			return false;
		take_reference(stream, record, fields);
		return true;
	default:
		return false;
	}
}

/* It is read from our own copy, since the input may lie in memory that the peer can change. */
static void take_header(struct stream *stream, struct reader *input)
{
	uint8_t filled = stream->header_length;
	size_t part = min_u64((size_t)RECORD_MAX_HEADER_BYTES - filled, input->left);

	if (part == RECORD_MAX_HEADER_BYTES)
		memcpy(stream->header, input->at, RECORD_MAX_HEADER_BYTES);
	else
		memcpy(stream->header + filled, input->at, part);

	uint8_t length = record_header_bytes(stream->header[0]);
	struct reader fields = reader_of(stream->header, length);

	part = min_u64(part, (size_t)(length - filled));
	input->at += part;
	input->left -= part;
	stream->header_length = filled + part < length ? (uint8_t)(filled + part) : 0;
	if (!stream->header_length && !take_record(stream, &fields))
		stream_refuse_input(stream, "an invalid record");
}

void stream_clear_input(struct stream *stream, struct reader input)
{
	struct connection *connection = stream->connection;

	while (input.left && connection->doom == CCI_SUCCESS && !stream->is_greeted)
		greeting_take(stream, &input);
	if (input.left && !stream_confirm(connection) && connection->doom == CCI_SUCCESS)
		stream_refuse_input(stream, "records before the answer to its request");
	while (input.left && connection->doom == CCI_SUCCESS) {
		if (stream->arriving.value)
			take_payload(stream, &input);
		else
			take_header(stream, &input);
	}
}

void stream_input(struct connection *connection, const uint8_t *bytes, size_t length)
{
	struct stream *stream = connection->stream;

	CONNECTION_COUNT(connection, packets_received);
	CONNECTION_ADD(connection, bytes_received, length);
	if (stream->vault)
		vault_input(stream, reader_of(bytes, length));
	else
		stream_clear_input(stream, reader_of(bytes, length));
}

size_t stream_destination(struct connection *connection, uint8_t **destination)
{
	const struct stream *stream = connection->stream;
	const struct stream_record *record = &stream->arriving;

	if (!record->value || stream->vault || stream->dropping & lane_bit(record->lane))
		return 0;

	size_t length =
		inbox_destination(connection, record->lane, stream->lanes[record->lane].incoming,
				  record->value, destination);

	return length && *destination ? length : 0;
}
