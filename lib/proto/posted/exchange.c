#include "proto/posted/exchange.h"

#include "proto/posted/flush.h"
#include "proto/posted/offer.h"
#include "proto/posted/peer_links.h"
#include "proto/posted/receive.h"
#include "proto/posted/tagged_input.h"
#include "proto/rma_target.h"

APART struct exchange *exchange_make(struct connection *connection)
{
	struct exchange *exchange =
		office_get(connection->endpoint) ? calloc(1, sizeof(*exchange)) : NULL;

	if (!exchange)
		return NULL;
	exchange->connection = connection;
	exchange->source = &exchange->own_source;
	source_init(exchange->source);
	list_init(&exchange->offers);
	list_init(&exchange->pulled);
	list_init(&exchange->queued);
	list_init(&exchange->withdrawn);
	list_init(&exchange->pulling);
	protocol_state_of(connection)->exchange = exchange;
	return exchange;
}

void source_disown(struct office *office, struct source *source)
{
	receives_fail(office, source, CCI_ERR_DISCONNECTED);
	while (!list_is_empty(&source->messages))
		tagged_drop(office,
			    CONTAINER_OF(source->messages.next, struct unexpected, with_source));
}

/* Answering pings must not be enough to keep receives that were matched. */
static void check_progress(struct exchange *exchange)
{
	struct connection *connection = exchange->connection;
	uint64_t now_ns = connection->endpoint->engine.now_ns;
	uint64_t offset =
		(list_is_empty(&exchange->pulling) ? 0
						   : 1 + connection->inboxes[LANE_RMA].consumed) +
		(exchange->receiving ? 1 + connection->inboxes[LANE_ORDERED].consumed : 0);

	if (!offset || offset != exchange->awaited_offset)
		exchange->awaited_since_ns = now_ns;
	else if (connection->send_timeout_us &&
		 now_ns - exchange->awaited_since_ns > connection->send_timeout_us * MICROSECOND)
		connection_condemn(connection, CCI_ETIMEDOUT);
	exchange->awaited_offset = offset;
}

static bool is_named(const struct exchange *exchange)
{
	return exchange->peer
		       ? peer_is_awaited(office_of(exchange->connection->endpoint), exchange->peer)
		       : !list_is_empty(&exchange->source->receives);
}

bool exchange_awaits_peer(struct connection *connection)
{
	struct exchange *exchange = exchange_of(connection);

	check_progress(exchange);
	/* Nobody is left to want what is still arriving. */
	if (connection->endpoint->closing)
		return !list_is_empty(&exchange->offers);
	return !list_is_empty(&exchange->offers) || !list_is_empty(&exchange->pulling) ||
	       exchange->receiving || exchange->arriving ||
	       ((is_named(exchange) || !list_is_empty(&exchange->withdrawn)) &&
		!connection->is_unwanted);
}

void exchange_disown(struct connection *connection)
{
	struct office *office = office_of(connection->endpoint);

	if (!exchange_of(connection))
		return;
	source_disown(office, exchange_of(connection)->source);
	office_unblock(office);
}

bool exchange_abort(struct connection *connection, cci_status_t status)
{
	struct exchange *exchange = exchange_of(connection);
	struct office *office = office_of(connection->endpoint);

	if (status == CCI_SUCCESS)
		status = CCI_ERR_DISCONNECTED;
	if (exchange)
		offers_abort(connection);
	flush_note_end(connection, status);
	if (!exchange)
		return false;
	tagged_abort(connection, status);
	for (int lane = 0; lane < REQUEST_LANES; lane++)
		atomic_sink_clear(connection->endpoint, &exchange->atomics[lane]);
	if (exchange->peer)
		return peer_lose(exchange, status);
	receives_fail(office, exchange->source, status);
	return false;
}

void exchange_free(struct connection *connection)
{
	struct exchange *exchange = exchange_of(connection);

	if (exchange && exchange->peer)
		peer_release(office_of(connection->endpoint), exchange->peer);
	if (exchange && exchange->called)
		peer_release(office_of(connection->endpoint), exchange->called);
	free(exchange);
}

void exchange_free_event(struct event *event)
{
	if (event->public.type == CCI_EVENT_WRITTEN)
		rma_notice_free(event);
	else
		receive_free(event->buffer);
}
