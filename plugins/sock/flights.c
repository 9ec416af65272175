#include "sock/flights.h"

#include "sock/draft.h"

/* A FLIGHT's detail. */
enum turn {
	TURN_CLIENT_HELLO = 1,
	TURN_SERVER,
	TURN_CLIENT_FINISHED
};

static bool begin(struct peer *peer, struct wire_cookie cookie, bool is_client)
{
	const struct cci_ctp_endpoint *endpoint = peer->sock->endpoint;
	struct greeting *greeting = peer->greeting;
	struct cci_ctp_session *session =
		endpoint->crypto->start(endpoint->keyring, is_client, false, peer->sock->now_ns);

	if (session && !greeting->flight)
		greeting->flight = calloc(1, sizeof(*greeting->flight));
	if (session && !peer->tokens)
		peer->tokens = malloc(sizeof(*peer->tokens));
	if (!session || !greeting->flight || !peer->tokens) {
		endpoint->crypto->end(session);
		return false;
	}
	endpoint->crypto->end(peer->session);
	peer->session = session;
	*greeting->flight = (struct flight){.cookie = cookie};
	*peer->tokens = (struct tokens){
		.ours = secure_token(peer->sock, &peer->path, peer->by_local_id.key)};
	return true;
}

static enum cci_ctp_step advance(struct peer *peer, const struct reader *theirs)
{
	struct flight *ours = peer->greeting->flight;
	enum cci_ctp_step step = peer->sock->endpoint->crypto->advance(
		peer->session, theirs->at, theirs->left, ours->bytes, &ours->length);

	ours->is_over = step == CCI_CTP_STEP_DONE;
	return step;
}

enum fate flights_start(struct peer *peer, struct wire_cookie cookie)
{
	if (!begin(peer, cookie, true))
		return FATE_NO_ROOM;
	if (advance(peer, &(struct reader){0}) != CCI_CTP_STEP_GOING) {
		peer_end(peer, CCI_ENOMEM);
		return FATE_NO_ROOM;
	}
	peer->state = PEER_SECURING;
	peer_make_ready(peer);
	return FATE_USED;
}

void flights_transmit(struct peer *peer)
{
	const struct flight *flight = peer->greeting->flight;
	const bool is_server = peer->state == PEER_GATHERING;
	const enum turn clients = flight->is_over ? TURN_CLIENT_FINISHED : TURN_CLIENT_HELLO;
	struct draft draft =
		draft_begin(peer->sock, WIRE_FLIGHT, (uint8_t)(is_server ? TURN_SERVER : clients),
			    is_server ? peer->remote_id : peer->by_local_id.key);

	wire_write_cookie(&draft.writer, flight->cookie);
	write_bytes(&draft.writer, flight->bytes, flight->length);
	draft_send(peer->sock, &peer->path, &draft);
}

static enum fate on_servers(struct peer *peer, const struct path *path, struct wire_cookie cookie,
			    const struct reader *body)
{
	if (!peer || !address_equal(&peer->path.remote, &path->remote))
		return FATE_STRAY;
	if (peer->state != PEER_SECURING || cookie.tag != peer->greeting->flight->cookie.tag)
		return FATE_DUPLICATE;
	if (advance(peer, body) != CCI_CTP_STEP_DONE) {
		core->log(CCI_CTP_LOG_WARN, "a peer has another key");
		peer_end(peer, CCI_ECONNREFUSED);
		return FATE_FORGED;
	}
	peer->state = PEER_REQUESTING;
	peer->tries = 0;
	peer_make_ready(peer);
	return FATE_USED;
}

static enum fate on_first(struct sock *sock, const struct path *path, uint64_t client_id,
			  struct wire_cookie cookie, const struct reader *body)
{
	struct peer *peer = handshake_start_gathering(sock, path, client_id, CCI_CONN_REQ_LEN);

	if (!peer)
		return FATE_NO_ROOM;
	if (!begin(peer, cookie, false)) {
		peer_free(peer);
		return FATE_NO_ROOM;
	}
	if (advance(peer, body) != CCI_CTP_STEP_GOING) {
		core->log(CCI_CTP_LOG_PEER, "a peer has another key");
		draft_send_bare(sock, path, WIRE_REJECT, WIRE_REFUSED_OTHER_KEY, client_id);
		peer_free(peer);
		return FATE_FORGED;
	}
	flights_transmit(peer);
	return FATE_USED;
}

/* If the client's handshake was with a state that has expired, a new cookie makes it start again.
 */
static enum fate on_last(struct sock *sock, struct peer *peer, const struct path *path,
			 uint64_t client_id, struct wire_cookie cookie, const struct reader *body)
{
	if (peer && peer->greeting->flight->is_over)
		return FATE_DUPLICATE;
	if (peer && advance(peer, body) == CCI_CTP_STEP_DONE)
		return FATE_USED;
	if (peer)
		peer_free(peer);
	handshake_send_cookie(sock, path, client_id, cookie.tag);
	return FATE_STRAY;
}

enum fate flights_receive(struct sock *sock, const struct path *path,
			  const struct wire_header *header, struct reader *body)
{
	const struct wire_cookie cookie = wire_read_cookie(body);

	if (body->overrun || !body->left || body->left > CCI_CTP_MAX_FLIGHT || !header->detail ||
	    header->detail > TURN_CLIENT_FINISHED)
		return FATE_MALFORMED;
	if (header->detail == TURN_SERVER)
		return on_servers(peer_find(sock, header->id), path, cookie, body);

	struct peer *peer = peer_find_remote(sock, header->id, &path->remote);

	if (peer && (peer->state != PEER_GATHERING ||
		     cookie.serial < peer->greeting->flight->cookie.serial))
		return FATE_DUPLICATE;

	/* Before any work on keys. */
	enum fate fate = handshake_check_cookie(sock, path, header->id, cookie);

	if (fate != FATE_USED)
		return fate;
	if (peer && cookie.serial > peer->greeting->flight->cookie.serial) {
		peer_free(peer);
		peer = NULL;
	}
	if (header->detail == TURN_CLIENT_FINISHED)
		return on_last(sock, peer, path, header->id, cookie, body);
	if (!peer)
		return on_first(sock, path, header->id, cookie, body);
	if (!peer->greeting->flight->is_over)
		flights_transmit(peer);
	return FATE_DUPLICATE;
}
