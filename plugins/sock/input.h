/* Takes what the socket has, and hands each datagram to its connection. */
#ifndef SOCK_INPUT_H
#define SOCK_INPUT_H

#include "sock/peer.h"

/* Receives a bounded batch. Returns whether anything arrived. */
bool input_receive(struct sock *sock);

#endif
