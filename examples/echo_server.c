/* Sends every message back, until interrupted. It polls, which is quickest but takes a core. */
#include <signal.h>

#include "echo.h"

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
	(void)number;
	interrupted = 1;
}

int main(void)
{
	if (signal(SIGINT, on_signal) == SIG_ERR || signal(SIGTERM, on_signal) == SIG_ERR)
		err(EXIT_FAILURE, "signal");

	cci_endpoint_t *endpoint = open_endpoint(NULL);

	print_uri(endpoint);
	while (!interrupted) {
		cci_event_t *event = poll_event(endpoint);

		if (event)
			server_handle(event);
	}
	close_endpoint(endpoint);
	return EXIT_SUCCESS;
}
