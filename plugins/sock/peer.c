#include "sock/peer.h"

const struct cci_ctp_core *core;

struct peer *peer_new(struct sock *sock, const struct path *path, enum peer_state state,
		      uint16_t data_len)
{
	struct peer *peer = calloc(1, sizeof(*peer));
	struct greeting *greeting = calloc(1, sizeof(*greeting) + data_len);

	if (!peer || !greeting) {
		free(peer);
		free(greeting);
		return NULL;
	}
	peer->sock = sock;
	peer->path = *path;
	peer->state = state;
	peer->greeting = greeting;
	greeting->request.data_len = data_len;
	sock->gathering += state == PEER_GATHERING;
	do
		peer->by_local_id.key = core->random(sock->endpoint);
	while (table_find(&sock->by_local_id, peer->by_local_id.key));
	table_insert(&sock->by_local_id, &peer->by_local_id);
	return peer;
}

static void free_greeting(struct peer *peer)
{
	if (peer->greeting)
		free(peer->greeting->flight);
	free(peer->greeting);
	peer->greeting = NULL;
}

void peer_free(struct peer *peer)
{
	struct sock *sock = peer->sock;

	if (sock->last_peer == peer)
		sock->last_peer = NULL;
	if (sock->postponed_peer == peer)
		sock->postponed_peer = NULL;
	sock->gathering -= peer->state == PEER_GATHERING;
	table_remove(&sock->by_local_id, &peer->by_local_id);
	table_remove(&sock->by_remote_id, &peer->by_remote_id);
	list_remove(&peer->ready);
	list_remove(&peer->lagging);
	peer_wake_at(peer, NEVER);
	sender_destroy(&peer->sender);
	if (peer->group)
		udp_leave(peer->group);
	if (peer->session)
		sock->endpoint->crypto->end(peer->session);
	free_greeting(peer);
	free(peer->tokens);
	free(peer);
}

void peer_end(struct peer *peer, cci_status_t status)
{
	struct cci_ctp_connection *connection = peer->connection;

	peer_free(peer);
	if (connection)
		core->ended(connection, status);
}

/* Peers choose their ids, so the address is mixed in, secretly, to keep the chains short. */
static uint64_t remote_key(const struct sock *sock, uint64_t id,
			   const union cci_ctp_address *address)
{
	uint8_t key[ADDRESS_KEY_BYTES];

	address_key(address, key);
	return id ^ siphash(&sock->tickets.key, key, sizeof(key));
}

void peer_set_remote_id(struct peer *peer, uint64_t id)
{
	peer->remote_id = id;
	peer->by_remote_id.key = remote_key(peer->sock, id, &peer->path.remote);
	table_insert(&peer->sock->by_remote_id, &peer->by_remote_id);
}

struct peer *peer_find(struct sock *sock, uint64_t local_id)
{
	if (!sock->last_peer || sock->last_peer->by_local_id.key != local_id) {
		struct table_entry *entry = table_find(&sock->by_local_id, local_id);

		sock->last_peer = entry ? CONTAINER_OF(entry, struct peer, by_local_id) : NULL;
	}
	return sock->last_peer;
}

struct peer *peer_find_remote(const struct sock *sock, uint64_t remote_id,
			      const union cci_ctp_address *address)
{
	struct table_entry *entry =
		table_find(&sock->by_remote_id, remote_key(sock, remote_id, address));

	for (; entry; entry = table_find_next(entry)) {
		struct peer *peer = CONTAINER_OF(entry, struct peer, by_remote_id);

		if (address_equal(&peer->path.remote, address))
			return peer;
	}
	return NULL;
}

uint16_t peer_max_datagram(const struct peer *peer)
{
	return (uint16_t)clamp_u64(peer->sock->mtu - address_overhead(&peer->path.remote),
				   WIRE_SMALLEST_DATAGRAM, WIRE_LARGEST_DATAGRAM);
}

void peer_agree(struct peer *peer, struct wire_limits theirs)
{
	uint32_t max_datagram = min_u32(theirs.max_datagram, peer_max_datagram(peer));

	peer->reliable = peer->greeting->request.attribute <= CCI_CONN_ATTR_RU;
	peer->path.may_fragment = !peer->reliable;
	peer->max_message = theirs.max_message;
	if (!peer->reliable)
		peer->max_message = min_u32(theirs.max_message, max_datagram - WIRE_DATA_OVERHEAD -
									peer->sock->seal_bytes -
									CCI_CTP_MESSAGE_OVERHEAD);
	/* Numbers start just below 2^32, so that code which truncates them fails at once. */
	sender_init(&peer->sender, &peer->sock->pool, (uint16_t)max_datagram,
		    UINT32_MAX - core->random(peer->sock->endpoint) % 4096);
}

void peer_establish(struct peer *peer)
{
	free_greeting(peer);
	peer->state = PEER_OPEN;
	peer->tries = 0;
	peer_wake_at(peer, NEVER);
	core->established(peer->connection, peer->max_message);
}
