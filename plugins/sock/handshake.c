#include "sock/handshake.h"

#include "common/binding.h"
#include "sock/draft.h"
#include "sock/flights.h"
#include "sock/secure.h"

#define FIRST_RETRY_NS (4 * MILLISECOND)
#define LONGEST_RETRY_NS (256 * MILLISECOND)
#define GATHERING_NS (2 * SECOND)
/*
 * A handshake of keys that is dropped costs both ends its work again. If being slow were enough for
 * that, hosts that are overloaded with handshakes would stay so for ever.
 */
#define KEYED_GATHERING_NS (30 * SECOND)

enum {
	MAX_GATHERING = 1024,
	MAX_BACKOFF = 6
};

_Static_assert(FIRST_RETRY_NS << MAX_BACKOFF == LONGEST_RETRY_NS, "the backoff ends at the limit");

void handshake_reset(struct sock *sock, const struct path *path, uint64_t id)
{
	struct draft draft = draft_begin(sock, WIRE_RESET, 0, id);

	if (sock->seal_bytes)
		wire_write_cookie(&draft.writer, secure_token(sock, path, id));
	draft_send(sock, path, &draft);
}

void handshake_reset_own(const struct peer *peer)
{
	struct draft draft = draft_begin(peer->sock, WIRE_RESET, 0, peer->by_local_id.key);

	if (peer->tokens)
		wire_write_cookie(&draft.writer, peer->tokens->ours);
	draft_send(peer->sock, &peer->path, &draft);
}

void handshake_send_cookie(struct sock *sock, const struct path *path, uint64_t client_id,
			   uint64_t replaced_tag)
{
	const struct ticket ticket = tickets_issue(&sock->tickets);
	const struct wire_grant grant = {
		cookie_make(&sock->tickets, ticket.serial, &path->remote, client_id), replaced_tag,
		ticket};
	struct draft draft = draft_begin(sock, WIRE_COOKIE, 0, client_id);

	wire_write_grant(&draft.writer, &grant);
	draft_send(sock, path, &draft);
}

static struct wire_limits own_limits(const struct peer *peer)
{
	return (struct wire_limits){peer->connection->max_message, peer_max_datagram(peer)};
}

static void send_request(struct peer *peer)
{
	struct greeting *greeting = peer->greeting;
	uint32_t data_len = greeting->request.data_len;

	greeting->request.limits = own_limits(peer);
	/* The flight has the cookie. */
	if (peer->session) {
		flights_transmit(peer);
		greeting->request.cookie = peer->tokens->ours;
	}
	for (uint32_t piece = 0; piece < wire_request_pieces(data_len); piece++) {
		struct draft draft = draft_begin(peer->sock, WIRE_REQUEST, (uint8_t)piece,
						 peer->by_local_id.key);

		if (!draft.datagram)
			return;
		wire_write_request(&draft.writer, &greeting->request);
		write_bytes(&draft.writer,
			    greeting->data + (size_t)piece * WIRE_REQUEST_PIECE_BYTES,
			    wire_piece_bytes(data_len, piece));
		draft_send_to(peer, &draft);
	}
}

static void send_accept(struct peer *peer)
{
	struct draft draft = draft_begin(peer->sock, WIRE_ACCEPT, 0, peer->remote_id);

	write_u64(&draft.writer, peer->by_local_id.key);
	wire_write_limits(&draft.writer, own_limits(peer));
	if (peer->session)
		wire_write_cookie(&draft.writer, peer->tokens->ours);
	draft_send_to(peer, &draft);
}

