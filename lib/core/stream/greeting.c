/* The handshake on a pipe, in four greetings: hello, ticket, request and answer. */
#include "core/dial.h"
#include "core/handshake.h"
#include "core/stream/state.h"
#include "sys/log.h"

void stream_greet(struct stream *stream, enum stream_verdict verdict)
{
	stream->stage = STAGE_GREETING;
	stream->verdict = (uint8_t)verdict;
	stream->greeting_sent = 0;
	stream_make_ready(stream);
}

/* With a ticket at hand the request goes first, so that a crowded server need not hold the pipe. */
void stream_greet_server(struct stream *stream)
{
	const struct held_tickets *held = &stream->connection->dial->held;

	if (held->count)
		stream->theirs.ticket = held->tickets[held->count - 1];
	stream_greet(stream, held->count ? VERDICT_REQUEST : VERDICT_HELLO);
}

void greeting_give(struct stream *stream, struct writer *output)
{
	struct connection *connection = stream->connection;
	struct dial *dial = connection->dial;
	const bool is_request = stream->verdict == VERDICT_REQUEST;
	struct stream_greeting ours = {.verdict = stream->verdict,
				       .attribute = (uint8_t)connection->public.attribute,
				       .data_len = is_request ? (uint16_t)dial->data_len : 0,
				       .max_message = connection->ctp.max_message,
				       .owner = connection->endpoint->regions.owner};

	if (dial && !dial_reached(connection))
		return;
	if (is_request)
		ours.ticket = stream->theirs.ticket;
	else if (stream->verdict == VERDICT_TICKET)
		ours.ticket = tickets_issue(connection->endpoint->stream_requests.tickets);
	if (!stream->greeting_sent) {
		greeting_write(output, &ours);
		stream->greeting_sent = GREETING_BYTES;
	}

	size_t data_sent = (size_t)stream->greeting_sent - GREETING_BYTES;
	size_t part = min_u64(ours.data_len - data_sent, output->left);

	if (is_request)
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

static void give_ticket(struct stream *stream)
{
	struct endpoint *endpoint = stream->connection->endpoint;
	struct tickets **tickets = &endpoint->stream_requests.tickets;

	if (!*tickets) {
		*tickets = calloc(1, sizeof(**tickets));
		if (!*tickets) {
			connection_condemn(stream->connection, CCI_ENOMEM);
			return;
		}
		(*tickets)->key.low = endpoint_random(endpoint);
		(*tickets)->key.high = endpoint_random(endpoint);
	}
	stream->has_ticket = true;
	stream_greet(stream, VERDICT_TICKET);
}

static void take_ticket(struct stream *stream)
{
	stream->has_ticket = true;
	if (tickets_hold(&stream->connection->dial->held, &stream->theirs.ticket)) {
		stream_greet(stream, VERDICT_REQUEST);
		return;
	}
	log_write(CCI_CTP_LOG_WARN, TOO_MANY_ISSUERS, MAX_HELD_TICKETS);
	connection_condemn(stream->connection, CCI_ECONNREFUSED);
}

static void drop_connect_data(struct stream *stream)
{
	free(stream->data);
	stream->data = NULL;
	stream->data_filled = 0;
}

static void raise_request(struct stream *stream)
{
	struct connection *connection = stream->connection;
	struct tickets *tickets = connection->endpoint->stream_requests.tickets;
	struct cci_ctp_request request = {(cci_conn_attribute_t)stream->theirs.attribute,
					  stream->theirs.data_len, stream->data};

	if (!stream->has_ticket &&
	    (!tickets || stream->theirs.ticket.issuer != tickets_issuer(tickets))) {
		drop_connect_data(stream);
		give_ticket(stream);
		return;
	}
	stream_stop_being_greeter(stream);
	stream->is_greeted = true;
	connection->ctp.has_requested = true;
	if (!tickets_is_valid(tickets, stream->theirs.ticket)) {
		log_write(CCI_CTP_LOG_CONN,
			  "a client repeated a request, or showed a false ticket");
		turn_away(stream, VERDICT_REJECTED);
		return;
	}

	cci_status_t status = handshake_raise_request(connection, &request);

	drop_connect_data(stream);
	if (status == CCI_SUCCESS) {
		tickets_spend(tickets, stream->theirs.ticket.serial);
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
	    theirs->data_len > CCI_CONN_REQ_LEN || !theirs->max_message ||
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
	if (verdict_refuses(theirs->verdict)) {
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
	if (stream->is_greeter && stream->theirs.verdict == VERDICT_HELLO && !stream->has_ticket)
		give_ticket(stream);
	else if (stream->is_greeter)
		take_request(stream);
	else if (stream->theirs.verdict == VERDICT_TICKET && !stream->has_ticket &&
		 stream->stage != STAGE_GREETING)
		take_ticket(stream);
	else
		take_answer(stream);
}
