/* Decides what each connection sends, and when. */
#ifndef SOCK_OUTPUT_H
#define SOCK_OUTPUT_H

#include "sock/peer.h"

/* Serves the ready peers in turn, up to a bound, and transmits. */
void output_flush(struct sock *sock, bool idle);

void output_on_timer(struct peer *peer);

#endif
