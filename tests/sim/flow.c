#include "flow.h"

#include "ledger.h"

enum {
	IN_FLIGHT_BYTES = 8 << 20,
	MOST_IN_FLIGHT = 4096
};

static uint8_t message[65536];

void flow_start(struct flow *flow, struct host *from, struct host *to, uint32_t message_bytes,
		uint64_t goal)
{
	*flow = (struct flow){.from = from,
			      .to = to,
			      .outcome = CCI_EAGAIN,
			      .message_bytes = message_bytes,
			      .in_flight = min_u32(IN_FLIGHT_BYTES / message_bytes, MOST_IN_FLIGHT),
			      .goal = goal};
	REQUIRE(cci_connect(from->endpoint, to->uri, &flow, sizeof(struct flow *), CCI_CONN_ATTR_RO,
			    flow, 0, NULL) == CCI_SUCCESS,
		"%s", cci_last_error());
}

static void refill(struct flow *flow)
{
	while (flow->sender && flow->failure == CCI_SUCCESS && flow->sent < flow->goal &&
	       flow->sent - flow->completed < flow->in_flight) {
		content_fill(message, flow->message_bytes, (uint32_t)flow->sent);
		flow->failure =
			(cci_status_t)cci_send(flow->sender, message, flow->message_bytes, flow, 0);
		flow->sent += flow->failure == CCI_SUCCESS;
	}
}

static void on_message(const cci_event_recv_t *event)
{
	struct flow *flow = event->connection->context;

	REQUIRE(event->connection == flow->receiver && event->len == flow->message_bytes &&
			content_matches(event->ptr, event->len, (uint32_t)flow->received),
		"a message is not the next one of its flow");
	flow->received++;
}

static void handle(cci_event_t *event)
{
	struct flow *flow = NULL;

	switch (event->type) {
	case CCI_EVENT_CONNECT_REQUEST:
		memcpy(&flow, event->request.data_ptr, sizeof(struct flow *));
		REQUIRE(cci_accept(event, flow) == CCI_SUCCESS, "%s", cci_last_error());
		return;
	case CCI_EVENT_ACCEPT:
		flow = event->accept.context;
		if (event->accept.connection)
			flow->receiver = event->accept.connection;
		return;
	case CCI_EVENT_CONNECT:
		flow = event->connect.context;
		flow->outcome = event->connect.status;
		flow->sender = event->connect.connection;
		break;
	case CCI_EVENT_SEND:
		flow = event->send.context;
		flow->completed++;
		if (flow->failure == CCI_SUCCESS)
			flow->failure = event->send.status;
		break;
	case CCI_EVENT_RECV:
		on_message(&event->recv);
		return;
	default:
		((struct flow *)event->keepalive.connection->context)->keepalive_events++;
		return;
	}
	refill(flow);
}

void flow_serve(struct host *host)
{
	cci_event_t *event = NULL;

	while (host->endpoint && cci_get_event(host->endpoint, &event) == CCI_SUCCESS) {
		handle(event);
		REQUIRE(cci_return_event(event) == CCI_SUCCESS, "%s", cci_last_error());
	}
}

static bool is_done(const struct flow *flow)
{
	if (flow->outcome != CCI_SUCCESS)
		return flow->outcome != CCI_EAGAIN;
	if (flow->failure != CCI_SUCCESS)
		return flow->completed == flow->sent;
	return flow->receiver && flow->completed == flow->goal && flow->received == flow->goal;
}

bool flows_run(struct flow *flows, uint32_t count, uint64_t duration_ns)
{
	uint64_t end_ns = world.now_ns + duration_ns;

	while (world.now_ns < end_ns) {
		uint64_t pause_ns = world.now_ns + 20 * MICROSECOND;
		bool done = true;

		for (uint32_t i = 0; i < count; i++) {
			refill(&flows[i]);
			flow_serve(flows[i].from);
			if (!i || flows[i].to != flows[i - 1].to)
				flow_serve(flows[i].to);
			done &= is_done(&flows[i]);
		}
		if (done)
			return true;
		/* A program that finds nothing to do sleeps until the next thing happens. */
		(void)world_step(end_ns);
		while (world_step(pause_ns))
			continue;
	}
	return false;
}

cci_stats_t flow_stats(cci_connection_t *connection)
{
	cci_stats_t stats;

	REQUIRE(cci_get_connection_stats(connection, &stats, sizeof(stats)) == CCI_SUCCESS, "%s",
		cci_last_error());
	return stats;
}
