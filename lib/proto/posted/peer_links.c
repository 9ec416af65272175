/* Opening, choosing and losing the connections of peers that are reached by address. */
#include "core/handshake.h"
#include "core/ping_request.h"
#include "core/route.h"
#include "proto/posted/offer.h"
#include "proto/posted/peer.h"
#include "proto/posted/receive.h"
#include "proto/transfer.h"
#include "sys/error.h"

/* Connect data that starts with these is an address vector's. Flags and the caller's URI follow. */
static const uint8_t mark[] = {LIBRARY_CALL_MARK};

enum call_flag {
	CALL_ALWAYS = 1,
	/* The caller is closing its earlier connections, and drops what comes on them. */
	CALL_SUPERSEDES = 2
};

enum {
	CALL_HEADER_BYTES = sizeof(mark) + 1
};

static void adopt(struct peer *peer, struct exchange *exchange)
{
	peer->references++;
	exchange->peer = peer;
	exchange->source = &peer->source;
	list_append(&peer->exchanges, &exchange->with_peer);
}

static uint64_t dial_timeout_ns(const struct endpoint *endpoint)
{
	if (endpoint->device->connect_timeout_ns)
		return endpoint->device->connect_timeout_ns;
	return endpoint->send_timeout_us ? endpoint->send_timeout_us * MICROSECOND : NEVER;
}

APART cci_status_t peer_dial(struct office *office, struct peer *peer)
{
	struct endpoint *endpoint = office->endpoint;
	uint8_t data[CALL_HEADER_BYTES + URI_BYTES];
	struct writer writer = writer_of(data, sizeof(data));
	struct connect_call call = {.data = data,
				    .attribute = CCI_CONN_ATTR_RO,
				    .is_managed = true,
				    .timeout_ns = dial_timeout_ns(endpoint)};
	struct connection *connection = NULL;
	char uri[URI_BYTES];

	if (endpoint->closing)
		return error_set(CCI_ENODEV, "another thread is destroying the endpoint");
	write_bytes(&writer, mark, sizeof(mark));
	write_u8(&writer, CALL_ALWAYS | (peer_has_predecessor(office, peer) ? CALL_SUPERSEDES : 0));
	write_bytes(&writer, endpoint->uri, strlen(endpoint->uri));
	call.data_len = (uint32_t)(sizeof(data) - writer.left);
	name_format(addresses_name(&office->addresses, (cci_address_t)peer->by_address.key), uri);
	(void)engine_clock(endpoint);

	/* The host is an address, so this does not wait for the resolver. */
	cci_status_t status = route_find(endpoint, uri, &call);

	if (status == CCI_SUCCESS)
		status = handshake_connect(endpoint, &call, &connection);
	/* No ROOM event would follow. */
	if (!connection)
		return status == CCI_ENOBUFS ? CCI_EBUSY : status;
	if (!exchange_get(connection)) {
		connection_break(connection, CCI_ENOMEM);
		return error_set(CCI_ENOMEM, "out of memory for a connection");
	}
	adopt(peer, exchange_of(connection));
	peer->sender = connection;
	return CCI_SUCCESS;
}

static bool read_name(struct endpoint *endpoint, const struct cci_ctp_request *request,
		      struct name *name)
{
	size_t length = request->data_len - CALL_HEADER_BYTES;
	char uri[URI_BYTES];

	if (length >= sizeof(uri))
		return false;
	memcpy(uri, (const uint8_t *)request->data + CALL_HEADER_BYTES, length);
	uri[length] = '\0';
	return name_parse(endpoint, uri, name);
}

/* One that gets no peer is refused. */
bool peer_claim(struct connection *connection, const struct cci_ctp_request *request)
{
	struct endpoint *endpoint = connection->endpoint;
	struct name name;

	if (request->data_len < CALL_HEADER_BYTES || memcmp(request->data, mark, sizeof(mark)) != 0)
		return true;
	if (endpoint->has_addresses && request->attribute == CCI_CONN_ATTR_RO &&
	    read_name(endpoint, request, &name)) {
		struct peer *peer = exchange_get(connection)
					    ? peer_named(office_of(endpoint), name.bytes)
					    : NULL;

		if (!peer)
			return false;
		adopt(peer, exchange_of(connection));
		exchange_of(connection)->supersedes =
			((const uint8_t *)request->data)[sizeof(mark)] & CALL_SUPERSEDES;
	}
	connection->is_managed = true;
	return true;
}

