/* The echo client in a libev loop. It sleeps on the endpoint's OS handle, which needs no arming. */
#include <ev.h>

#include "echo.h"

struct client {
	cci_endpoint_t *endpoint;
	char **next;
};

/* A wake-up may bring no event. */
static void on_readable(struct ev_loop *loop, ev_io *watcher, int revents)
{
	struct client *client = watcher->data;
	cci_event_t *event = poll_event(client->endpoint);

	(void)revents;
	if (event)
		client->next = client_handle(event, client->next);
	if (!*client->next)
		ev_io_stop(loop, watcher);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(EXIT_FAILURE, "usage: ev-echo-client URI MESSAGE...");

	cci_os_handle_t handle = -1;
	struct client client = {open_endpoint(&handle), &argv[2]};
	struct ev_loop *loop = ev_loop_new(EVFLAG_AUTO);
	ev_io readable = {.data = &client};

	if (!loop)
		errx(EXIT_FAILURE, "cannot create an event loop");
	ev_io_init(&readable, on_readable, handle, EV_READ);
	ev_io_start(loop, &readable);

	start_connecting(client.endpoint, argv[1]);
	ev_run(loop, 0);

	ev_loop_destroy(loop);
	close_endpoint(client.endpoint);
	return EXIT_SUCCESS;
}
