/* The echo server in a libev loop. It sleeps on the endpoint's OS handle, which needs no arming. */
#include <ev.h>
#include <signal.h>

#include "echo.h"

/* The handle stays readable while there is work, so taking one event a call starves nobody. */
static void on_readable(struct ev_loop *loop, ev_io *watcher, int revents)
{
	cci_event_t *event = poll_event(ev_userdata(loop));

	(void)watcher;
	(void)revents;
	if (event)
		server_handle(event);
}

static void on_signal(struct ev_loop *loop, ev_signal *watcher, int revents)
{
	(void)revents;
	(void)watcher;
	ev_break(loop, EVBREAK_ALL);
}

int main(void)
{
	cci_os_handle_t handle = -1;
	cci_endpoint_t *endpoint = open_endpoint(&handle);
	struct ev_loop *loop = ev_loop_new(EVFLAG_AUTO);
	ev_io readable;
	ev_signal interrupt;
	ev_signal terminate;

	if (!loop)
		errx(EXIT_FAILURE, "cannot create an event loop");
	ev_set_userdata(loop, (void *)endpoint);
	ev_io_init(&readable, on_readable, handle, EV_READ);
	ev_io_start(loop, &readable);
	ev_signal_init(&interrupt, on_signal, SIGINT);
	ev_signal_start(loop, &interrupt);
	ev_signal_init(&terminate, on_signal, SIGTERM);
	ev_signal_start(loop, &terminate);

	print_uri(endpoint);
	ev_run(loop, 0);

	ev_signal_stop(loop, &interrupt);
	ev_signal_stop(loop, &terminate);
	ev_loop_destroy(loop);
	close_endpoint(endpoint);
	return EXIT_SUCCESS;
}