void handshake_transmit(struct peer *peer)
{
	switch (peer->state) {
	case PEER_GREETING:
		draft_send_bare(peer->sock, &peer->path, WIRE_HELLO, peer->sock->seal_bytes != 0,
				peer->by_local_id.key);
		break;
	case PEER_SECURING:
		flights_transmit(peer);
		break;
	case PEER_REQUESTING:
		send_request(peer);
		break;
	case PEER_ACCEPTING:
		send_accept(peer);
		break;
	case PEER_JOINING:
		peer_establish(peer);
		return;
	default:
		return;
	}
	peer_wake_at(peer, peer->sock->now_ns + (FIRST_RETRY_NS << peer->tries));
	if (peer->tries < MAX_BACKOFF)
		peer->tries++;
}

void handshake_on_timer(struct peer *peer)
{
	if (peer->state == PEER_GATHERING)
		peer_free(peer);
	else
		peer_make_ready(peer);
}

static cci_status_t join_failure(int error)
{
	cci_status_t status =
		core->fail_resource(error, error == ENOSPC ? CCI_CTP_WATCHES : CCI_CTP_MEMBERSHIPS,
				    "cannot join the multicast group");

	if (error == ENODEV || error == EADDRNOTAVAIL)
		return CCI_EADDRNOTAVAIL;
	return error == EADDRINUSE ? CCI_EBUSY : status;
}

static cci_status_t join_group(struct peer *peer)
{
	int error = peer->connection->attribute == CCI_CONN_ATTR_UU_MC_RX
			    ? udp_join(peer->sock->udp, &peer->path.remote, peer, &peer->group)
			    : 0;

	if (error)
		return join_failure(error);
	peer->state = PEER_JOINING;
	peer_agree(peer, own_limits(peer));
	return CCI_SUCCESS;
}

cci_status_t handshake_start(struct sock *sock, struct cci_ctp_connection *connection,
			     const union cci_ctp_address *address, const void *data,
			     uint16_t data_len)
{
	bool multicast = connection->attribute > CCI_CONN_ATTR_UU;
	cci_status_t status = binding_check_peer(core, multicast, address);

	if (status != CCI_SUCCESS)
		return status;

	struct peer *peer =
		peer_new(sock, &(struct path){.remote = *address}, PEER_GREETING, data_len);

	if (!peer)
		return core->fail(CCI_ENOMEM, "out of memory for a connection");
	peer->connection = connection;
	peer->greeting->request.attribute = (uint8_t)connection->attribute;
	if (data_len)
		memcpy(peer->greeting->data, data, data_len);
	if (multicast)
		status = join_group(peer);
	if (status != CCI_SUCCESS) {
		peer_free(peer);
		return status;
	}
	connection->state = peer;
	peer_make_ready(peer);
	return CCI_SUCCESS;
}

/* A lost REJECT needs no resend: the client asks again, and its cookie is spent. */
static void refuse(struct peer *peer, enum wire_refusal reason)
{
	draft_send_bare(peer->sock, &peer->path, WIRE_REJECT, (uint8_t)reason, peer->remote_id);
	peer_free(peer);
}

void handshake_reply(struct peer *peer, bool accept)
{
	if (!accept) {
		refuse(peer, WIRE_REFUSED_BY_PROGRAM);
		return;
	}
	peer->state = PEER_ACCEPTING;
	peer_make_ready(peer);
}

static struct wire_cookie cookie_of(const struct greeting *greeting)
{
	return greeting->flight ? greeting->flight->cookie : greeting->request.cookie;
}

static enum fate raise_request(struct peer *peer)
{
	struct sock *sock = peer->sock;
	const struct wire_request *wire = &peer->greeting->request;
	const uint64_t cookie_serial = cookie_of(peer->greeting).serial;
	struct cci_ctp_request request = {.attribute = (cci_conn_attribute_t)wire->attribute,
					  .data_len = wire->data_len,
					  .data = peer->greeting->data};

	if (!tickets_is_valid(&sock->tickets, wire->ticket)) {
		tickets_spend(&sock->tickets, cookie_serial);
		refuse(peer, WIRE_REFUSED_BY_PROGRAM);
		return FATE_DUPLICATE;
	}

