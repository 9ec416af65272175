#include "core/connection.h"

#include "core/dial.h"
#include "core/endpoint.h"
#include "core/handshake.h"
#include "core/room.h"
#include "sys/error.h"
#include "sys/log.h"

static bool is_live(enum connection_phase phase)
{
	return phase != CONNECTION_GREETING && phase != CONNECTION_ENDED;
}

void connection_set_phase(struct connection *connection, enum connection_phase phase)
{
	struct endpoint *endpoint = connection->endpoint;
	uint32_t *live = connection->is_ping	  ? &endpoint->pings
			 : connection->is_inquiry ? &endpoint->inquiries
						  : &endpoint->live_connections;

	if (live == &endpoint->live_connections) {
		endpoint->pending_connections += phase == CONNECTION_ACCEPTING;
		endpoint->pending_connections -= connection->phase == CONNECTION_ACCEPTING;
	}
	*live += is_live(phase);
	*live -= is_live(connection->phase);
	connection->phase = phase;
	if (phase == CONNECTION_DRAINING && connection_is_reliable(connection))
		inbox_hold_reports(connection, LANE_ORDERED);
}

bool connection_prepare_parting(struct connection *connection)
{
	struct endpoint *endpoint = connection->endpoint;

	if (!(endpoint->events.notices & CCI_NOTICE_CLOSED) || connection->parting)
		return true;
	connection->parting = event_new(endpoint, CCI_EVENT_CLOSED, NULL);
	return connection->parting != NULL;
}

struct connection *connection_new(struct link *link, cci_conn_attribute_t attribute,
				  enum connection_phase phase)
{
	struct endpoint *endpoint = link->endpoint;
	struct connection *connection =
		calloc(1, sizeof(*connection) + endpoint->protocol->state_bytes);

	if (!connection)
		return NULL;
	connection->public.endpoint = &endpoint->public;
	connection->public.attribute = attribute;
	connection->endpoint = endpoint;
	if (!connection_prepare_parting(connection)) {
		free(connection);
		return NULL;
	}
	connection->link = link;
	connection->ctp.attribute = attribute;
	connection->ctp.max_message = endpoint->device->public.max_send_size;
	connection->references = 1;
	connection->send_timeout_us = endpoint->send_timeout_us;
	connection->keepalive_us = endpoint->keepalive_us;
	connection->handshake_deadline_ns = NEVER;
	connection->replies_owed = NEVER;
	connection->phase = CONNECTION_ENDED;
	connection_set_phase(connection, phase);
	list_append(&endpoint->connections, &connection->member);
	return connection;
}

APART void connection_free(struct connection *connection)
{
	timers_set(&connection->endpoint->timers, &connection->timer, NEVER);
	survey_forget(connection);
	list_remove(&connection->member);
	connection->endpoint->protocol->free_connection(connection);
	free(connection);
}

void connection_wind_down(struct connection *connection)
{
	struct endpoint *endpoint = connection->endpoint;

	connection->is_unwanted = true;
	if (connection->phase == CONNECTION_OPEN) {
		connection_set_phase(connection, CONNECTION_DRAINING);
		if (!connection->operations.head)
			liveness_note_progress(connection);
		liveness_review_soon(connection);
	} else if (connection->phase < CONNECTION_OPEN && !connection->operations.head) {
		connection_condemn(connection, CCI_ERR_DISCONNECTED);
	}
	endpoint->protocol->disown(connection);
	/* Messages are dropped from now on, so a lane that waits for a buffer can move. */
	if (connection->phase == CONNECTION_DRAINING)
		inbox_resume(connection);
	if (connection->awaits_room)
		room_announce(endpoint);
	endpoint->waiters.news = true;
}

void connection_note_peer_closed(struct connection *connection)
{
	liveness_forget_pings(connection);
	connection->peer_has_closed = true;
	liveness_schedule(connection);
	if (connection->awaits_room)
		room_announce(connection->endpoint);
	connection->endpoint->waiters.news = true;
}

