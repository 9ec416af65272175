#include "sock/handshake.h"

#define FIRST_RETRY_NS (4 * MILLISECOND)
#define LONGEST_RETRY_NS (256 * MILLISECOND)
#define GATHERING_NS (2 * SECOND)

enum {
	MAX_GATHERING = 1024,
	MAX_BACKOFF = 6
};

_Static_assert(FIRST_RETRY_NS << MAX_BACKOFF == LONGEST_RETRY_NS, "the backoff ends at the limit");

/* A datagram that is being written into the batch. If the socket is full it is written nowhere. */
struct draft {
	uint8_t *datagram;
	struct writer writer;
};

static struct draft draft_begin(struct sock *sock, enum wire_kind kind, uint8_t detail, uint64_t id)
{
	struct wire_header header = {.kind = (uint8_t)kind, .detail = detail, .id = id};
	struct draft draft = {.datagram = batch_reserve(&sock->batch, WIRE_SMALLEST_DATAGRAM)};

	if (draft.datagram)
		draft.writer = wire_begin(draft.datagram, WIRE_SMALLEST_DATAGRAM, header);
	return draft;
}

static void draft_send(struct sock *sock, const struct path *path, const struct draft *draft)
{
	if (draft->datagram)
		batch_commit(&sock->batch, path, wire_seal(draft->datagram, &draft->writer));
}

static void send_bare(struct sock *sock, const struct path *path, enum wire_kind kind,
		      uint8_t detail, uint64_t id)
{
	struct draft draft = draft_begin(sock, kind, detail, id);

	draft_send(sock, path, &draft);
}

void handshake_reset(struct sock *sock, const struct path *path, uint64_t id)
{
	send_bare(sock, path, WIRE_RESET, 0, id);
}

/* It names the cookie that it replaces, so that a late one cannot start a second request. */
static void send_cookie(struct sock *sock, const struct path *path, uint64_t client_id,
			uint64_t replaced_tag)
{
	struct draft draft = draft_begin(sock, WIRE_COOKIE, 0, client_id);

	wire_write_cookie(&draft.writer, cookies_issue(&sock->cookies, &path->remote, client_id));
	write_u64(&draft.writer, replaced_tag);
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
	for (uint32_t piece = 0; piece < wire_request_pieces(data_len); piece++) {
		struct draft draft = draft_begin(peer->sock, WIRE_REQUEST, (uint8_t)piece,
						 peer->by_local_id.key);

		if (!draft.datagram)
			return;
		wire_write_request(&draft.writer, &greeting->request);
		write_bytes(&draft.writer,
			    greeting->data + (size_t)piece * WIRE_REQUEST_PIECE_BYTES,
			    wire_piece_bytes(data_len, piece));
		draft_send(peer->sock, &peer->path, &draft);
	}
}

static void send_accept(struct peer *peer)
{
	struct draft draft = draft_begin(peer->sock, WIRE_ACCEPT, 0, peer->remote_id);

	write_u64(&draft.writer, peer->by_local_id.key);
	wire_write_limits(&draft.writer, own_limits(peer));
	draft_send(peer->sock, &peer->path, &draft);
}