	cci_status_t status = core->requested(sock->endpoint, &request, &peer->connection);

	if (status == CCI_SUCCESS || status == CCI_ENOBUFS) {
		tickets_spend(&sock->tickets, wire->ticket.serial);
		tickets_spend(&sock->tickets, cookie_serial);
	}
	if (status != CCI_SUCCESS) {
		if (status == CCI_ENOBUFS)
			refuse(peer, WIRE_REFUSED_AT_LIMIT);
		else
			peer_free(peer);
		return FATE_NO_ROOM;
	}
	sock->gathering--;
	list_remove(&peer->lagging);
	peer->state = PEER_DECIDING;
	peer->connection->state = peer;
	peer_wake_at(peer, NEVER);
	peer_agree(peer, wire->limits);
	return FATE_USED;
}

/* The oldest is the least likely to be completed, but with a key it needs a round trip first. */
static bool make_room_to_gather(struct sock *sock)
{
	if (sock->gathering < MAX_GATHERING)
		return true;

	struct peer *oldest = CONTAINER_OF(sock->gatherers.next, struct peer, lagging);

	if (sock->seal_bytes &&
	    oldest->timer.deadline_ns + GATHERING_NS > sock->now_ns + KEYED_GATHERING_NS)
		return false;
	peer_free(oldest);
	return true;
}

struct peer *handshake_start_gathering(struct sock *sock, const struct path *path,
				       uint64_t client_id, uint16_t data_len)
{
	if (!make_room_to_gather(sock))
		return NULL;

	struct peer *peer = peer_new(sock, path, PEER_GATHERING, data_len);

	if (!peer)
		return NULL;
	list_append(&sock->gatherers, &peer->lagging);
	peer_set_remote_id(peer, client_id);
	peer_wake_at(peer, sock->now_ns + (sock->seal_bytes ? KEYED_GATHERING_NS : GATHERING_NS));
	return peer;
}

enum fate handshake_check_cookie(struct sock *sock, const struct path *path, uint64_t client_id,
				 struct wire_cookie cookie)
{
	switch (cookie_check(&sock->tickets, cookie, &path->remote, client_id)) {
	case COOKIE_INVALID:
		handshake_send_cookie(sock, path, client_id, cookie.tag);
		return FATE_STRAY;
	case COOKIE_SPENT:
		draft_send_bare(sock, path, WIRE_REJECT, WIRE_REFUSED_BY_PROGRAM, client_id);
		return FATE_DUPLICATE;
	default:
		return FATE_USED;
	}
}

static void expect_pieces(struct greeting *greeting, const struct wire_request *request)
{
	greeting->request = *request;
	greeting->missing_pieces = (uint8_t)((1U << wire_request_pieces(request->data_len)) - 1);
}

static enum fate take_piece(struct peer *peer, const struct wire_request *request, uint8_t piece,
			    const struct reader *body)
{
	struct greeting *greeting = peer->greeting;

	if (greeting->request.data_len != request->data_len)
		return FATE_MALFORMED;
	greeting->request.cookie = request->cookie;
	memcpy(greeting->data + (size_t)piece * WIRE_REQUEST_PIECE_BYTES, body->at, body->left);
	greeting->missing_pieces &= (uint8_t) ~(1U << piece);
	return greeting->missing_pieces ? FATE_USED : raise_request(peer);
}

static enum fate on_request(struct sock *sock, const struct path *path,
			    const struct wire_header *header, struct reader *body)
{
	struct peer *peer = peer_find_remote(sock, header->id, &path->remote);
	struct wire_request request;

	if (!wire_read_request(body, header->detail, &request))
		return FATE_MALFORMED;
	if (peer && peer->state != PEER_GATHERING)
		return FATE_DUPLICATE;

	enum fate fate = handshake_check_cookie(sock, path, header->id, request.cookie);

	if (fate != FATE_USED)
		return fate;
	if (!peer) {
		peer = handshake_start_gathering(sock, path, header->id, request.data_len);
		if (!peer)
			return FATE_NO_ROOM;
		expect_pieces(peer->greeting, &request);
	}
	return take_piece(peer, &request, header->detail, body);
}

