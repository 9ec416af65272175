/* Takes what the socket has, and hands each datagram to its connection. */
#ifndef SOCK_INPUT_H
#define SOCK_INPUT_H

#include "sock/peer.h"

/* Receives a bounded batch. Returns whether anything arrived. */
bool input_receive(struct sock *sock, enum cci_ctp_haste haste);

/* Takes the ack that was put off so that the message beside it could go first. */
void input_catch_up(struct sock *sock);

#endif
