#include "proto/posted/peer_links.h"

#include "proto/posted/offer.h"
#include "proto/posted/proof.h"
#include "proto/posted/receive.h"
#include "proto/reply.h"
#include "proto/transfer.h"
#include "sys/address.h"

static bool awaits_identity(struct connection *connection)
{
	return protocol_state_of(connection)->awaits_identity;
}

static uint64_t ordered_bytes(const struct connection *connection)
{
	return connection->inboxes[LANE_ORDERED].consumed + connection->ctp.queued[LANE_ORDERED];
}

static void adopt(struct peer *peer, struct exchange *exchange)
{
	peer->references++;
	exchange->peer = peer;
	list_append(&peer->exchanges, &exchange->with_peer);
}

/* The newest that is open, and not a spare one if there is a choice. NULL if there is none. */
static struct connection *best_of(const struct peer *peer)
{
	struct connection *best = NULL;

	LIST_FOR_EACH (node, &peer->exchanges) {
		struct connection *connection = peer_connection_at(node);

		if (connection->phase == CONNECTION_OPEN && !awaits_identity(connection) &&
		    connection_takes_work(connection) && connection->doom == CCI_SUCCESS &&
		    (!best || exchange_of(best)->is_spare || !exchange_of(connection)->is_spare))
			best = connection;
	}
	return best;
}

/* Whether connections that were given up may still be open at the endpoint that the entry means. */
static bool has_predecessor(const struct peer *entry)
{
	LIST_FOR_EACH (node, &entry->site->peers) {
		const struct peer *other = CONTAINER_OF(node, struct peer, at_site);

		if (other->is_removed && (source_admits(&entry->source, other->source.id) ||
					  source_admits(&other->source, entry->source.id)))
			return true;
	}
	return false;
}

APART cci_status_t peer_connect(struct office *office, struct peer *entry)
{
	cci_address_t address = (cci_address_t)entry->by_address.key;
	const struct peer *peer = peer_behind(entry);

	entry->sender = peer ? best_of(peer) : NULL;
	if (entry->sender)
		return CCI_SUCCESS;

	cci_status_t status = call_start(office, addresses_name(&office->addresses, address),
					 has_predecessor(entry) ? CALL_SUPERSEDES : 0,
					 &(struct sighting){.reference = address}, &entry->sender);

	if (status != CCI_SUCCESS)
		return status;
	adopt(entry, exchange_of(entry->sender));
	exchange_of(entry->sender)->called = entry;
	entry->references++;
	return CCI_SUCCESS;
}

/* One that gets no exchange is refused. */
bool peer_claim(struct connection *connection, const struct cci_ctp_request *request)
{
	struct endpoint *endpoint = connection->endpoint;
	struct call call;
	struct name name;

	if (!is_library_call(request))
		return true;
	connection->is_managed = true;
	if (!endpoint->has_addresses || request->attribute != CCI_CONN_ATTR_RO ||
	    !call_read(endpoint, request, &call, &name) ||
	    (call.wanted && call.wanted != endpoint->identity))
		return true;

	struct exchange *exchange = exchange_get(connection);
	struct office *office = office_of(endpoint);

	if (!exchange)
		return false;

	struct siphash_key secret = identity_secret(&office->keys, name.bytes);
	union cci_ctp_address claimed = name_address(name.bytes);

	exchange->call = call;
	exchange->callers_port = address_port(&claimed);
	exchange->proof = identity_proof(&secret, &call.secret);
	exchange->own_source.is_held = true;
	if (connection->is_inquiry)
		return true;

	struct peer *peer = peer_named(office, name.bytes,
				       identity_of_peer(&office->keys, call.identity,
							identity_proof(&call.secret, &secret)));

	if (!peer)
		return false;
	adopt(peer, exchange);
	exchange->source = &peer->source;
	return true;
}

void peer_ping(const struct peer *peer)
{
	LIST_FOR_EACH (node, &peer->exchanges)
		if (peer_connection_at(node)->phase == CONNECTION_OPEN)
			connection_notify(peer_connection_at(node), CCI_CTP_WORK_PING);
}

void peer_displace(struct office *office, struct peer *peer)
{
	struct peer *entries[PEER_MAX_ENTRIES];
	uint32_t count = peer_entries(office, peer, entries);

	for (uint32_t i = 1; i < count; i++) {
		struct connection *sender = entries[i]->sender;

		if (sender && exchange_of(sender)->peer == peer && !exchange_has_work(sender))
			entries[i]->sender = NULL;
	}
	peer_ping(peer);
}

