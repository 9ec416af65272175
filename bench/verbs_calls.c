/*
 * usage: bench-verbs-calls polled|blocking SIZE ROUND_TRIPS
 * Prints what a message costs on the first verbs device, for both of its ends together. One thread
 * plays both, on an RO connection with a completion for every send.
 */
#include "port.h"
#include "quantity.h"
#include "verbs_counters.h"

#include <err.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	WARM_UP_ROUND_TRIPS = 100,
	LIFETIME_S = 300
};

struct end {
	struct port port;
	cci_connection_t *connection;
	bool has_turn;
	bool is_sending;
	uint32_t sent;
};

static struct end client, server;

static void take(struct end *end, cci_event_t *event)
{
	switch (event->type) {
	case CCI_EVENT_CONNECT_REQUEST:
		require(cci_accept(event, NULL), "accept");
		break;
	case CCI_EVENT_CONNECT:
	case CCI_EVENT_ACCEPT:
		require((int)event->connect.status, "connect");
		end->connection = event->connect.connection;
		break;
	case CCI_EVENT_SEND:
		require((int)event->send.status, "send");
		end->is_sending = false;
		break;
	case CCI_EVENT_RECV:
		end->has_turn = true;
		break;
	default:
		errx(EXIT_FAILURE, "got %s", cci_event_type_str(event->type));
	}
	require(cci_return_event(event), "return an event");
}

/* Replies if it is time to, and otherwise takes an event. Returns whether it did either. */
static bool step(struct end *end, uint32_t size)
{
	static const uint8_t message[1 << 16];

	if (end->has_turn && !end->is_sending) {
		require(cci_send(end->connection, message, size, NULL, 0), "send");
		end->has_turn = false;
		end->is_sending = true;
		end->sent++;
		return true;
	}
	cci_event_t *event = port_poll(end->port);

	if (event)
		take(end, event);
	return event;
}

static void step_both(uint32_t size)
{
	struct pollfd handles[] = {{client.port.handle, POLLIN, 0},
				   {server.port.handle, POLLIN, 0}};
	bool was_busy = step(&client, size);

	was_busy |= step(&server, size);
	if (!was_busy && client.port.handle != NO_HANDLE)
		(void)poll(handles, 2, -1);
}

static void connect_ends(void)
{
	char *uri = port_uri(server.port);
	const uint32_t none = 0;

	/* The clock jumps ahead when it stops. */
	require(cci_set_opt(client.port.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, &none),
		"set an option");
	require(cci_set_opt(server.port.endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT, &none),
		"set an option");
	require(cci_connect(client.port.endpoint, uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL),
		"connect");
	free(uri);
	while (!client.connection || !server.connection)
		step_both(0);
	client.has_turn = true;
}

static void converse(uint32_t size, uint32_t round_trips)
{
	for (uint32_t first = server.sent; server.sent - first < round_trips;)
		step_both(size);
}

int main(int argc, char **argv)
{
	if (argc != 4 || (strcmp(argv[1], "polled") != 0 && strcmp(argv[1], "blocking") != 0))
		errx(EXIT_FAILURE, "usage: bench-verbs-calls polled|blocking SIZE ROUND_TRIPS");
	unsigned flags = strcmp(argv[1], "polled") == 0 ? PORT_POLLED : PORT_BLOCKING;
	uint32_t size = parse_size("SIZE", argv[2]);
	uint32_t round_trips = parse_size("ROUND_TRIPS", argv[3]);

	/* With its clock stopped, the library times nothing out. */
	alarm(LIFETIME_S);
	counters_open();
	struct site site = site_open("verbs", NULL);

	client.port = port_open(site, flags);
	server.port = port_open(site, flags);
	connect_ends();
	converse(size, WARM_UP_ROUND_TRIPS);
	counters_stop_clock();
	converse(size, WARM_UP_ROUND_TRIPS);
	struct counts before = counters_read();

	converse(size, round_trips);
	struct counts after = counters_read();
	double messages = 2.0 * round_trips;

#define EACH(name) ((double)(after.name - before.name) / messages)
	printf("{\"posts\": %g, \"signalled\": %g, \"receive_posts\": %g, \"arms\": %g, "
	       "\"system_calls\": %g, \"allocations\": %g, \"allocations_to_set_up\": %" PRIu64
	       "}\n",
	       EACH(posts), EACH(signalled), EACH(receive_posts), EACH(arms), EACH(system_calls),
	       EACH(allocations), before.allocations);
	/* Closing would wait for timers. */
	_exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
