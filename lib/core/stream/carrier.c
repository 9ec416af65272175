/* A stream's life, and its place among those that wait to transmit. */
#include "core/dial.h"
#include "core/handshake.h"
#include "core/stream/state.h"
#include "sys/error.h"

#define GREETING_NS (10 * SECOND)
/* Starting again would add to the load that has made a handshake of keys slow. */
#define KEYED_GREETING_NS (30 * SECOND)
#define CLOSING_NS (5 * SECOND)

enum {
	MAX_GREETERS = 1024,
	MAX_TRANSMITS_PER_FLUSH = 256
};

static struct connection *connection_of(struct cci_ctp_connection *connection)
{
	return CONTAINER_OF(connection, struct connection, ctp);
}

void streams_init(struct streams *streams)
{
	list_init(&streams->ready);
	list_init(&streams->lagging);
	list_init(&streams->greeters);
}

static struct stream *stream_new(struct connection *connection, bool is_client)
{
	struct stream *stream = calloc(1, sizeof(*stream));

	if (!stream)
		return NULL;
	stream->connection = connection;
	for (int lane = 0; lane < CCI_CTP_LANES; lane++)
		stream->lanes[lane].limit = CCI_CTP_MIN_CREDIT;
	if (connection->endpoint->keyring && !vault_open(stream, is_client)) {
		free(stream);
		return NULL;
	}
	connection->stream = stream;
	return stream;
}

void stream_stop_being_greeter(struct stream *stream)
{
	if (!stream->is_greeter)
		return;
	stream->is_greeter = false;
	stream->connection->link->streams.greeter_count--;
	list_remove(&stream->lagging);
}

void stream_forget(struct connection *connection)
{
	struct stream *stream = connection->stream;

	if (!stream)
		return;
	stream_stop_being_greeter(stream);
	list_remove(&stream->ready);
	list_remove(&stream->lagging);
	vault_close(stream);
	free(stream->data);
	free(stream);
	connection->stream = NULL;
}

uint32_t stream_peer_owner(const struct connection *connection)
{
	return connection->stream->theirs.owner;
}

/* A client that is turned away before its request tries again, so only a stranger loses. */
static void evict_oldest_greeter(struct streams *streams)
{
	struct stream *oldest = CONTAINER_OF(streams->greeters.next, struct stream, lagging);

	oldest->connection->endpoint->stats.dropped_no_room++;
	stream_stop_being_greeter(oldest);
	connection_condemn(oldest->connection, CCI_ENOBUFS);
}

struct connection *stream_accepted(struct link *link)
{
	struct endpoint *endpoint = link->endpoint;

	if ((endpoint->closing && !endpoint_answers_inquiries(endpoint)) || endpoint->device_failed)
		return NULL;

	struct connection *connection = connection_new(link, CCI_CONN_ATTR_RO, CONNECTION_GREETING);
	struct stream *stream = connection ? stream_new(connection, false) : NULL;

	if (!stream) {
		if (connection)
			connection_end(connection, CCI_ENOMEM);
		endpoint->stats.dropped_no_room++;
		return NULL;
	}
	if (link->streams.greeter_count == MAX_GREETERS)
		evict_oldest_greeter(&link->streams);
	stream->is_greeter = true;
	link->streams.greeter_count++;
	list_append(&link->streams.greeters, &stream->lagging);
	connection->handshake_deadline_ns =
		endpoint->engine.now_ns + (endpoint->keyring ? KEYED_GREETING_NS : GREETING_NS);
	liveness_schedule(connection);
	return connection;
}

void stream_lost(struct connection *connection)
{
	if (connection->doom != CCI_SUCCESS)
		connection_end(connection, connection->doom);
	else if (connection->phase == CONNECTION_CONNECTING)
		dial_again_later(connection);
	else
		connection_end(connection, CCI_ERR_DISCONNECTED);
}

void stream_writable(struct connection *connection)
{
	stream_make_ready(connection->stream);
}

bool stream_confirm(struct connection *connection)
{
	if (connection->doom != CCI_SUCCESS)
		return false;
	if (connection->phase == CONNECTION_ACCEPTING && connection->stream->stage == STAGE_RECORDS)
		handshake_established(connection, connection->stream->theirs.max_message);
	connection->ctp.heard_ns = connection->endpoint->engine.now_ns;
	return connection->phase >= CONNECTION_OPEN;
}

static bool has_pipe(const struct connection *connection)
{
	return connection->public.attribute <= CCI_CONN_ATTR_UU;
}

