#include "pipe.h"
#include "tls_session.h"

struct pipe pipe_open(int fd, bool serves)
{
	return (struct pipe){fd, tls_secure(fd, serves ? SSL_accept : SSL_connect)};
}

static size_t moved(struct pipe pipe, int result, const size_t *count)
{
	if (result)
		return *count;

	int error = SSL_get_error(pipe.session, result);

	tls_require(error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE, "move data");
	return 0;
}

size_t pipe_write(struct pipe pipe, const void *bytes, size_t length)
{
	size_t count = 0;

	return moved(pipe, SSL_write_ex(pipe.session, bytes, length, &count), &count);
}

size_t pipe_read(struct pipe pipe, void *bytes, size_t room)
{
	size_t count = 0;

	return moved(pipe, SSL_read_ex(pipe.session, bytes, room, &count), &count);
}
