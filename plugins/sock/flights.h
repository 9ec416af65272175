/* The handshake of keys, between a client's cookie and its request. */
#ifndef SOCK_FLIGHTS_H
#define SOCK_FLIGHTS_H

#include "sock/handshake.h"

/* A client starts afresh with each cookie. */
enum fate flights_start(struct peer *peer, struct wire_cookie cookie);
/* Sends this end's last flight. A server does so only in answer. */
void flights_transmit(struct peer *peer);
enum fate flights_receive(struct sock *sock, const struct path *path,
			  const struct wire_header *header, struct reader *body);

#endif