static cci_status_t carrier_connect(struct cci_ctp_endpoint *endpoint,
				    struct cci_ctp_connection *ctp,
				    const union cci_ctp_address *peer, const void *data,
				    uint32_t data_len)
{
	struct connection *connection = connection_of(ctp);
	struct stream *stream = stream_new(connection, true);

	if (!stream)
		return error_set(CCI_ENOMEM, "out of memory for a connection");
	if (has_pipe(connection))
		stream_greet_server(stream);
	return connection->link->transport->connect(endpoint, ctp, peer, data, data_len);
}

static void carrier_release(struct cci_ctp_connection *ctp)
{
	struct connection *connection = connection_of(ctp);
	struct stream *stream = connection->stream;

	if (connection->phase == CONNECTION_REQUESTED)
		stream_greet(stream, VERDICT_REJECTED);
	stream->is_ending = true;
	stream->reports_are_due = true;
	if (stream->owed_reports || verdict_refuses(stream->verdict))
		(void)connection->link->transport->transmit(ctp);
	connection->link->transport->release(ctp);
}

static void carrier_answer(struct cci_ctp_connection *ctp, bool accept)
{
	if (accept)
		stream_greet(connection_of(ctp)->stream, VERDICT_ACCEPTED);
	else
		carrier_release(ctp);
}

/* The peer closes the pipe when it reads CLOSE, which shows that the last reports have arrived. */
static void carrier_disconnect(struct cci_ctp_connection *ctp)
{
	struct connection *connection = connection_of(ctp);

	if (!has_pipe(connection)) {
		connection_condemn(connection, CCI_ERR_DISCONNECTED);
		return;
	}
	connection->stream->owes_close = true;
	connection->stream->reports_are_due = true;
	connection->handshake_deadline_ns = connection->endpoint->engine.now_ns + CLOSING_NS;
	stream_make_ready(connection->stream);
}

static void carrier_send(struct cci_ctp_connection *ctp, uint32_t work)
{
	struct stream *stream = connection_of(ctp)->stream;

	if (work != CCI_CTP_WORK_DATA) {
		stream->wants_report |= (work & CCI_CTP_WORK_ACK_NOW) != 0;
		stream->owes_ping |= (work & CCI_CTP_WORK_PING) != 0;
	}
	if (work & CCI_CTP_WORK_REPORT) {
		stream->owed_reports |= lane_bit(LANE_ORDERED) | lane_bit(LANE_RMA);
		stream->reports_are_due = true;
	}
	stream_make_ready(stream);
}

static void hurry_reports(struct streams *streams)
{
	while (!list_is_empty(&streams->lagging)) {
		struct stream *stream = CONTAINER_OF(streams->lagging.next, struct stream, lagging);

		list_remove(&stream->lagging);
		stream->reports_are_due = true;
		stream_make_ready(stream);
	}
}

/* One that stops at its bound goes to the back, and ends the round so that input gets a turn. */
static void transmit_ready(struct link *link)
{
	struct list *ready = &link->streams.ready;
	const struct list *first_unfinished = NULL;

	for (int i = 0; i < MAX_TRANSMITS_PER_FLUSH && !list_is_empty(ready) &&
			ready->next != first_unfinished;
	     i++) {
		struct stream *stream = CONTAINER_OF(ready->next, struct stream, ready);

		list_remove(&stream->ready);
		if (!link->transport->transmit(&stream->connection->ctp))
			continue;
		stream_make_ready(stream);
		if (!first_unfinished)
			first_unfinished = &stream->ready;
	}
}

APART void streams_transmit(struct link *link, bool idle)
{
	if (idle)
		hurry_reports(&link->streams);
	transmit_ready(link);
}

void stream_transmit_data_first(struct connection *connection)
{
	struct stream *stream = connection->stream;

	stream->data_goes_first = true;
	if (connection->link->transport->transmit(&connection->ctp))
		stream_make_ready(stream);
	stream->data_goes_first = false;
}

static void carrier_flush(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, bool idle)
{
	struct link *link = CONTAINER_OF(endpoint, struct link, ctp);

	streams_transmit(link, idle);
	if (link->transport->flush)
		link->transport->flush(endpoint, now_ns, idle);
	else
		endpoint->deadline_ns = NEVER;
	if (!list_is_empty(&link->streams.ready))
		endpoint->deadline_ns = now_ns;
}

const struct cci_ctp stream_carrier = {
	.connect = carrier_connect,
	.release = carrier_release,
	.flush = carrier_flush,
	.answer = carrier_answer,
	.disconnect = carrier_disconnect,
	.send = carrier_send,
};
