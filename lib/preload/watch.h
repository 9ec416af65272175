/* One epoll set over all that can change a managed socket. Guard held. */
#ifndef PRELOAD_WATCH_H
#define PRELOAD_WATCH_H

#include "preload/socket.h"

bool watch_open(void);
void watch_close(void);
/* Readable when there is news, or -1. */
int watch_fd(void);

bool watch_socket(struct socket *socket);
/* Its meeting's. */
bool watch_channel(struct socket *socket);
bool watch_handle(int fd);
/* Before the descriptor is closed, since another may keep the file open. */
void watch_forget(int fd);

/* Acts on the news, and polls the carriers. */
void watch_look(void);

#endif