void handshake_transmit(struct peer *peer)
{
	switch (peer->state) {
	case PEER_GREETING:
		send_bare(peer->sock, &peer->path, WIRE_HELLO, 0, peer->by_local_id.key);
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

	if (multicast != address_is_group(address))
		return core->fail(CCI_EINVAL,
				  multicast ? "a multicast connection needs a group's address"
					    : "a group's address needs UU_MC_TX or UU_MC_RX");

	struct peer *peer =
		peer_new(sock, &(struct path){.remote = *address}, PEER_GREETING, data_len);

	if (!peer)
		return core->fail(CCI_ENOMEM, "out of memory for a connection");
	peer->connection = connection;
	peer->greeting->request.attribute = (uint8_t)connection->attribute;
	if (data_len)
		memcpy(peer->greeting->data, data, data_len);

	cci_status_t status = multicast ? join_group(peer) : CCI_SUCCESS;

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
	send_bare(peer->sock, &peer->path, WIRE_REJECT, (uint8_t)reason, peer->remote_id);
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

static enum fate raise_request(struct peer *peer)
{
	struct sock *sock = peer->sock;
	const struct wire_request *wire = &peer->greeting->request;
	struct cci_ctp_request request = {.attribute = (cci_conn_attribute_t)wire->attribute,
					  .data_len = wire->data_len,
					  .data = peer->greeting->data};
	cci_status_t status = core->requested(sock->endpoint, &request, &peer->connection);

	if (status == CCI_SUCCESS || status == CCI_ENOBUFS)
		cookies_spend(&sock->cookies, wire->cookie);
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

static struct peer *start_gathering(struct sock *sock, const struct path *path, uint64_t client_id,
				    const struct wire_request *request)
{
	uint32_t pieces = wire_request_pieces(request->data_len);
	/* Pieces are sent together, so the oldest is the least likely to be completed. */
	if (sock->gathering == MAX_GATHERING)
		peer_free(CONTAINER_OF(sock->gatherers.next, struct peer, lagging));

	struct peer *peer = peer_new(sock, path, PEER_GATHERING, request->data_len);

	if (!peer)
		return NULL;
	list_append(&sock->gatherers, &peer->lagging);
	peer->greeting->request = *request;
	peer->greeting->missing_pieces = (uint8_t)((1U << pieces) - 1);
	peer_set_remote_id(peer, client_id);
	peer_wake_at(peer, sock->now_ns + GATHERING_NS);
	return peer;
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

	enum cookie_state cookie =
		cookies_check(&sock->cookies, request.cookie, &path->remote, header->id);

	if (cookie == COOKIE_INVALID) {
		send_cookie(sock, path, header->id, request.cookie.tag);
		return FATE_STRAY;
	}
	if (cookie == COOKIE_SPENT) {
		send_bare(sock, path, WIRE_REJECT, WIRE_REFUSED_BY_PROGRAM, header->id);
		return FATE_DUPLICATE;
	}
	if (!peer)
		peer = start_gathering(sock, path, header->id, &request);
	if (!peer)
		return FATE_NO_ROOM;

	struct greeting *greeting = peer->greeting;

	if (greeting->request.data_len != request.data_len)
		return FATE_MALFORMED;
	greeting->request.cookie = request.cookie;
	memcpy(greeting->data + (size_t)header->detail * WIRE_REQUEST_PIECE_BYTES, body->at,
	       body->left);
	greeting->missing_pieces &= (uint8_t) ~(1U << header->detail);
	return greeting->missing_pieces ? FATE_USED : raise_request(peer);
}

static enum fate on_cookie(struct peer *peer, const struct path *path, struct reader *body)
{
	struct wire_cookie cookie = wire_read_cookie(body);
	uint64_t replaced_tag = read_u64(body);

	if (body->overrun || body->left)
		return FATE_MALFORMED;
	if (!peer)
		return FATE_STRAY;
	if (peer->state > PEER_REQUESTING || replaced_tag != peer->greeting->request.cookie.tag)
		return FATE_DUPLICATE;
	if (!core->reached(peer->connection))
		return FATE_USED;
	/* The answer shows which addresses the two hosts really use. */
	if (peer->state == PEER_GREETING) {
		peer->path = *path;
		peer->tries = 0;
	}
	peer->greeting->request.cookie = cookie;
	peer->state = PEER_REQUESTING;
	peer_make_ready(peer);
	return FATE_USED;
}

static enum fate on_accept(struct sock *sock, struct peer *peer, const struct path *path,
			   uint64_t client_id, struct reader *body)
{
	uint64_t server_id = read_u64(body);
	struct wire_limits limits;

	if (!wire_read_limits(body, &limits) || body->left)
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
	peer_end(peer, CCI_ECONNREFUSED);
	return FATE_USED;
}

static enum fate on_reset(struct sock *sock, const struct path *path, uint64_t id)
{
	struct peer *peer = peer_find_remote(sock, id, &path->remote);

	if (!peer)
		return FATE_STRAY;
	peer_end(peer, CCI_ERR_DISCONNECTED);
	return FATE_USED;
}

enum fate handshake_receive(struct sock *sock, const struct path *path,
			    const struct wire_header *header, struct reader *body)
{
	/* HELLO and REJECT keep their form in every version, so that a mismatch fails at once. */
	if (header->kind == WIRE_REJECT)
		return on_reject(peer_find(sock, header->id), header);
	if (header->version != WIRE_VERSION) {
		if (header->kind == WIRE_HELLO)
			send_bare(sock, path, WIRE_REJECT, WIRE_REFUSED_VERSION, header->id);
		return FATE_MALFORMED;
	}
	switch (header->kind) {
	case WIRE_HELLO:
		send_cookie(sock, path, header->id, 0);
		return FATE_USED;
	case WIRE_COOKIE:
		return on_cookie(peer_find(sock, header->id), path, body);
	case WIRE_REQUEST:
		return on_request(sock, path, header, body);
	case WIRE_ACCEPT:
		return on_accept(sock, peer_find(sock, header->id), path, header->id, body);
	case WIRE_RESET:
		return on_reset(sock, path, header->id);
	default:
		return FATE_MALFORMED;
	}
}
