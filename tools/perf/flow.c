#include "flow.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "posts.h"
#include "protocol.h"
#include "sums.h"

static void read_counters(struct flow *flow)
{
	require(cci_get_connection_stats(flow->connection, &flow->counters, sizeof(flow->counters)),
		"read the counters");
}

/* A large block on a slow path raises no event for long, so arriving packets count as life. */
static cci_event_t *await_event(struct flow *flow)
{
	uint64_t packets_heard = UINT64_MAX;

	for (int silent_s = 1;; silent_s++) {
		cci_event_t *event = port_await(flow->port, 1000);

		if (event)
			return event;
		read_counters(flow);
		if (packets_heard != flow->counters.packets_received)
			silent_s = 1;
		packets_heard = flow->counters.packets_received;
		if (silent_s == SILENCE_LIMIT_S)
			errx(EXIT_FAILURE, "the server has been silent for %d s", SILENCE_LIMIT_S);
	}
}

static _Noreturn void fail_on_event(const cci_event_t *event)
{
	if (event->type == CCI_EVENT_SEND || event->type == CCI_EVENT_MATCH)
		errx(EXIT_FAILURE, "an operation failed: %s",
		     cci_strerror(NULL, event->send.status));
	errx(EXIT_FAILURE, "unexpected event: %s", cci_event_type_str(event->type));
}

static cci_event_t *await_message(struct flow *flow)
{
	cci_event_t *event = await_event(flow);

	if (event->type != CCI_EVENT_RECV || event->recv.connection != flow->connection)
		fail_on_event(event);
	return event;
}

static void connect_to(struct flow *flow, const char *uri)
{
	const struct timeval timeout = {.tv_sec = SILENCE_LIMIT_S};
	uint8_t request[REQUEST_SIZE];
	cci_event_t *event = NULL;

	request_encode(request, flow->workload);
	require(cci_connect(flow->port.endpoint, uri, request, sizeof(request), CCI_CONN_ATTR_RO,
			    flow, 0, &timeout),
		"connect");
	while (!event)
		event = port_await(flow->port, 1000);
	if (event->type != CCI_EVENT_CONNECT)
		fail_on_event(event);
	if (event->connect.status != CCI_SUCCESS)
		errx(EXIT_FAILURE, "cannot connect to %s: %s; %s", uri,
		     cci_strerror(NULL, event->connect.status),
		     event->connect.status == CCI_ECONNREFUSED
			     ? "the server's output may say why"
			     : "is cci-perf --server running there?");
	flow->connection = event->connect.connection;
	require(cci_get_opt(flow->connection, CCI_OPT_CONN_TRANSPORT, (void *)&flow->transport),
		"get the transport");
	require(cci_return_event(event), "return an event");
}

/* Sets next_uri to where the server sends the client on to, or to "". */
static void take_welcome(struct flow *flow, char next_uri[WELCOME_URI_MAX])
{
	cci_event_t *event = await_message(flow);
	const char *welcome = event->recv.ptr;
	const size_t handle_size = sizeof(flow->remote_region);

	if (event->recv.len < handle_size || event->recv.len - handle_size >= WELCOME_URI_MAX)
		errx(EXIT_FAILURE, "the other end is not a cci-perf server");
	memcpy(&flow->remote_region, welcome, handle_size);
	if (flow->workload.test == TEST_ATOMIC)
		flow->remote_key = cci_rma_key(&flow->remote_region);
	memcpy(next_uri, welcome + handle_size, event->recv.len - handle_size);
	next_uri[event->recv.len - handle_size] = '\0';
	require(cci_return_event(event), "return an event");
}

struct flow *flow_open(struct port port, const char *uri, struct workload workload)
{
	static const enum role roles[TEST_COUNT] = {
		[TEST_WRITE] = ROLE_SOURCE,
		[TEST_READ] = ROLE_SINK,
		[TEST_TAGGED] = ROLE_RECEIVER,
		[TEST_ATOMIC] = ROLE_ADDER,
	};
	struct flow *flow = allocate_resident(sizeof(*flow));
	char next_uri[WELCOME_URI_MAX];

	flow->port = port;
	flow->workload = workload;
	flow->window = test_window(workload.test);
	require(buffers_open(&flow->buffers, port.endpoint, workload.size, roles[workload.test]),
		"register a buffer");
	connect_to(flow, uri);
	take_welcome(flow, next_uri);
	if (next_uri[0]) {
		require(cci_disconnect(flow->connection), "disconnect");
		connect_to(flow, next_uri);
		take_welcome(flow, next_uri);
	}
	return flow;
}

/* The answer's receive is posted second, so that posting it overlaps the block's flight. */
static int issue_tagged(const struct flow *flow, uint64_t index)
{
	int status = post_block(flow->connection, &flow->buffers, index, 0, NULL);

	if (status == CCI_SUCCESS)
		require(post_slot(flow->connection, &flow->buffers, index, NULL), "post a receive");
	return status;
}

static int issue(const struct flow *flow, uint64_t index)
{
	uint32_t size = flow->workload.size;

	if (flow->workload.test == TEST_WRITE)
		return cci_rma(flow->connection, NOTICE, NOTICE_SIZE, flow->buffers.region,
			       pattern_offset(index), &flow->remote_region,
			       slot_offset(index, size), size, NULL, CCI_FLAG_WRITE);
	if (flow->workload.test == TEST_READ)
		return cci_rma(flow->connection, NULL, 0, flow->buffers.region,
			       slot_offset(index, size), &flow->remote_region,
			       pattern_offset(index), size, NULL, CCI_FLAG_READ);
	if (flow->workload.test == TEST_TAGGED)
		return issue_tagged(flow, index);
	/* A long message completes at its match anyway. Short ones must not run ahead of that. */
	if (flow->workload.test == TEST_LARGE)
		return post_block(flow->connection, &flow->buffers, index, CCI_FLAG_AT_MATCH, NULL);
	if (flow->workload.test == TEST_ATOMIC)
		return post_fetch_add(flow->connection, &flow->buffers, flow->remote_key);
	return cci_send(flow->connection, pattern_block(&flow->buffers.pattern, index), size, NULL,
			0);
}

