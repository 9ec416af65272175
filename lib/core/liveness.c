#include "core/liveness.h"

#include "core/dial.h"
#include "core/endpoint.h"
#include "core/handshake.h"

/* Nothing announces that memory is back, so what failed for want of it is retried. */
#define MEMORY_RETRY_NS (10 * MILLISECOND)
/* The silence after which a peer is pinged, if work waits for it or if no timeout is set. */
#define AWAITED_SILENCE_NS SECOND
#define LONGEST_SILENCE_NS (16 * SECOND)
/* How long a closing endpoint waits for a peer to which it owes only replies, acks or its CLOSE. */
#define FAREWELL_NS (900 * MILLISECOND)

static bool owes_replies(const struct connection *connection)
{
	return connection->outboxes[LANE_REPLY].consumed < connection->ctp.queued[LANE_REPLY];
}

static bool has_work(const struct connection *connection)
{
	return connection->is_awaited || operations_have_work(connection);
}

APART static uint64_t linger_deadline_ns(const struct connection *connection)
{
	/* The endpoint does not wait for inquiries, nor for pipes that may bring one. */
	if (connection->phase == CONNECTION_ENDED || connection->phase == CONNECTION_GREETING ||
	    connection->is_inquiry)
		return NEVER;
	return connection->progress_ns +
	       (connection->phase < CONNECTION_CLOSING && has_work(connection)
			? connection->endpoint->linger_us * MICROSECOND
			: FAREWELL_NS);
}

static uint64_t send_deadline_ns(const struct connection *connection)
{
	bool lingers = connection->is_awaited && connection->phase == CONNECTION_DRAINING;
	uint64_t deadline_ns =
		connection->endpoint->closing ? linger_deadline_ns(connection) : NEVER;
	/* Expendable operations, such as a flush, may still be in line while it closes. */
	bool waits = connection->operations.head ||
		     (connection->phase <= CONNECTION_DRAINING && owes_replies(connection)) ||
		     lingers;

	if (!connection->send_timeout_us || !waits)
		return deadline_ns;
	return min_u64(deadline_ns,
		       connection->progress_ns + connection->send_timeout_us * MICROSECOND);
}

static bool keeps_alive(const struct connection *connection)
{
	return connection->keepalive_us && connection->held_by_program &&
	       connection->public.attribute <= CCI_CONN_ATTR_UU;
}

static bool is_pinging(const struct connection *connection)
{
	return connection->first_ping_ns > connection->ctp.heard_ns;
}

/* Whether the peer's death must be noticed even if nothing is on its way there. */
static bool is_watched(const struct connection *connection)
{
	return (connection->is_awaited || connection->peer_has_closed ||
		connection->has_fragments ||
		connection->endpoint->events.notices & CCI_NOTICE_CLOSED) &&
	       connection->phase == CONNECTION_OPEN &&
	       connection->public.attribute <= CCI_CONN_ATTR_UU;
}

/* Pings start after a quarter of the time, and are many so that loss does not look like death. */
static uint64_t next_ping_ns(const struct connection *connection)
{
	uint64_t quiet_ns =
		keeps_alive(connection) ? connection->keepalive_us * MICROSECOND / 4 : NEVER;

	if (is_watched(connection))
		quiet_ns = min_u64(quiet_ns, connection->send_timeout_us
						     ? connection->send_timeout_us * MICROSECOND / 4
						     : LONGEST_SILENCE_NS);
	if (connection->is_awaited)
		quiet_ns = min_u64(quiet_ns, AWAITED_SILENCE_NS);
	return is_pinging(connection) ? connection->last_ping_ns + quiet_ns / 8
				      : connection->ctp.heard_ns + quiet_ns;
}

/* Counted from the first ping, so that a pause of our own is not blamed on the peer. */
static uint64_t silence_deadline_ns(const struct connection *connection, uint32_t limit_us)
{
	if (!is_pinging(connection) || !limit_us)
		return NEVER;
	return max_u64(connection->first_ping_ns + limit_us * MICROSECOND / 4 * 3,
		       connection->ctp.heard_ns + limit_us * MICROSECOND);
}

static uint64_t keepalive_deadline_ns(const struct connection *connection)
{
	return keeps_alive(connection) ? silence_deadline_ns(connection, connection->keepalive_us)
				       : NEVER;
}

static uint64_t watch_deadline_ns(const struct connection *connection)
{
	return is_watched(connection) ? silence_deadline_ns(connection, connection->send_timeout_us)
				      : NEVER;
}

static bool pings(const struct connection *connection)
{
	return keeps_alive(connection) || is_watched(connection);
}

APART static uint64_t pings_due_ns(const struct connection *connection)
{
	return min_u64(next_ping_ns(connection),
		       min_u64(keepalive_deadline_ns(connection), watch_deadline_ns(connection)));
}

static bool waits_for_memory(const struct connection *connection)
{
	return connection->phase != CONNECTION_ENDED && !list_is_linked(&connection->starved) &&
	       ((connection->inboxes[LANE_ORDERED].stalled &&
		 !list_is_linked(&connection->blocked)) ||
		connection->inboxes[LANE_RMA].stalled);
}

static bool awaits_admission(const struct connection *connection)
{
	return connection->is_managed && connection->phase == CONNECTION_REQUESTED;
}

