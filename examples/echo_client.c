/* Sends each argument to an echo server and prints what comes back. It polls. */
#include "echo.h"

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(EXIT_FAILURE, "usage: echo-client URI MESSAGE...");

	cci_endpoint_t *endpoint = open_endpoint(NULL);

	start_connecting(endpoint, argv[1]);
	for (char **next = &argv[2]; *next;) {
		cci_event_t *event = poll_event(endpoint);

		if (event)
			next = client_handle(event, next);
	}
	close_endpoint(endpoint);
	return EXIT_SUCCESS;
}
