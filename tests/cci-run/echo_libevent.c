/* usage: echo-libevent listen|connect PORT */
#include "echo.h"

#include <err.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <stdlib.h>
#include <string.h>

static void on_input(struct bufferevent *stream, void *unused)
{
	(void)unused;
	echo_require(bufferevent_write_buffer(stream, bufferevent_get_input(stream)), "queue");
}

/* After the end of the input, the loop runs out of events once all is written. */
static void on_event(struct bufferevent *stream, short what, void *unused)
{
	(void)stream;
	(void)unused;
	if (!(what & BEV_EVENT_EOF))
		err(EXIT_FAILURE, "cannot echo");
}

int main(int count, char **arguments)
{
	struct event_base *base = event_base_new();

	if (count != 3 || !base || strcmp(event_base_get_method(base), "epoll") != 0)
		errx(EXIT_FAILURE, "it needs a role, a port and libevent's epoll backend");

	int fd = echo_open(arguments[1], arguments[2]);
	struct bufferevent *stream = bufferevent_socket_new(base, fd, BEV_OPT_CLOSE_ON_FREE);

	echo_require(stream ? evutil_make_socket_nonblocking(fd) : -1, "set up");
	bufferevent_setcb(stream, on_input, NULL, on_event, NULL);
	echo_require(bufferevent_enable(stream, EV_READ | EV_WRITE), "enable");
	echo_require(event_base_dispatch(base), "dispatch");
	bufferevent_free(stream);
	event_base_free(base);
	return EXIT_SUCCESS;
}