APART void liveness_schedule(struct connection *connection)
{
	struct endpoint *endpoint = connection->endpoint;
	uint64_t due_ns = min_u64(connection->handshake_deadline_ns, send_deadline_ns(connection));

	if (timer_deadline_ns(&connection->timer) == 0)
		return;
	due_ns = min_u64(due_ns, dial_due_ns(connection));
	if (pings(connection))
		due_ns = min_u64(due_ns, pings_due_ns(connection));
	if (waits_for_memory(connection) || awaits_admission(connection))
		due_ns = min_u64(due_ns, endpoint->engine.now_ns + MEMORY_RETRY_NS);
	timers_set_lazily(&endpoint->timers, &connection->timer,
			  max_u64(due_ns, endpoint->engine.now_ns + 1));
}

void liveness_review_soon(struct connection *connection)
{
	timers_set_lazily(&connection->endpoint->timers, &connection->timer, 0);
}

void liveness_note_progress(struct connection *connection)
{
	connection->progress_ns = connection->endpoint->engine.now_ns;
}

void liveness_set_keepalive(struct connection *connection, uint32_t keepalive_us)
{
	connection->keepalive_us = keepalive_us;
	connection->ctp.heard_ns = connection->endpoint->engine.now_ns;
	liveness_schedule(connection);
}

void liveness_forget_pings(struct connection *connection)
{
	if (!pings(connection))
		connection->first_ping_ns = 0;
}

bool liveness_await_peer(struct connection *connection)
{
	if (connection->is_awaited)
		return false;
	liveness_forget_pings(connection);
	connection->is_awaited = true;
	liveness_schedule(connection);
	return true;
}

APART void liveness_note_fragments(struct connection *connection)
{
	liveness_forget_pings(connection);
	connection->has_fragments = true;
	liveness_schedule(connection);
}

void liveness_await_room(struct connection *connection)
{
	struct endpoint *endpoint = connection->endpoint;

	if (endpoint->events.receives < endpoint->events.receive_limit)
		liveness_schedule(connection);
	else if (!list_is_linked(&connection->starved))
		list_append(&endpoint->starved, &connection->starved);
}

static void review_pings(struct connection *connection, uint64_t now_ns)
{
	if (now_ns >= keepalive_deadline_ns(connection)) {
		struct event *event =
			event_new(connection->endpoint, CCI_EVENT_KEEPALIVE_TIMEDOUT, connection);

		if (!event) {
			connection->first_ping_ns += MEMORY_RETRY_NS;
			return;
		}
		event->public.keepalive.connection = &connection->public;
		connection->keepalive_us = 0;
		event_queue(event);
	} else if (now_ns >= next_ping_ns(connection)) {
		if (!is_pinging(connection))
			connection->first_ping_ns = now_ns;
		connection->last_ping_ns = now_ns;
		if (connection->phase == CONNECTION_OPEN)
			connection_notify(connection, CCI_CTP_WORK_PING);
	}
}

/* Replies queued after its own work is done do not count, or a busy peer could keep it open. */
static void review_draining(struct connection *connection)
{
	if (has_work(connection)) {
		if (connection->inboxes[LANE_ORDERED].held_until == NEVER)
			connection->endpoint->protocol->announce_closing(connection);
		return;
	}
	if (connection->replies_owed == NEVER)
		connection->replies_owed = connection->ctp.queued[LANE_REPLY];
	if (connection->outboxes[LANE_REPLY].consumed < connection->replies_owed)
		return;
	connection_set_phase(connection, CONNECTION_CLOSING);
	liveness_note_progress(connection);
	link_stir(connection->link)->disconnect(&connection->ctp);
}

static cci_status_t reason_to_break(const struct connection *connection, uint64_t now_ns)
{
	if (connection->phase == CONNECTION_ENDED)
		return CCI_SUCCESS;
	if (connection->doom != CCI_SUCCESS)
		return connection->doom;
	if (now_ns >= connection->handshake_deadline_ns || now_ns >= watch_deadline_ns(connection))
		return CCI_ETIMEDOUT;
	if (now_ns < send_deadline_ns(connection))
		return CCI_SUCCESS;
	return connection->outboxes[LANE_ORDERED].stalled || connection->outboxes[LANE_RMA].stalled
		       ? CCI_ERR_RNR
		       : CCI_ETIMEDOUT;
}

void liveness_review(struct connection *connection)
{
	uint64_t now_ns = connection->endpoint->engine.now_ns;

	connection->has_fragments = connection->has_fragments && inbox_has_fragments(connection);
	if (connection->is_awaited)
		connection->is_awaited = connection->endpoint->protocol->awaits_peer(connection);

	cci_status_t status = reason_to_break(connection, now_ns);

	if (status != CCI_SUCCESS) {
		connection_break(connection, status);
		return;
	}
	if (awaits_admission(connection)) {
		handshake_answer_managed(connection);
		return;
	}
	if (now_ns >= dial_due_ns(connection))
		dial_review(connection);
	if (waits_for_memory(connection))
		inbox_resume(connection);
	if (pings(connection))
		review_pings(connection, now_ns);
	if (connection->phase == CONNECTION_DRAINING)
		review_draining(connection);
	liveness_schedule(connection);
}