/* The caller drops what comes on its earlier connections. False if it has to wait. */
static bool supersede(struct office *office, struct connection *connection)
{
	struct peer *peer = exchange_of(connection)->peer;
	struct peer *entries[PEER_MAX_ENTRIES];
	uint32_t count = peer_entries(office, peer, entries);

	/* What goes on the new one must not pass what is on the old. */
	LIST_FOR_EACH (node, &peer->exchanges)
		if (peer_connection_at(node)->phase == CONNECTION_OPEN &&
		    exchange_has_work(peer_connection_at(node)) &&
		    !awaits_identity(peer_connection_at(node)))
			return false;
	LIST_FOR_EACH (node, &peer->exchanges)
		exchange_of(peer_connection_at(node))->is_spare =
			peer_connection_at(node) != connection;
	for (uint32_t i = 0; i < count; i++) {
		struct connection *sender = entries[i]->sender;

		if (sender ? sender->phase == CONNECTION_OPEN && !awaits_identity(sender) &&
				     exchange_of(sender)->peer == peer
			   : entries[i]->by_address.key && peer_behind(entries[i]) == peer)
			entries[i]->sender = connection;
	}
	return true;
}

enum admission peer_admit(struct connection *connection)
{
	struct exchange *exchange = exchange_of(connection);
	struct office *office = office_of(connection->endpoint);

	if (!exchange || connection->is_unwanted)
		return ADMIT_NEVER;
	if (connection->is_inquiry) {
		exchange->proof = proof_for_inquiry(office, exchange);
		return ADMIT_NOW;
	}
	if (exchange->call.flags & CALL_SUPERSEDES && !supersede(office, connection))
		return ADMIT_LATER;
	/* It may be calling because it has lost them. */
	peer_ping(exchange->peer);
	proof_note_call(exchange->peer, connection, exchange->call.sighting.reference);
	proof_seek(office, exchange->peer);
	return ADMIT_NOW;
}

/* The entry's call has sent nothing, so all of its work is still in lists. The other has none. */
static void hand_over(struct peer *entry, struct connection *to)
{
	struct connection *from = entry->sender;

	entry->sender = to;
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
	to->is_awaited |= from->is_awaited;
	liveness_note_progress(to);
	liveness_schedule(to);
	from->is_unwanted = true;
	connection_condemn(from, CCI_ERR_DISCONNECTED);
}

/*
 * A call has been accepted, and this side may have one of its own. One of them is given up, so
 * that acks can ride on replies. Returns whether it is the caller's.
 */
static bool settle_crossing(struct office *office, struct connection *connection)
{
	struct exchange *exchange = exchange_of(connection);
	struct peer *peer = exchange->peer;
	struct peer *entries[PEER_MAX_ENTRIES];
	uint32_t count = peer_entries(office, peer, entries);
	bool keeps_own = false;

	for (uint32_t i = 0; i < count; i++) {
		struct connection *own = entries[i]->sender;

		if (!own || !exchange_of(own)->called)
			continue;
		if (!awaits_identity(own)) {
			keeps_own |= exchange_of(own)->peer == peer;
		} else if (own->phase == CONNECTION_CONNECTING && !exchange_has_work(connection) &&
			   source_names(&entries[i]->source, &peer->source)) {
			/* It may never be answered, and the caller cannot have done the same. */
			hand_over(entries[i], connection);
		} else {
			keeps_own |= office->endpoint->identity > peer->source.id.identity;
			exchange->is_tentative = true;
		}
	}
	exchange->bytes_at_open = ordered_bytes(connection);
	peer->was_reached |= !exchange->is_tentative;
	exchange->is_spare = keeps_own && !exchange_has_work(connection);
	return exchange->is_spare;
}

static void send_identity(struct connection *connection, bool is_spare)
{
	uint8_t *header = reply_append(connection, IDENTITY_HEADER_BYTES, NULL, 0, NULL);
	struct writer writer = writer_of(header, IDENTITY_HEADER_BYTES);

	if (!header)
		return;
	frame_write_prefix(&writer, FRAME_IDENTITY, 0);
	write_u64(&writer, connection->endpoint->identity);
	write_u64(&writer, exchange_of(connection)->proof);
	write_u8(&writer, is_spare);
}

static void start_work(struct connection *connection)
{
	struct peer *peer = exchange_of(connection)->peer;

	if (peer && peer_is_awaited(office_of(connection->endpoint), peer))
		(void)liveness_await_peer(connection);
	transfers_issue(connection);
	operations_complete(connection);
}

void peer_opened(struct connection *connection)
{
	bool is_callee = !awaits_identity(connection);

	if (is_callee) {
		send_identity(connection,
			      !connection->is_inquiry &&
				      settle_crossing(office_of(connection->endpoint), connection));
		start_work(connection);
	}
	if (connection->is_unwanted || (connection->is_inquiry && is_callee)) {
		connection_set_phase(connection, CONNECTION_DRAINING);
		liveness_review_soon(connection);
	}
}