cci_status_t connection_disconnect(struct connection *connection)
{
	if (!connection->held_by_program)
		return error_set(CCI_EINVAL, "the connection was already disconnected");
	connection->held_by_program = false;
	connection->keepalive_us = 0;
	events_drop_arrivals(connection->endpoint, connection);
	connection_wind_down(connection);
	connection_unreference(connection);
	return CCI_SUCCESS;
}

static void announce_end(struct connection *connection, cci_status_t status, bool is_news)
{
	struct event *parting = connection->parting;

	connection->parting = NULL;
	if (!is_news || !(connection->endpoint->events.notices & CCI_NOTICE_CLOSED)) {
		event_free(parting);
		return;
	}
	event_attach(parting, connection);
	parting->public.send.status = status == CCI_SUCCESS ? CCI_ERR_DISCONNECTED : status;
	parting->public.send.context = connection->public.context;
	event_queue(parting);
}

/* Replies belong to the peer's operations. */
static uint64_t own_pending_bytes(struct connection *connection)
{
	return connection->endpoint->protocol->pending_bytes(connection) -
	       (connection->ctp.queued[LANE_REPLY] - connection->outboxes[LANE_REPLY].consumed);
}

/* At the endpoint's end, nobody is left to take the operations' events. */
static void note_losses(const struct connection *connection, uint64_t operations, uint64_t bytes,
			cci_status_t status)
{
	struct losses *losses = &connection->endpoint->ending.losses;

	if (operations && connection->endpoint->closing && !connection->peer_has_closed)
		*losses = (struct losses){losses->operations + operations, losses->bytes + bytes,
					  status};
}

void connection_end(struct connection *connection, cci_status_t status)
{
	struct endpoint *endpoint = connection->endpoint;

	log_write(CCI_CTP_LOG_CONN, "connection %p ended with status %d", (void *)connection,
		  (int)status);
	connection_set_phase(connection, CONNECTION_ENDED);
	connection->handshake_deadline_ns = NEVER;
	connection->ctp.state = NULL;
	stream_forget(connection);
	if (connection->outcome)
		handshake_conclude(connection, status);
	dial_finish(connection);

	uint64_t bytes = endpoint->closing ? own_pending_bytes(connection) : 0;
	bool peer_is_gone = endpoint->protocol->abort(connection, status);

	note_losses(connection, operations_fail(connection, status), bytes, status);
	if (connection->awaits_room)
		room_announce(endpoint);
	if (connection->parting)
		announce_end(connection, status, connection->held_by_program || peer_is_gone);
	inbox_clear(connection);
	for (enum lane lane = LANE_ORDERED; lane <= LANE_REPLY; lane++)
		outbox_trim(connection, lane, NEVER);
	liveness_schedule(connection);
	endpoint->waiters.news = true;
	connection_unreference(connection);
}

bool connection_has_transport(const struct connection *connection)
{
	return connection->phase != CONNECTION_ENDED &&
	       !(connection->dial && connection->dial->state == DIAL_WAITING);
}

void connection_break(struct connection *connection, cci_status_t status)
{
	if (connection_has_transport(connection))
		link_stir(connection->link)->release(&connection->ctp);
	connection_end(connection, status);
}

void connection_break_if_live(struct connection *connection, cci_status_t status)
{
	if (connection->phase != CONNECTION_ENDED)
		connection_break(connection, status);
}

APART void connection_condemn(struct connection *connection, cci_status_t status)
{
	if (connection->doom == CCI_SUCCESS)
		connection->doom = status;
	liveness_review_soon(connection);
}

void connections_visit(struct endpoint *endpoint, void (*visit)(struct connection *, cci_status_t),
		       cci_status_t status)
{
	for (struct list *node = endpoint->connections.next; node != &endpoint->connections;) {
		struct connection *connection = CONTAINER_OF(node, struct connection, member);

		connection->references++;
		visit(connection, status);
		node = node->next;
		connection_unreference(connection);
	}
}
