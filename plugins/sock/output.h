/* Builds an open connection's packets. */
#ifndef SOCK_OUTPUT_H
#define SOCK_OUTPUT_H

#include "sock/peer.h"

/* Serves the ready peers in turn, up to a bound, and transmits. */
void output_flush(struct sock *sock, bool idle);

/* Adds a packet with an ack and no data to the batch. */
void output_control(struct peer *peer, uint8_t flags);

void output_on_timer(struct peer *peer);

#endif
