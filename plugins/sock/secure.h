/* With a key: sealing datagrams, and the tokens that make a RESET genuine. */
#ifndef SOCK_SECURE_H
#define SOCK_SECURE_H

#include "sock/handshake.h"

/* In place of wire_seal. The writer began with seal_bytes less room than there is. */
size_t secure_seal(struct peer *peer, uint8_t *datagram, const struct writer *writer);

static inline bool secure_is_sealed(const uint8_t *datagram, size_t length)
{
	return length > 1 && datagram[0] == WIRE_VERSION && datagram[1] == WIRE_SEALED;
}

/* FATE_USED gives what it holds, which lasts until the next, and the peer that has sealed it. */
enum fate secure_open(struct sock *sock, const struct path *path, const uint8_t *datagram,
		      size_t length, struct wire_header *header, struct reader *body,
		      struct peer **sender);

/* For this end's id. The peer gets it sealed, and nobody sees it until the id is dead. */
struct wire_cookie secure_token(const struct sock *sock, const struct path *path, uint64_t id);

#endif
