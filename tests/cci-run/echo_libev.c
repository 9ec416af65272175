/* usage: echo-libev listen|connect PORT */
#include "echo.h"

#include <err.h>
#include <errno.h>
#include <ev.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static char buffer[1 << 16];
static size_t filled, written;

static void on_ready(struct ev_loop *loop, ev_io *watcher, int events)
{
	ssize_t count = events & EV_READ ? read(watcher->fd, buffer, sizeof(buffer))
					 : write(watcher->fd, buffer + written, filled - written);

	if (count < 0 && errno == EAGAIN)
		return;
	ev_io_stop(loop, watcher);
	if (echo_require(count, "echo") == 0)
		return;
	if (events & EV_READ) {
		filled = (size_t)count;
		written = 0;
	} else {
		written += (size_t)count;
	}
	ev_io_set(watcher, watcher->fd, written < filled ? EV_WRITE : EV_READ);
	ev_io_start(loop, watcher);
}

int main(int count, char **arguments)
{
	struct ev_loop *loop = ev_default_loop(EVBACKEND_EPOLL | EVFLAG_NOENV);
	ev_io watcher;

	if (count != 3 || !loop)
		errx(EXIT_FAILURE, "it needs a role, a port and libev's epoll backend");

	int fd = echo_open(arguments[1], arguments[2]);

	echo_require(fcntl(fd, F_SETFL, O_NONBLOCK), "stop blocking");
	ev_io_init(&watcher, on_ready, fd, EV_READ);
	ev_io_start(loop, &watcher);
	ev_run(loop, 0);
	return EXIT_SUCCESS;
}
