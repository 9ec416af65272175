/*
 * ICMP's word that a peer's port is closed. It may be stale or forged, so it only starts a
 * challenge: pings with a fresh random number, until the peer is heard or one of them bounces too.
 */
#ifndef SOCK_BOUNCES_H
#define SOCK_BOUNCES_H

#include "sock/peer.h"

/* May end connections. */
void bounces_take(struct sock *sock);
/* Goes ahead of the peer's other datagrams, since its host may answer only one in a second. */
void bounces_send_challenge(struct peer *peer);

#endif
