/*
 * Datagrams for a dead host on the link stay in the send buffer while the kernel asks for its
 * address, and no window limits unreliable data. So such data for peers that have not been heard
 * lately gets only half of the buffer.
 */
#ifndef SOCK_BACKLOG_H
#define SOCK_BACKLOG_H

#include "sock/peer.h"

/* Whether an unreliable datagram of that size may go. If not, the peer is pinged now and then. */
bool backlog_admit(struct peer *peer, uint64_t bytes);

#endif
