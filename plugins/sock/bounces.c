#include "sock/bounces.h"

#include "sock/packet.h"

enum {
	MAX_BOUNCES = 64,
	CHALLENGE_FLAGS = WIRE_ACK_NOW | WIRE_PADDED,
	/* The packet's number, and the challenge as its padding. */
	CHALLENGE_BYTES = WIRE_HEADER_BYTES + 2 * sizeof(uint64_t) + WIRE_TRAILER_BYTES
};

static bool quotes_challenge(const struct peer *peer, const struct wire_header *header,
			     struct reader *quote)
{
	(void)read_u64(quote);
	return header->flags == CHALLENGE_FLAGS && read_u64(quote) == peer->challenge &&
	       !quote->overrun;
}

static void take_bounce(struct sock *sock, const struct train *bounce)
{
	struct reader quote = reader_of(bounce->bytes, bounce->length);
	struct wire_header header;

	/* Anyone on the path can quote a challenge, which a key must withstand. */
	if (sock->seal_bytes || !wire_read_header(&quote, &header) ||
	    (header.kind != WIRE_PACKET && header.kind != WIRE_ACCEPT))
		return;

	struct peer *peer = peer_find_remote(sock, header.id, &bounce->path.remote);

	if (!peer || peer->state < PEER_ACCEPTING)
		return;
	if (!peer->challenge) {
		peer->challenge = core->random(sock->endpoint) | 1;
		peer_make_ready(peer);
	} else if (quotes_challenge(peer, &header, &quote)) {
		peer_end(peer, CCI_ERR_DISCONNECTED);
	}
}

void bounces_take(struct sock *sock)
{
	for (int i = 0; i < MAX_BOUNCES; i++) {
		const struct train *bounce = udp_next_bounce(sock->udp);

		if (!bounce)
			return;
		take_bounce(sock, bounce);
	}
}

void bounces_send_challenge(struct peer *peer)
{
	const struct outline outline = {
		.flags = CHALLENGE_FLAGS, .room = CHALLENGE_BYTES, .padding = peer->challenge};
	struct record record;

	(void)packet_emit(peer, &outline, &record);
}
