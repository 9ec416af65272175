#include "core/handshake.h"

#include "core/endpoint.h"
#include "core/ping_request.h"
#include "sys/error.h"
#include "sys/log.h"

enum {
	MAX_PINGS = 16
};

/* CONNECT and ACCEPT events have the same members, so the code below names only one. */
static bool prepare_outcome(struct connection *connection, cci_event_type_t type,
			    const void *context)
{
	connection->outcome = event_new(connection->endpoint, type, connection);
	if (!connection->outcome)
		return false;
	connection->public.context = (void *)context;
	connection->outcome->public.connect.context = (void *)context;
	return true;
}

void handshake_conclude(struct connection *connection, cci_status_t status)
{
	struct event *outcome = connection->outcome;

	outcome->public.connect.status = status;
	outcome->public.connect.connection = status == CCI_SUCCESS ? &connection->public : NULL;
	connection->outcome = NULL;
	connection->handshake_deadline_ns = NEVER;
	event_queue(outcome);
}

/* Half are kept for answering, or two endpoints at the limit would wait for each other. */
static bool has_room_for_inquiry(const struct endpoint *endpoint, bool is_answer)
{
	return endpoint->inquiries < (is_answer ? 2 : 1) * endpoint->device->limits.max_pending;
}

cci_status_t handshake_connect(struct endpoint *endpoint, const struct connect_call *call,
			       struct connection **made)
{
	struct link *link = call->ways.routes[0].link;
	cci_status_t status = CCI_SUCCESS;

	if (endpoint->device_failed)
		return error_set(CCI_ERR_DEVICE_DEAD, "the endpoint's device has failed");
	if (call->is_inquiry && !has_room_for_inquiry(endpoint, false))
		return error_set(CCI_ENOBUFS,
				 "too many peers are being checked; raise max_pending");
	if (!call->is_inquiry &&
	    endpoint->live_connections >= endpoint->device->limits.max_connections)
		return error_set(CCI_ENOBUFS,
				 "the endpoint has %u connections; raise max_connections",
				 endpoint->live_connections);

	struct connection *connection = connection_new(link, call->attribute, CONNECTION_GREETING);

	if (!connection)
		return error_set(CCI_ENOMEM, "out of memory for a connection");
	connection->handshake_deadline_ns =
		saturating_add(engine_clock(endpoint), call->timeout_ns);
	connection->is_managed = call->is_managed;
	connection->is_inquiry = call->is_inquiry;
	connection_set_phase(connection, CONNECTION_CONNECTING);
	if (call->is_managed || prepare_outcome(connection, CCI_EVENT_CONNECT, call->context))
		status = dial_start(connection, call);
	else
		status = error_set(CCI_ENOMEM, "out of memory for a connection");
	if (status != CCI_SUCCESS) {
		if (connection->outcome)
			event_free(connection->outcome);
		connection->outcome = NULL;
		connection_end(connection, status);
		return status;
	}
	liveness_schedule(connection);
	*made = connection;
	return CCI_SUCCESS;
}

static cci_status_t admit_request(const struct endpoint *endpoint, bool inquires)
{
	const struct device_limits *limits = &endpoint->device->limits;

	if (inquires && endpoint_answers_inquiries(endpoint))
		return has_room_for_inquiry(endpoint, true) ? CCI_SUCCESS : CCI_EAGAIN;
	if (endpoint->closing || endpoint->device_failed)
		return CCI_EAGAIN;
	if (endpoint->live_connections >= limits->max_connections ||
	    endpoint->pending_connections >= limits->max_pending)
		return CCI_ENOBUFS;
	return CCI_SUCCESS;
}

static bool is_ping(const struct cci_ctp_request *request)
{
	return request->attribute == CCI_CONN_ATTR_RO &&
	       request->data_len == sizeof(ping_request) &&
	       memcmp(request->data, ping_request, sizeof(ping_request)) == 0;
}

static void note_request(struct connection *connection, const struct cci_ctp_request *request)
{
	connection->public.attribute = request->attribute;
	connection->ctp.attribute = request->attribute;
	connection->handshake_deadline_ns = NEVER;
	connection_set_phase(connection, CONNECTION_REQUESTED);
	liveness_schedule(connection);
}

