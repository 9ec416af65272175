#include "core/dial.h"

#include "core/endpoint.h"
#include "sys/clock.h"
#include "sys/error.h"
#include "sys/log.h"

#define FIRST_RETRY_NS (4 * MILLISECOND)
/* A server that is found later than this may have started after the better routes were tried. */
#define FRESH_NS (3 * MILLISECOND)
#define LONGEST_PATIENCE_NS (2 * SECOND)

enum {
	MAX_BACKOFF = 6,
	SECOND_LOOK_DIVISOR = 8
};

static void wait_for_route(struct connection *connection, uint32_t route)
{
	struct dial *dial = connection->dial;

	stream_forget(connection);
	connection->ctp.state = NULL;
	dial->state = DIAL_WAITING;
	dial->due_ns = connection->endpoint->engine.now_ns;
	dial->route = route < dial->ways.count ? route : 0;
	if (route < dial->ways.count)
		return;
	dial->due_ns += FIRST_RETRY_NS << min_u32(dial->rounds, MAX_BACKOFF);
	dial->rounds += dial->rounds < UINT32_MAX;
	dial->proven_route = 0;
	dial->silent_routes = 0;
}

void dial_again_later(struct connection *connection)
{
	wait_for_route(connection, connection->dial->route + 1);
	liveness_schedule(connection);
}

/* It grows with the rounds, for a peer that is further away than the first allows for. */
static uint64_t patience_ns(const struct dial *dial)
{
	uint64_t first_ns = dial->ways.routes[dial->route].patience_ns;

	if (dial->ways.count == 1)
		return NEVER;
	if (dial->route < dial->proven_route && dial->silent_routes >> dial->route & 1)
		return first_ns / SECOND_LOOK_DIVISOR;
	return min_u64(first_ns << min_u32(dial->rounds, MAX_BACKOFF), LONGEST_PATIENCE_NS);
}

static cci_status_t attempt(struct connection *connection)
{
	struct endpoint *endpoint = connection->endpoint;
	struct dial *dial = connection->dial;
	const struct route *route = &dial->ways.routes[dial->route];
	struct link *link = route->link;

	if (dial->route == 0)
		dial->round_start_ns = endpoint->engine.now_ns;
	if (link->has_failed)
		return error_set(CCI_ERR_DEVICE_DEAD, "the endpoint's %s device has failed",
				 link->transport->name);
	/* Only the stream layer would know it for a repeat. */
	if (dial->held.count && !link->transport->transmit)
		return CCI_EAGAIN;
	connection->link = link;
	connection->ctp =
		(struct cci_ctp_connection){.attribute = connection->public.attribute,
					    .max_message = endpoint->device->public.max_send_size,
					    .peer_name = dial->ways.peer_name,
					    .attempts = dial->rounds};
	dial->state = DIAL_TRYING;
	dial->due_ns = saturating_add(endpoint->engine.now_ns, patience_ns(dial));
	return link_stir(link)->connect(&link->ctp, &connection->ctp, &route->peer, dial->data,
					dial->data_len);
}

/* Goes on until an attempt is under way or the round is over. Fails if every route did. */
static cci_status_t try_routes(struct connection *connection)
{
	struct dial *dial = connection->dial;
	bool is_worth_retrying = dial->route > 0;
	cci_status_t status = CCI_SUCCESS;

	do {
		status = attempt(connection);
		if (status == CCI_SUCCESS)
			return status;
		if (status != CCI_EAGAIN)
			log_write(CCI_CTP_LOG_CONN, "an attempt to connect failed: %s",
				  error_last());
		is_worth_retrying |= status == CCI_EAGAIN;
		wait_for_route(connection, dial->route + 1);
	} while (dial->route > 0);
	return is_worth_retrying ? CCI_SUCCESS : status;
}

cci_status_t dial_start(struct connection *connection, const struct connect_call *call)
{
	struct dial *dial = malloc(sizeof(*dial) + call->data_len);
	struct error_memo earlier = error_save();

	if (!dial)
		return error_set(CCI_ENOMEM, "out of memory for a connection");
	*dial = (struct dial){.ways = call->ways, .data_len = call->data_len};
	if (call->data_len)
		memcpy(dial->data, call->data, call->data_len);
	connection->dial = dial;

	cci_status_t status = try_routes(connection);

	if (status == CCI_SUCCESS)
		error_restore(&earlier);
	return status;
}

bool dial_reached(struct connection *connection)
{
	struct dial *dial = connection->dial;

	if (dial->state != DIAL_TRYING)
		return dial->state == DIAL_COMMITTED;
	/* Not the turn's time: this thread may have been preempted since. */
	if (dial->route == 0 || dial->proven_route ||
	    clock_now_ns() < dial->round_start_ns + FRESH_NS) {
		dial->state = DIAL_COMMITTED;
		dial->due_ns = NEVER;
		return true;
	}
	dial->state = DIAL_RETURNING;
	dial->proven_route = dial->route;
	dial->due_ns = connection->endpoint->engine.now_ns;
	liveness_schedule(connection);
	return false;
}

void dial_review(struct connection *connection)
{
	struct dial *dial = connection->dial;

	if (dial->state == DIAL_TRYING)
		dial->silent_routes |= 1U << dial->route;
	if (dial->state != DIAL_WAITING) {
		link_stir(connection->link)->release(&connection->ctp);
		wait_for_route(connection, dial->state == DIAL_RETURNING ? 0 : dial->route + 1);
		if (dial->due_ns > connection->endpoint->engine.now_ns)
			return;
	}

	/* This may be the program's thread, in a call that does not fail. */
	struct error_memo earlier = error_save();
	cci_status_t status = try_routes(connection);

	error_restore(&earlier);
	/* Whatever else is lacking may come back before the timeout. */
	if (status == CCI_ECONNREFUSED || status == CCI_ETIMEDOUT || status == CCI_ERR_DEVICE_DEAD)
		connection_condemn(connection, status);
}

void dial_finish(struct connection *connection)
{
	connection->ctp.peer_name = NULL;
	free(connection->dial);
	connection->dial = NULL;
}
