/*
 * The pollers' interests in sockets. While a socket is managed, the shim holds them in the kernel's
 * place. Guard held.
 */
#ifndef PRELOAD_INTEREST_H
#define PRELOAD_INTEREST_H

#include "preload/poller.h"
#include "preload/socket.h"

enum {
	ANY_DESCRIPTOR = -1
};

/* These pin its sockets, the first its later ones too, and drop the guard. */
void poller_expose(struct poller *poller);
void poller_claim(struct poller *poller);

/* epoll_ctl for a socket. Gives 0 or a negative errno, and may drop the guard. */
int poller_control(int epoll_fd, int operation, int fd, struct epoll_event *event);
/* The events of the held interests. */
int poller_collect(struct poller *poller, struct epoll_event *events, int capacity);
void poller_drop_interests(struct poller *poller);
/* In a forked child. */
void poller_disown_interests(struct poller *poller);

void interests_hold(struct socket *socket);
void interests_hand_back(struct socket *socket);
/* Takes them out of the kernel's sets, as the last close of the socket would. */
void interests_withdraw(struct socket *socket);
void interests_stir(struct socket *socket, uint32_t events);
/* Forgets those that were made through the descriptor. */
void interests_drop(struct socket *socket, int fd);
bool interests_name(const struct socket *socket, int fd);
uint32_t interests_one_shot(const struct socket *socket);

#endif