cci_status_t handshake_raise_request(struct connection *connection,
				     const struct cci_ctp_request *request)
{
	struct endpoint *endpoint = connection->endpoint;
	cci_status_t status = admit_request(endpoint, is_inquiry(request));

	if (status != CCI_SUCCESS)
		return status;

	connection->is_inquiry = is_inquiry(request);
	if (is_ping(request)) {
		if (endpoint->pings == MAX_PINGS)
			return CCI_ENOBUFS;
		connection->is_ping = true;
		connection->is_managed = true;
	} else if (!endpoint->protocol->claim(connection, request)) {
		return CCI_ENOMEM;
	}
	if (connection->is_managed) {
		note_request(connection, request);
		liveness_review_soon(connection);
		return CCI_SUCCESS;
	}

	struct event *event = event_new(endpoint, CCI_EVENT_CONNECT_REQUEST, connection);

	if (event && request->data_len) {
		event->buffer = pool_get(&endpoint->pool, request->data_len);
		if (event->buffer) {
			memcpy(event->buffer, request->data, request->data_len);
		} else {
			event_free(event);
			event = NULL;
		}
	}
	if (!event)
		return CCI_ENOMEM;
	note_request(connection, request);
	event->public.request.data_len = request->data_len;
	event->public.request.data_ptr = event->buffer;
	event->public.request.attribute = request->attribute;
	event_queue(event);
	/* Until it is answered, even if the client gives up: the event holds memory. */
	endpoint->pending_connections++;
	return CCI_SUCCESS;
}

cci_status_t handshake_requested(struct link *link, const struct cci_ctp_request *request,
				 struct cci_ctp_connection **made)
{
	struct connection *connection =
		connection_new(link, request->attribute, CONNECTION_GREETING);
	cci_status_t status =
		connection ? handshake_raise_request(connection, request) : CCI_ENOMEM;

	if (status == CCI_SUCCESS)
		*made = &connection->ctp;
	else if (connection)
		connection_end(connection, status);
	return status;
}

static void start_accepting(struct connection *connection)
{
	struct endpoint *endpoint = connection->endpoint;

	connection->send_timeout_us = endpoint->send_timeout_us;
	connection->keepalive_us = endpoint->keepalive_us;
	if (connection->is_ping)
		connection->handshake_deadline_ns = endpoint->engine.now_ns + PING_LIFE_NS;
	else if (connection->send_timeout_us)
		connection->handshake_deadline_ns =
			endpoint->engine.now_ns + connection->send_timeout_us * MICROSECOND;
	connection_set_phase(connection, CONNECTION_ACCEPTING);
	link_stir(connection->link)->answer(&connection->ctp, true);
	liveness_schedule(connection);
}

static void reject(struct connection *connection)
{
	link_stir(connection->link)->answer(&connection->ctp, false);
	connection_end(connection, CCI_ECONNREFUSED);
}

void handshake_answer_managed(struct connection *connection)
{
	enum admission admission =
		connection->is_ping ? ADMIT_NOW : connection->endpoint->protocol->admit(connection);

	if (admission == ADMIT_NOW)
		start_accepting(connection);
	else if (admission == ADMIT_LATER)
		liveness_schedule(connection);
	else
		reject(connection);
}

cci_status_t handshake_answer(struct event *request, bool accept, const void *context)
{
	struct endpoint *endpoint = request->endpoint;
	struct connection *connection = request->connection;

	if (request->state != EVENT_TAKEN || request->public.type != CCI_EVENT_CONNECT_REQUEST)
		return error_set(CCI_EINVAL, "the event is not a connect request");
	if (!connection)
		return error_set(CCI_EINVAL, "the connect request was already answered");
	if (accept && !prepare_outcome(connection, CCI_EVENT_ACCEPT, context))
		return error_set(CCI_ENOMEM, "out of memory for the ACCEPT event");
	(void)engine_clock(endpoint);
	if (connection->phase == CONNECTION_ENDED) {
		if (accept)
			handshake_conclude(connection, endpoint->device_failed
							       ? CCI_ERR_DEVICE_DEAD
							       : CCI_ERR_DISCONNECTED);
	} else if (accept) {
		start_accepting(connection);
	} else {
		reject(connection);
	}
	endpoint->pending_connections--;
	request->connection = NULL;
	connection_unreference(connection);
	engine_flush(endpoint);
	return CCI_SUCCESS;
}

void handshake_established(struct connection *connection, uint32_t max_message)
{
	log_write(CCI_CTP_LOG_CONN, "connection %p is open", (void *)connection);
	connection->public.max_send_size = min_u32(connection->ctp.max_message, max_message);
	dial_finish(connection);
	connection_set_phase(connection, CONNECTION_OPEN);
	/* It keeps the handshake's deadline, which ends it. */
	if (connection->is_ping)
		return;
	if (connection->is_managed) {
		connection->handshake_deadline_ns = NEVER;
		liveness_note_progress(connection);
		connection->endpoint->protocol->opened(connection);
	} else {
		connection->held_by_program = true;
		connection->references++;
		handshake_conclude(connection, CCI_SUCCESS);
	}
	liveness_set_keepalive(connection, connection->keepalive_us);
}
