/* The measurements of this library that cci-perf has no option for, built from its parts. */
#include <err.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "flow.h"
#include "peer.h"
#include "report.h"
#include "server.h"

#define CONNECTS_PENDING_MAX 128

static struct port open_default(enum style style)
{
	return port_open(site_open(NULL, NULL), style == BLOCKING ? PORT_BLOCKING : PORT_POLLED);
}

/* Sleeps until the input ends, while the driver counts wake-ups and memory. */
static void idle(struct job *job)
{
	struct port port = open_default(job->style);
	struct pollfd watched[] = {{.fd = STDIN_FILENO, .events = POLLIN},
				   {.fd = port.handle, .events = POLLIN}};

	peer_ready(NULL);
	while (watched[0].revents == 0) {
		if (port_poll(port))
			errx(EXIT_FAILURE, "an idle endpoint raised an event");
		peer_require(poll(watched, 2, -1), "poll");
	}
	site_close();
}

static void measure(const struct job *job, struct port port)
{
	struct flow *flow = flow_open(port, job->address, job->workload);

	peer_ready(NULL);
	peer_await_start();
	flow_run(flow, job->seconds);
	report_json(&flow->meter, flow->transport, &flow->counters);
	flow_close(flow);
	site_close();
}

static void write_bulk(struct job *job)
{
	measure(job, open_default(job->style));
}

static void write_and_ping(struct job *job)
{
	struct port port = open_default(job->style);
	struct flow *flows[] = {
		flow_open(port, job->address, job->workload),
		flow_open(port, job->address, (struct workload){TEST_LAT, PING_SIZE}),
	};
	struct flow *bulk = flows[0];
	struct flow *pings = flows[1];
	uint64_t next_ping_ns = 0;

	peer_ready(NULL);
	peer_await_start();
	for (size_t i = 0; i < 2; i++)
		meter_start(&flows[i]->meter, flows[i]->workload, job->seconds);
	while (!flow_is_drained(bulk) || !flow_is_drained(pings)) {
		flow_fill_window(bulk);
		if (peer_ping_is_due(&pings->meter, &next_ping_ns))
			flow_fill_window(pings);

		cci_event_t *event = port_poll(port);

		if (event)
			flow_dispatch(event);
	}
	for (size_t i = 0; i < 2; i++) {
		flow_finish(flows[i]);
		report_json(&flows[i]->meter, flows[i]->transport, &flows[i]->counters);
		flow_close(flows[i]);
	}
	site_close();
}

static cci_event_t *await_event(struct port port)
{
	cci_event_t *event = port_await(port, SILENCE_LIMIT_S * 1000);

	if (!event)
		errx(EXIT_FAILURE, "the other end has been silent for %d s", SILENCE_LIMIT_S);
	return event;
}

/* Each spare connection carries one message, so that memory allocated on first use counts too. */
static void accept_spares(struct port port, uint32_t count)
{
	for (uint32_t accepted = 0; accepted < count;) {
		cci_event_t *event = await_event(port);

		if (event->type == CCI_EVENT_CONNECT_REQUEST) {
			require(cci_accept(event, NULL), "accept");
		} else if (event->type == CCI_EVENT_ACCEPT) {
			require((int)event->accept.status, "accept");
			require(cci_send(event->accept.connection, ".", 1, NULL, CCI_FLAG_SILENT),
				"send");
			accepted++;
		} else {
			errx(EXIT_FAILURE, "unexpected event: %s", cci_event_type_str(event->type));
		}
		require(cci_return_event(event), "return an event");
	}
}

static void connect_spares(struct port port, const char *uri, uint32_t count)
{
	uint32_t asked = 0;

	for (uint32_t greeted = 0; greeted < count;) {
		for (; asked < count && asked - greeted < CONNECTS_PENDING_MAX; asked++)
			require(cci_connect(port.endpoint, uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0,
					    NULL),
				"connect");

		cci_event_t *event = await_event(port);

		if (event->type == CCI_EVENT_CONNECT)
			require((int)event->connect.status, "connect");
		greeted += event->type == CCI_EVENT_RECV;
		require(cci_return_event(event), "return an event");
	}
}

static void serve_among_spares(struct job *job)
{
	struct site site = site_open(NULL, NULL);
	struct port port = port_open(site, PORT_POLLED);
	char *uri = port_uri(port);

	peer_ready(uri);
	free(uri);
	accept_spares(port, job->connections - 1);
	server_run(site, port);
}

static void ping_among_spares(struct job *job)
{
	struct port port = open_default(job->style);

	connect_spares(port, job->address, job->connections - 1);
	measure(job, port);
}

/* The modes with no server of their own, other than the idle ones, run against cci-perf's. */
const struct mode peer_modes[] = {
	{"idle", TEST_LAT, POLLED, NULL, idle},
	{"idle-handle", TEST_WAIT, BLOCKING, NULL, idle},
	{"blocking", TEST_WRITE, BLOCKING, NULL, write_bulk},
	{"mixed", TEST_WRITE, POLLED, NULL, write_and_ping},
	{"connections", TEST_LAT, POLLED, serve_among_spares, ping_among_spares},
	{0},
};
