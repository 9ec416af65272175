#include "sock/backlog.h"

/* The kernel takes several seconds to doubt an address that has answered. */
#define LATELY_NS SECOND

enum {
	/* The kernel charges a datagram at most this and twice its bytes. */
	DATAGRAM_CHARGE = 1024
};

bool backlog_admit(struct peer *peer, uint64_t bytes)
{
	struct sock *sock = peer->sock;

	if (sock->now_ns < peer->connection->heard_ns + LATELY_NS || peer_is_multicast(peer))
		return true;
	if (!sock->backlog_room && !sock->batch.blocked) {
		batch_flush(&sock->batch);
		sock->backlog_room = udp_room_below_half(sock->udp);
	}
	if (sock->backlog_room) {
		sock->backlog_room -= min_u64(sock->backlog_room, DATAGRAM_CHARGE + 2 * bytes);
		return true;
	}
	if (sock->now_ns >= peer->backlog_ping_ns) {
		peer->backlog_ping_ns = sock->now_ns + LATELY_NS;
		peer->owes_keepalive = true;
	}
	return false;
}
