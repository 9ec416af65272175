/* Opening a connection: HELLO, COOKIE, REQUEST, then ACCEPT or REJECT. Also RESET. */
#ifndef SOCK_HANDSHAKE_H
#define SOCK_HANDSHAKE_H

#include "sock/peer.h"

/* What became of a datagram. */
enum fate {
	FATE_USED,
	FATE_MALFORMED,
	FATE_STRAY,
	FATE_DUPLICATE,
	FATE_NO_ROOM
};

cci_status_t handshake_start(struct sock *sock, struct cci_ctp_connection *connection,
			     const union cci_ctp_address *address, const void *data,
			     uint16_t data_len);
void handshake_reply(struct peer *peer, bool accept);

/* Takes any kind of datagram but PACKET and GROUP, of any version. */
enum fate handshake_receive(struct sock *sock, const struct path *path,
			    const struct wire_header *header, struct reader *body);

/* Sends what the peer's state calls for, and sets the timer for the next try. */
void handshake_transmit(struct peer *peer);
void handshake_on_timer(struct peer *peer);

/* Says that the connection which this end knew by the id does not exist. */
void handshake_reset(struct sock *sock, const struct path *path, uint64_t id);

#endif
