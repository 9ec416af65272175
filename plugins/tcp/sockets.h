/* Making sockets, and asking the kernel about them. */
#ifndef TCP_SOCKETS_H
#define TCP_SOCKETS_H

#include "tcp/state.h"

static inline void socket_set(int fd, int level, int option, int value)
{
	(void)setsockopt(fd, level, option, &value, sizeof(value));
}

/* One with the endpoint's options, which a listener hands down; or -1, with errno. */
int socket_new(const struct tcp *tcp);
/* How much of that size the host gives to SO_SNDBUF or SO_RCVBUF; 0 if it does not say. */
int socket_buffer_granted(sa_family_t family, int option, int wanted);
/* Whether the peer's host has yet to acknowledge something. */
bool socket_has_output(int fd);
/* Drops a bounded amount of input. Returns whether more may come. */
bool socket_discard_input(const struct tcp *tcp, int fd);
void socket_measure(int fd, cci_stats_t *stats);

#endif