static enum fate on_sealed_request(struct peer *peer, const struct wire_header *header,
				   struct reader *body)
{
	struct wire_request request;

	if (!wire_read_request(body, header->detail, &request))
		return FATE_MALFORMED;
	if (peer->state != PEER_GATHERING)
		return FATE_DUPLICATE;
	if (!peer->greeting->flight->has_request)
		expect_pieces(peer->greeting, &request);
	peer->greeting->flight->has_request = true;
	peer->tokens->theirs = request.cookie;
	return take_piece(peer, &request, header->detail, body);
}

static enum fate on_cookie(struct peer *peer, const struct path *path, struct reader *body)
{
	struct wire_grant grant;

	if (!wire_read_grant(body, &grant))
		return FATE_MALFORMED;
	if (!peer)
		return FATE_STRAY;
	if (peer->state > PEER_REQUESTING || grant.replaced_tag != cookie_of(peer->greeting).tag)
		return FATE_DUPLICATE;
	if (!core->reached(peer->connection))
		return FATE_USED;
	if (!tickets_hold(&peer->greeting->held, &grant.ticket)) {
		core->log(CCI_CTP_LOG_WARN, TOO_MANY_ISSUERS, MAX_HELD_TICKETS);
		peer_end(peer, CCI_ECONNREFUSED);
		return FATE_USED;
	}
	peer->greeting->request.ticket = grant.ticket;
	/* The answer shows which addresses the two hosts really use. */
	if (peer->state == PEER_GREETING) {
		peer->path = *path;
		peer->tries = 0;
	}
	if (peer->sock->seal_bytes)
		return flights_start(peer, grant.cookie);
	peer->greeting->request.cookie = grant.cookie;
	peer->state = PEER_REQUESTING;
	peer_make_ready(peer);
	return FATE_USED;
}

static enum fate on_accept(struct sock *sock, struct peer *peer, const struct path *path,
			   uint64_t client_id, struct reader *body)
{
	uint64_t server_id = read_u64(body);
	struct wire_limits limits;
	bool has_limits = wire_read_limits(body, &limits);
	struct wire_cookie token =
		sock->seal_bytes ? wire_read_cookie(body) : (struct wire_cookie){0};

	if (!has_limits || body->overrun || body->left)
		return FATE_MALFORMED;
	if (!peer) {
		handshake_reset(sock, path, client_id);
		return FATE_STRAY;
	}
	if (!address_equal(&peer->path.remote, &path->remote))
		return FATE_STRAY;
	if (peer->state != PEER_REQUESTING) {
		peer->owes_keepalive = peer->state == PEER_OPEN;
		if (peer->owes_keepalive)
			peer_make_ready(peer);
		return FATE_DUPLICATE;
	}
	if (peer->tokens)
		peer->tokens->theirs = token;
	peer_set_remote_id(peer, server_id);
	peer_agree(peer, limits);
	peer_establish(peer);
	/* Any packet completes the server's side. This one also gives a first round trip. */
	peer->owes_ping = true;
	peer_make_ready(peer);
	return FATE_USED;
}

static enum fate on_reject(struct peer *peer, const struct wire_header *header)
{
	if (!peer || peer->state > PEER_REQUESTING)
		return FATE_STRAY;
	if (header->detail == WIRE_REFUSED_VERSION)
		core->log(CCI_CTP_LOG_WARN,
			  "a server speaks version %u of sock, and this is version %d",
			  header->version, WIRE_VERSION);
	else if (header->detail == WIRE_REFUSED_AT_LIMIT)
		core->log(CCI_CTP_LOG_CONN, "a server is at its max_pending or max_connections");
	else if (header->detail == WIRE_REFUSED_NO_KEY)
		core->log(CCI_CTP_LOG_WARN, "a peer has a key, and this device has no key_file");
	else if (header->detail == WIRE_REFUSED_A_KEY)
		core->log(CCI_CTP_LOG_WARN, "a peer has no key, and this device has a key_file");
	else if (header->detail == WIRE_REFUSED_OTHER_KEY)
		core->log(CCI_CTP_LOG_WARN, "a peer has another key");
	peer_end(peer, CCI_ECONNREFUSED);
	return FATE_USED;
}