/* Neither is open, so all of the work is still in lists. */
static void hand_over(struct connection *from, struct connection *to)
{
	to->operations = from->operations;
	from->operations = (struct event_list){0};
	protocol_state_of(to)->waiting = protocol_state_of(from)->waiting;
	protocol_state_of(from)->waiting = (struct transfer_list){0};
	for (struct event *operation = to->operations.head; operation; operation = operation->next)
		operation_move(operation, to);
	LIST_FOR_EACH (node, &exchange_of(from)->offers) {
		operation_move(CONTAINER_OF(node, struct offer, member)->operation, to);
		list_remove(node);
		list_append(&exchange_of(to)->offers, node);
	}
	exchange_of(to)->has_unflushed = exchange_of(from)->has_unflushed;
	to->is_awaited = from->is_awaited;
	liveness_note_progress(to);
}

static bool gives_way_to(struct endpoint *endpoint, const struct peer *peer)
{
	struct name own;

	return name_parse(endpoint, endpoint->uri, &own) &&
	       name_compare(own.bytes, peer->identity) > 0;
}

/*
 * Of two that call each other at once, one gives up its own call, so that acks can ride on replies.
 * If it is too late for that, each sends on its own connection, which keeps the order as well.
 */
enum admission peer_admit(struct connection *connection)
{
	struct peer *peer = exchange_of(connection) ? exchange_of(connection)->peer : NULL;

	if (!peer || connection->is_unwanted)
		return ADMIT_NEVER;

	struct connection *earlier = peer->sender;
	bool is_superseded =
		earlier && earlier->phase == CONNECTION_OPEN && exchange_of(connection)->supersedes;

	/* What goes on the new one must not pass what is on the old. */
	if (is_superseded &&
	    (earlier->operations.head || !list_is_empty(&exchange_of(earlier)->offers)))
		return ADMIT_LATER;
	if (!earlier || is_superseded) {
		peer->sender = connection;
	} else if (earlier->phase == CONNECTION_OPEN) {
		/* The peer may have restarted, and its answer would say so. */
		connection_notify(earlier, CCI_CTP_WORK_PING);
	} else if (earlier->phase != CONNECTION_CONNECTING ||
		   gives_way_to(connection->endpoint, peer)) {
		peer->sender = connection;
		hand_over(earlier, connection);
		connection_break(earlier, CCI_ERR_DISCONNECTED);
	}
	return ADMIT_NOW;
}

void peer_opened(struct connection *connection)
{
	struct peer *peer = exchange_of(connection)->peer;

	peer->was_reached = true;
	if (!list_is_empty(&peer->source.receives))
		(void)liveness_await_peer(connection);
	transfers_issue(connection);
	operations_complete(connection);
	if (connection->is_unwanted) {
		connection_set_phase(connection, CONNECTION_DRAINING);
		liveness_review_soon(connection);
	}
}

bool peer_await(const struct peer *peer)
{
	bool moved = false;

	LIST_FOR_EACH (node, &peer->exchanges)
		moved |= liveness_await_peer(
			CONTAINER_OF(node, struct exchange, with_peer)->connection);
	return moved;
}

static struct connection *newest_usable(const struct peer *peer)
{
	struct connection *found = NULL;

	LIST_FOR_EACH (node, &peer->exchanges) {
		struct connection *connection =
			CONTAINER_OF(node, struct exchange, with_peer)->connection;

		if (connection_takes_work(connection) && connection->phase != CONNECTION_REQUESTED)
			found = connection;
	}
	return found;
}

bool peer_lose(struct exchange *exchange, cci_status_t status)
{
	struct peer *peer = exchange->peer;

	list_remove(&exchange->with_peer);
	if (peer->sender == exchange->connection)
		peer->sender = newest_usable(peer);
	if (!list_is_empty(&peer->exchanges) || !peer->was_reached)
		return false;
	peer->was_reached = false;
	receives_fail(office_of(exchange->connection->endpoint), &peer->source, status);
	return !exchange->connection->is_unwanted;
}
