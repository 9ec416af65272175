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
	FATE_NO_ROOM,
	FATE_FORGED,
	FATE_REPLAYED
};

cci_status_t handshake_start(struct sock *sock, struct cci_ctp_connection *connection,
			     const union cci_ctp_address *address, const void *data,
			     uint16_t data_len);
void handshake_reply(struct peer *peer, bool accept);

/* Takes any kind of datagram but PACKET and GROUP, of any version. */
enum fate handshake_receive(struct sock *sock, const struct path *path,
			    const struct wire_header *header, struct reader *body);

/* Takes any kind but PACKET that the peer has sealed. */
enum fate handshake_receive_sealed(struct peer *peer, const struct wire_header *header,
				   struct reader *body);

/* Sends what the peer's state calls for, and sets the timer for the next try. */
void handshake_transmit(struct peer *peer);
void handshake_on_timer(struct peer *peer);

/* It names the cookie that it replaces, so that a late one starts nothing again. */
void handshake_send_cookie(struct sock *sock, const struct path *path, uint64_t client_id,
			   uint64_t replaced_tag);
/* Answers a datagram whose cookie is not fresh, and gives its fate; otherwise FATE_USED. */
enum fate handshake_check_cookie(struct sock *sock, const struct path *path, uint64_t client_id,
				 struct wire_cookie cookie);
/* A server's peer with room for that much connect data, or NULL. */
struct peer *handshake_start_gathering(struct sock *sock, const struct path *path,
				       uint64_t client_id, uint16_t data_len);

/* Says that the connection which this end knew by the id does not exist. */
void handshake_reset(struct sock *sock, const struct path *path, uint64_t id);
/* The same for a peer that is about to be freed, with the token that it has given out. */
void handshake_reset_own(const struct peer *peer);

#endif
