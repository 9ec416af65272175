/* The handshake on a pipe: the client's greeting is its request, and the server's is the answer. */
#include "core/dial.h"
#include "core/handshake.h"
#include "core/stream/state.h"
#include "sys/log.h"

void stream_greet(struct stream *stream, enum stream_verdict verdict)
{
	stream->stage = STAGE_GREETING;
	stream->verdict = (uint8_t)verdict;
	stream_make_ready(stream);
}

void greeting_give(struct stream *stream, struct writer *output)
{
	struct connection *connection = stream->connection;
	struct dial *dial = connection->dial;
	struct stream_greeting ours = {.verdict = stream->verdict,
				       .connect_id = dial ? dial->connect_id : 0,
				       .attribute = (uint8_t)connection->public.attribute,
				       .data_len = dial ? (uint16_t)dial->data_len : 0,
				       .max_message = connection->ctp.max_message,
				       .owner = connection->endpoint->regions.owner};

	if (dial && !dial_reached(connection))
		return;
	if (!stream->greeting_sent) {
		greeting_write(output, &ours);
		stream->greeting_sent = GREETING_BYTES;
	}

	size_t data_sent = (size_t)stream->greeting_sent - GREETING_BYTES;
	size_t part = min_u64(ours.data_len - data_sent, output->left);

	if (dial)
		write_bytes(output, dial->data + data_sent, part);
	stream->greeting_sent = (uint16_t)(stream->greeting_sent + part);
	if (data_sent + part == ours.data_len)
		stream->stage = stream->verdict <= VERDICT_ACCEPTED ? STAGE_RECORDS : STAGE_SILENT;
}

static void turn_away(struct stream *stream, enum stream_verdict verdict)
{
	stream_greet(stream, verdict);
	connection_condemn(stream->connection, CCI_ECONNREFUSED);
}

/* A client that loses its pipe before the answer asks again, but the program is asked only once. */
static bool was_raised(const struct stream_requests *requests, uint64_t connect_id)
{
	for (uint32_t i = 0; i < STREAM_REMEMBERED_REQUESTS; i++)
		if (requests->ids[i] == connect_id)
			return true;
	return false;
}

static void remember(struct stream_requests *requests, uint64_t connect_id)
{
	requests->ids[requests->next] = connect_id;
	requests->next = (requests->next + 1) % STREAM_REMEMBERED_REQUESTS;
}

static void raise_request(struct stream *stream)
{
	struct connection *connection = stream->connection;
	struct stream_requests *requests = &connection->endpoint->stream_requests;
	struct cci_ctp_request request = {(cci_conn_attribute_t)stream->theirs.attribute,
					  stream->theirs.data_len, stream->data};

	stream_stop_being_greeter(stream);
	stream->is_greeted = true;
	connection->ctp.has_requested = true;
	if (was_raised(requests, stream->theirs.connect_id)) {
		log_write(CCI_CTP_LOG_CONN, "a client lost its pipe after its request was raised");
		turn_away(stream, VERDICT_REJECTED);
		return;
	}

	cci_status_t status = handshake_raise_request(connection, &request);

	free(stream->data);
	stream->data = NULL;
	if (status == CCI_SUCCESS) {
		remember(requests, stream->theirs.connect_id);
		return;
	}
	connection->endpoint->stats.dropped_no_room++;
	if (status == CCI_ENOBUFS)
		turn_away(stream, VERDICT_AT_LIMIT);
	else
		connection_condemn(connection, status);
}

static void take_connect_data(struct stream *stream, struct reader *input)
{
	size_t part = min_u64((size_t)stream->theirs.data_len - stream->data_filled, input->left);

	read_bytes(input, stream->data + stream->data_filled, part);
	stream->data_filled = (uint16_t)(stream->data_filled + part);
	if (stream->data_filled == stream->theirs.data_len)
		raise_request(stream);
}

static void take_request(struct stream *stream)
{
	const struct stream_greeting *theirs = &stream->theirs;

	if (theirs->verdict != VERDICT_REQUEST || theirs->attribute > CCI_CONN_ATTR_UU ||
	    theirs->data_len > CCI_CONN_REQ_LEN || !theirs->max_message || !theirs->connect_id ||
	    (stream->connection->ctp.own_datagrams && theirs->attribute != CCI_CONN_ATTR_UU)) {
		stream_refuse_input(stream, "an invalid request");
	} else if (!theirs->data_len) {
		raise_request(stream);
	} else {
		stream->data = malloc(theirs->data_len);
		if (!stream->data)
			connection_condemn(stream->connection, CCI_ENOMEM);
	}
}

static void take_answer(struct stream *stream)
{
	const struct stream_greeting *theirs = &stream->theirs;

	if (theirs->verdict == VERDICT_AT_LIMIT)
		log_write(CCI_CTP_LOG_CONN, "a server is at its max_pending or max_connections");
	if (theirs->verdict == VERDICT_REJECTED || theirs->verdict == VERDICT_AT_LIMIT) {
		connection_condemn(stream->connection, CCI_ECONNREFUSED);
	} else if (theirs->verdict != VERDICT_ACCEPTED || theirs->data_len ||
		   !theirs->max_message || stream->stage != STAGE_RECORDS) {
		stream_refuse_input(stream, "an invalid answer");
	} else {
		stream->is_greeted = true;
		stream->connection->ctp.is_answered = true;
		handshake_established(stream->connection, theirs->max_message);
		/* Any record completes the server's side. */
		stream->owes_pong = true;
		stream_make_ready(stream);
	}
}

static bool preamble_is_ours(struct stream *stream, uint32_t preamble)
{
	if (preamble >> 8 != STREAM_MAGIC) {
		stream_refuse_input(stream, "bytes that are not this protocol");
		return false;
	}
	if ((preamble & 0xff) == STREAM_VERSION)
		return true;
	if ((preamble & 0xff) == (STREAM_VERSION | STREAM_KEYED))
		log_write(stream->is_greeter ? CCI_CTP_LOG_PEER : CCI_CTP_LOG_WARN,
			  "a peer has a key, and this device has no key_file");
	else
		log_write(stream->is_greeter ? CCI_CTP_LOG_PEER : CCI_CTP_LOG_WARN,
			  "a peer speaks version %u of %s, and this is version %d",
			  preamble % STREAM_KEYED, stream->connection->link->transport->name,
			  STREAM_VERSION);
	stream->connection->endpoint->stats.dropped_malformed++;
	if (stream->is_greeter)
		turn_away(stream, VERDICT_REJECTED);
	else
		connection_condemn(stream->connection, CCI_ECONNREFUSED);
	return false;
}

void greeting_take(struct stream *stream, struct reader *input)
{
	if (stream->data) {
		take_connect_data(stream, input);
		return;
	}

	size_t part = min_u64((size_t)GREETING_BYTES - stream->header_length, input->left);
	struct reader header = reader_of(stream->header, GREETING_BYTES);

	read_bytes(input, stream->header + stream->header_length, part);
	stream->header_length = (uint8_t)(stream->header_length + part);
	if (stream->header_length < GREETING_PREAMBLE_BYTES ||
	    !preamble_is_ours(stream, read_u32(&header)) || stream->header_length < GREETING_BYTES)
		return;
	stream->header_length = 0;
	stream->theirs = greeting_read(&header);
	if (stream->is_greeter)
		take_request(stream);
	else
		take_answer(stream);
}
