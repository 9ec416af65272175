/* Writes the handshake's datagrams. */
#ifndef SOCK_DRAFT_H
#define SOCK_DRAFT_H

#include "sock/secure.h"

/* A datagram that is being written into the batch. If the socket is full it is written nowhere. */
struct draft {
	uint8_t *datagram;
	struct writer writer;
};

static inline struct draft draft_begin(struct sock *sock, enum wire_kind kind, uint8_t detail,
				       uint64_t id)
{
	struct wire_header header = {.kind = (uint8_t)kind, .detail = detail, .id = id};
	struct draft draft = {.datagram = batch_reserve(&sock->batch, WIRE_SMALLEST_DATAGRAM)};

	if (draft.datagram)
		draft.writer = wire_begin(draft.datagram,
					  (size_t)WIRE_SMALLEST_DATAGRAM -
						  (kind == WIRE_FLIGHT ? 0 : sock->seal_bytes),
					  header);
	return draft;
}

static inline void draft_send(struct sock *sock, const struct path *path, const struct draft *draft)
{
	if (draft->datagram)
		batch_commit(&sock->batch, path, wire_seal(draft->datagram, &draft->writer));
}

static inline void draft_send_bare(struct sock *sock, const struct path *path, enum wire_kind kind,
				   uint8_t detail, uint64_t id)
{
	struct draft draft = draft_begin(sock, kind, detail, id);

	draft_send(sock, path, &draft);
}

/* Sealed, if there is a key. */
static inline void draft_send_to(struct peer *peer, const struct draft *draft)
{
	if (!peer->sock->seal_bytes)
		draft_send(peer->sock, &peer->path, draft);
	else if (draft->datagram)
		batch_commit(&peer->sock->batch, &peer->path,
			     secure_seal(peer, draft->datagram, &draft->writer));
}

#endif
