/* What a poller gets ahead of acks and of the receive thread. All times are virtual. */
#include "flow.h"
#include "support/runner.h"

#define ROUND_TRIP_NS (200 * MICROSECOND)

static struct host *client, *server;
static struct flow flow;
static const char request[] = "request";
static const char later_request[] = "later request";

static void connect_hosts(void)
{
	struct host *hosts = stage_open(2, (struct network){.delay_ns = ROUND_TRIP_NS / 2});

	client = &hosts[0];
	server = &hosts[1];
	flow_start(&flow, client, server, 64, 0);
	ck_assert(flows_run(&flow, 1, SECOND));
	world_run_for(SECOND);
}

/* Polls, so that the background threads stay away. Gives a copy of the event. */
static union cci_event next_event(const struct host *host)
{
	uint64_t end_ns = world.now_ns + SECOND;
	cci_event_t *event = NULL;

	while (cci_get_event(host->endpoint, &event) != CCI_SUCCESS) {
		REQUIRE(world.now_ns < end_ns, "host %u has no event", host->index);
		world_run_for(MICROSECOND);
	}

	cci_event_t copy = *event;

	ck_assert_int_eq(cci_return_event(event), CCI_SUCCESS);
	return copy;
}

static void expect_completion(const char *context, cci_status_t status)
{
	cci_event_t event = next_event(client);

	ck_assert_int_eq(event.type, CCI_EVENT_SEND);
	ck_assert_ptr_eq(event.send.context, context);
	ck_assert_int_eq(event.send.status, status);
}

static void send_request(const char *text)
{
	ck_assert_int_eq(cci_send(flow.sender, text, (uint32_t)strlen(text), text, 0), CCI_SUCCESS);
}

/* Ends with the reply, and the request's ack in it, unread in the client's socket. */
static void ask_and_answer(void)
{
	cci_event_t *event = NULL;

	/* Whatever is left of the last exchange goes first. */
	for (int i = 0; i < 10; i++) {
		world_run_for(ROUND_TRIP_NS / 4);
		ck_assert_int_eq(cci_get_event(client->endpoint, &event), CCI_EAGAIN);
		ck_assert_int_eq(cci_get_event(server->endpoint, &event), CCI_EAGAIN);
	}
	send_request(request);
	ck_assert_int_eq(next_event(server).type, CCI_EVENT_RECV);
	ck_assert_int_eq(cci_send(flow.receiver, "reply", 5, NULL, CCI_FLAG_SILENT), CCI_SUCCESS);
	world_run_for(ROUND_TRIP_NS / 2 + MICROSECOND);
	ck_assert_ptr_nonnull(client->received.head);
}

/* The next poll takes the ack after the shorter pause, and the lease's end during the longer. */
START_TEST(the_round_trip_leaves_out_the_time_that_an_ack_was_postponed)
{
	uint64_t pause_ns = _i ? 5 * MILLISECOND : 600 * MICROSECOND;

	for (int i = 0; i < 30; i++) {
		ask_and_answer();
		ck_assert_int_eq(next_event(client).type, CCI_EVENT_RECV);
		world_run_for(pause_ns);
		expect_completion(request, CCI_SUCCESS);
	}
	ck_assert_uint_ge(flow_stats(flow.sender).rtt_ns, ROUND_TRIP_NS);
	ck_assert_uint_lt(flow_stats(flow.sender).rtt_ns, ROUND_TRIP_NS + ROUND_TRIP_NS / 4);
}
END_TEST

/* A send finds the device gone, either before the reply is read or just after. */
START_TEST(a_postponed_ack_still_counts_when_the_device_fails)
{
	bool reads_first = _i;

	ask_and_answer();
	if (reads_first)
		ck_assert_int_eq(next_event(client).type, CCI_EVENT_RECV);
	client->address_gone = true;
	send_request(later_request);
	if (!reads_first)
		ck_assert_int_eq(next_event(client).type, CCI_EVENT_RECV);
	expect_completion(request, CCI_SUCCESS);
	ck_assert_int_eq(next_event(client).type, CCI_EVENT_ENDPOINT_DEVICE_FAILED);
	expect_completion(later_request, CCI_ERR_DEVICE_DEAD);
}
END_TEST

START_TEST(a_program_that_always_finds_an_event_still_takes_over_from_the_receive_thread)
{
	cci_event_t *event = NULL;

	send_request(request);
	send_request(later_request);
	world_run_for(SECOND);
	for (int taken = 0; taken < 2; taken++) {
		ck_assert(server->listening);
		ck_assert_int_eq(_i ? cci_wait_event(server->endpoint, &event, NULL)
				    : cci_get_event(server->endpoint, &event),
				 CCI_SUCCESS);
		ck_assert_int_eq(cci_return_event(event), CCI_SUCCESS);
	}
	ck_assert(!server->listening);
	world_run_for(2 * MILLISECOND);
	ck_assert(server->listening);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("postponed acks");
	TCase *topic = runner_add_topic(suite, "postponed", connect_hosts, stage_close);

	tcase_add_loop_test(topic, the_round_trip_leaves_out_the_time_that_an_ack_was_postponed, 0,
			    2);
	tcase_add_loop_test(topic, a_postponed_ack_still_counts_when_the_device_fails, 0, 2);
	tcase_add_loop_test(
		topic,
		a_program_that_always_finds_an_event_still_takes_over_from_the_receive_thread, 0,
		2);
	return runner_run(suite);
}
