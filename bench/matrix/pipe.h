/* A connected TCP socket, bare or under TLS. */
#ifndef MATRIX_PIPE_H
#define MATRIX_PIPE_H

#include <stdbool.h>
#include <stddef.h>

struct pipe {
	int fd;
	void *session;
};

/* The socket must still block. */
struct pipe pipe_open(int fd, bool serves);

/* These give the bytes that one call moved, which are none if the socket was not ready. */
size_t pipe_write(struct pipe pipe, const void *bytes, size_t length);
size_t pipe_read(struct pipe pipe, void *bytes, size_t room);

#endif