void flow_fill_window(struct flow *flow)
{
	struct meter *meter = &flow->meter;

	while (flow->issued - meter->ended < flow->window) {
		if (flow->issued == meter->begun && !meter_begin(meter))
			return;

		int status = issue(flow, flow->issued);

		if (status == CCI_ENOBUFS)
			return;
		require(status, "send");
		flow->issued++;
	}
}

static _Noreturn void fail_on_mismatch(const struct flow *flow)
{
	errx(EXIT_FAILURE,
	     "data mismatch: operation %" PRIu64 " of the %s test brought wrong bytes",
	     flow->meter.ended, test_name(flow->workload.test));
}

/* Otherwise an operation ends with its own completion. */
static bool is_answered(enum test test)
{
	return test == TEST_LAT || test == TEST_WAIT || test == TEST_WRITE || test == TEST_TAGGED;
}

static void on_completion(struct flow *flow)
{
	enum test test = flow->workload.test;

	if (test == TEST_READ && !buffers_hold_block(&flow->buffers, flow->completed))
		fail_on_mismatch(flow);
	if (test == TEST_ATOMIC &&
	    !sums_match(flow->buffers.sums, flow->workload.size, flow->completed))
		fail_on_mismatch(flow);
	flow->completed++;
	if (!is_answered(test))
		meter_end(&flow->meter);
}

static void on_answer(struct flow *flow, const cci_event_recv_t *answer)
{
	enum test test = flow->workload.test;

	if (!is_answered(test) || test == TEST_TAGGED || flow->meter.ended == flow->issued)
		errx(EXIT_FAILURE, "the server sent a message out of turn");
	if (test != TEST_WRITE &&
	    !pattern_matches(&flow->buffers.pattern, flow->meter.ended, answer->ptr, answer->len))
		fail_on_mismatch(flow);
	meter_end(&flow->meter);
}

static void on_match(struct flow *flow, cci_event_t *event)
{
	cci_details_t match = event_details(event);

	if (!match_is_intact(&match, &flow->buffers, flow->meter.ended))
		fail_on_mismatch(flow);
	meter_end(&flow->meter);
}

static inline void take_event(const cci_event_t *event)
{
	if (event->type == CCI_EVENT_SEND && event->send.status == CCI_SUCCESS)
		on_completion(event->send.connection->context);
	else if (event->type == CCI_EVENT_RECV)
		on_answer(event->recv.connection->context, &event->recv);
	else if (event->type == CCI_EVENT_MATCH && event->send.status == CCI_SUCCESS)
		on_match(event->send.connection->context, event);
	else
		fail_on_event(event);
}

void flow_dispatch(cci_event_t *event)
{
	take_event(event);
	require(cci_return_event(event), "return an event");
}

void flow_finish(struct flow *flow)
{
	uint64_t due = flow->workload.test == TEST_READ ? 0 : flow->issued;
	struct verdict verdict;

	read_counters(flow);
	require(cci_send(flow->connection, "", 0, NULL, CCI_FLAG_SILENT), "send");

	cci_event_t *event = await_message(flow);

	meter_stop(&flow->meter);
	if (!verdict_decode(&verdict, event->recv.ptr, event->recv.len))
		errx(EXIT_FAILURE, "the server sent a message out of turn");
	require(cci_return_event(event), "return an event");
	if (verdict.mismatched > 0 || verdict.checked != due)
		errx(EXIT_FAILURE,
		     "data mismatch: the server got %" PRIu64 " of %" PRIu64 " blocks, %" PRIu64
		     " of them wrong",
		     verdict.checked, due, verdict.mismatched);
}

/* The next operations start before the last batch is returned. */
static void run_in_batches(struct flow *flow)
{
	cci_event_t *events[BATCH_EVENTS];

	flow_fill_window(flow);
	while (!flow_is_drained(flow)) {
		uint32_t count = port_poll_batch(flow->port, events);

		if (!count)
			events[count++] = await_event(flow);
		for (uint32_t i = 0; i < count; i++)
			take_event(events[i]);
		flow_fill_window(flow);
		require(cci_return_events(events, count), "return events");
	}
}

static void run_singly(struct flow *flow)
{
	for (flow_fill_window(flow); !flow_is_drained(flow); flow_fill_window(flow)) {
		cci_event_t *event = await_event(flow);

		/* A stream takes all its completions; the others go on at the first chance. */
		do
			flow_dispatch(event);
		while (flow->workload.test == TEST_RATE && (event = port_poll(flow->port)));
	}
}

void flow_run(struct flow *flow, double seconds)
{
	meter_start(&flow->meter, flow->workload, seconds);
	(flow->port.is_batched ? run_in_batches : run_singly)(flow);
	flow_finish(flow);
}

void flow_close(struct flow *flow)
{
	require(cci_disconnect(flow->connection), "disconnect");
	buffers_withdraw(&flow->buffers, flow->port.endpoint);
	buffers_free(&flow->buffers);
	free(flow);
}