static bool shows_token(const struct peer *peer, struct reader *body)
{
	const struct wire_cookie shown = wire_read_cookie(body);

	return !body->overrun && !((shown.serial ^ peer->tokens->theirs.serial) |
				   (shown.tag ^ peer->tokens->theirs.tag));
}

static enum fate on_reset(struct sock *sock, const struct path *path, uint64_t id,
			  struct reader *body)
{
	struct peer *peer = peer_find_remote(sock, id, &path->remote);

	if (!peer || (sock->seal_bytes && peer->state == PEER_GATHERING))
		return FATE_STRAY;
	if (sock->seal_bytes && !shows_token(peer, body))
		return FATE_FORGED;
	peer_end(peer, CCI_ERR_DISCONNECTED);
	return FATE_USED;
}

static enum fate on_hello(struct sock *sock, const struct path *path,
			  const struct wire_header *header)
{
	const bool has_key = header->detail != 0;

	if (has_key == (sock->seal_bytes != 0)) {
		handshake_send_cookie(sock, path, header->id, 0);
		return FATE_USED;
	}
	core->log(CCI_CTP_LOG_PEER, has_key ? "a peer has a key, and this device has no key_file"
					    : "a peer has no key, and this device has a key_file");
	draft_send_bare(sock, path, WIRE_REJECT, has_key ? WIRE_REFUSED_A_KEY : WIRE_REFUSED_NO_KEY,
			header->id);
	return has_key ? FATE_MALFORMED : FATE_FORGED;
}

enum fate handshake_receive_sealed(struct peer *peer, const struct wire_header *header,
				   struct reader *body)
{
	if (header->kind == WIRE_REQUEST)
		return on_sealed_request(peer, header, body);
	return header->kind == WIRE_ACCEPT
		       ? on_accept(peer->sock, peer, &peer->path, header->id, body)
		       : FATE_MALFORMED;
}

enum fate handshake_receive(struct sock *sock, const struct path *path,
			    const struct wire_header *header, struct reader *body)
{
	/* HELLO and REJECT keep their form in every version, so that a mismatch fails at once. */
	if (header->kind == WIRE_REJECT)
		return on_reject(peer_find(sock, header->id), header);
	if (header->version != WIRE_VERSION) {
		if (header->kind == WIRE_HELLO)
			draft_send_bare(sock, path, WIRE_REJECT, WIRE_REFUSED_VERSION, header->id);
		return FATE_MALFORMED;
	}
	if (sock->seal_bytes && (header->kind == WIRE_REQUEST || header->kind == WIRE_ACCEPT ||
				 header->kind == WIRE_PACKET))
		return FATE_FORGED;
	switch (header->kind) {
	case WIRE_HELLO:
		return on_hello(sock, path, header);
	case WIRE_FLIGHT:
		return sock->seal_bytes ? flights_receive(sock, path, header, body)
					: FATE_MALFORMED;
	case WIRE_COOKIE:
		return on_cookie(peer_find(sock, header->id), path, body);
	case WIRE_REQUEST:
		return on_request(sock, path, header, body);
	case WIRE_ACCEPT:
		return on_accept(sock, peer_find(sock, header->id), path, header->id, body);
	case WIRE_RESET:
		return on_reset(sock, path, header->id, body);
	default:
		return FATE_MALFORMED;
	}
}
