/* Taking sockets back to TCP for good, before the program does what only the kernel can. */
#ifndef PRELOAD_PIN_H
#define PRELOAD_PIN_H

#include "preload/socket.h"

/* They differ if the peer has gone and left bytes unread, which then cannot return to TCP. */
enum pin {
	PIN_KEEP,     /* the program will still read through the shim */
	PIN_HAND_OVER /* it may not, so the kernel must show a reset */
};

/* Guard not held. It does nothing to other descriptors, or inside. */
void pin_descriptor(int fd, enum pin pin);

/* The guard is held for the rest, and they drop it while they wait. */
void pin_socket(struct socket *socket, enum pin pin);
/* Hands over all that the test chooses. */
void pin_sockets(bool (*is_chosen)(const struct socket *socket));
/* Takes all back for now, as far as their peers answer soon. */
void pin_for_fork(void);
/* Waits until nothing that has been written would be lost with this process. */
void pin_flush(void);
/* Waits while the test holds for the socket, or for any if that is NULL. It gives up by a reset. */
void pin_await(struct socket *only, bool (*is_busy)(struct socket *socket));

#endif
