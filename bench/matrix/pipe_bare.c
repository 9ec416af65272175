#include <errno.h>
#include <sys/socket.h>

#include "pipe.h"
#include "require.h"

struct pipe pipe_open(int fd, bool serves)
{
	(void)serves;
	return (struct pipe){.fd = fd};
}

static size_t moved(ssize_t result)
{
	if (result == 0)
		errx(EXIT_FAILURE, "the other end has closed");
	return result < 0 && errno == EAGAIN ? 0 : (size_t)peer_require(result, "move data");
}

size_t pipe_write(struct pipe pipe, const void *bytes, size_t length)
{
	return moved(send(pipe.fd, bytes, length, MSG_NOSIGNAL));
}

size_t pipe_read(struct pipe pipe, void *bytes, size_t room)
{
	return moved(recv(pipe.fd, bytes, room, 0));
}