/* The call passes from its entry to the endpoint that has answered, or gives way to its call. */
static void join_callee(struct office *office, struct connection *connection, struct peer_id id,
			bool is_spare)
{
	struct exchange *exchange = exchange_of(connection);
	struct peer *entry = exchange->called;
	cci_address_t address = (cci_address_t)entry->by_address.key;
	struct peer *peer =
		entry->source.id.fingerprint
			? entry
			: peer_named(office, addresses_name(&office->addresses, address), id);

	if (!peer) {
		connection_condemn(connection, CCI_ENOMEM);
		return;
	}

	struct connection *other = is_spare && entry->sender == connection ? best_of(peer) : NULL;

	peer->was_reached = true;
	if (other && !exchange_has_work(other)) {
		hand_over(entry, other);
		connection = other;
	} else {
		list_remove(&exchange->with_peer);
		adopt(peer, exchange);
		peer_release(office, entry);
		exchange->source = &peer->source;
		protocol_state_of(connection)->awaits_identity = false;
	}
	proof_grant(office, peer);
	start_work(connection);
}

enum frame_verdict peer_identity_begin(struct connection *connection, enum lane lane,
				       struct reader *fields, uint32_t length)
{
	struct exchange *exchange = exchange_of(connection);
	struct office *office = office_of(connection->endpoint);
	uint64_t identity = read_u64(fields);
	uint64_t proof = read_u64(fields);
	bool is_spare = read_u8(fields);

	(void)lane;
	if (length || !identity || !awaits_identity(connection))
		return FRAME_INVALID;

	struct peer_id id = identity_of_peer(&office->keys, identity, proof);

	if (exchange->claimant) {
		proof_take_answer(office, exchange, id);
	} else if (!exchange->called || !source_admits(&exchange->called->source, id)) {
		connection_condemn(connection, CCI_ERR_DISCONNECTED);
	} else if (connection->is_unwanted) {
		protocol_state_of(connection)->awaits_identity = false;
		start_work(connection);
	} else {
		join_callee(office, connection, id, is_spare);
	}
	return FRAME_BEGUN;
}

bool peer_await(struct peer *entry)
{
	const struct peer *peer = peer_behind(entry);
	bool moved = false;

	if (!peer)
		return false;
	LIST_FOR_EACH (node, &peer->exchanges)
		moved |= liveness_await_peer(peer_connection_at(node));
	return moved;
}

bool peer_is_awaited(const struct office *office, struct peer *peer)
{
	struct peer *entries[PEER_MAX_ENTRIES];
	uint32_t count = peer_entries(office, peer, entries);

	for (uint32_t i = 0; i < count; i++)
		if (!list_is_empty(&entries[i]->source.receives) &&
		    source_names(&entries[i]->source, &peer->source))
			return true;
	return false;
}

void peer_note_unflushed(const struct exchange *exchange, cci_status_t status)
{
	struct peer *entries[PEER_MAX_ENTRIES];
	uint32_t count =
		peer_entries(office_of(exchange->connection->endpoint), exchange->peer, entries);

	for (uint32_t i = 0; i < count; i++)
		if (source_names(&entries[i]->source, &exchange->peer->source))
			entries[i]->unflushed = status;
}

cci_status_t *peer_unflushed(struct connection *connection, cci_address_t address)
{
	struct peer *entry = peer_find_at(office_of(connection->endpoint), address);

	return &(entry ? entry : exchange_of(connection)->peer)->unflushed;
}

static bool is_connected(const struct peer *peer)
{
	return peer && !list_is_empty(&peer->exchanges);
}

bool peer_lose(struct exchange *exchange, cci_status_t status)
{
	struct connection *connection = exchange->connection;
	struct office *office = office_of(connection->endpoint);
	struct peer *peer = exchange->peer;
	struct peer *entries[PEER_MAX_ENTRIES];
	uint32_t count = peer_entries(office, peer, entries);

	list_remove(&exchange->with_peer);
	for (uint32_t i = 0; i < count; i++)
		if (entries[i]->sender == connection)
			entries[i]->sender = NULL;
	peer->was_reached |=
		exchange->is_tentative && ordered_bytes(connection) != exchange->bytes_at_open;
	if (is_connected(peer) || !peer->was_reached)
		return false;
	peer->was_reached = false;
	for (uint32_t i = 0; i < count; i++)
		if (source_names(&entries[i]->source, &peer->source) &&
		    !is_connected(peer_behind(entries[i])))
			receives_fail(office, &entries[i]->source, status);

	/* The event would give an address that is its successor's by now. */
	bool is_replaced =
		peer->address != peer->by_address.key && is_connected(peer->site->holder);

	return !connection->is_unwanted && !is_replaced;
}
