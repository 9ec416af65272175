/* How an endpoint shares its limited room among its peers. */
#include "flow.h"
#include "support/runner.h"

enum {
	SERVER,
	FIRST,
	SECOND_PEER,
	HOST_COUNT
};

static struct host *hosts;

static void set_up(void)
{
	hosts = stage_open(HOST_COUNT, (struct network){.delay_ns = 10 * MICROSECOND});
}

static void reopen_server(void)
{
	ck_assert_int_eq(host_close(&hosts[SERVER]), CCI_SUCCESS);
	ck_assert_int_eq(host_open(&hosts[SERVER]), CCI_SUCCESS);
}

static void read_from_server(const struct flow *flow)
{
	static uint8_t bytes[2][8];
	cci_rma_handle_t *local = NULL;
	cci_rma_handle_t *remote = NULL;

	ck_assert_int_eq(cci_rma_register(flow->from->endpoint, bytes[0], 8, 0, &local),
			 CCI_SUCCESS);
	ck_assert_int_eq(cci_rma_register(flow->to->endpoint, bytes[1], 8, CCI_FLAG_READ, &remote),
			 CCI_SUCCESS);
	ck_assert_int_eq(cci_rma(flow->sender, NULL, 0, local, 0, remote, 0, 8, NULL,
				 CCI_FLAG_READ | CCI_FLAG_BLOCKING),
			 CCI_SUCCESS);
}

START_TEST(starved_connections_take_turns_whatever_else_they_carry)
{
	struct flow flows[2];
	uint32_t buffers = 1;
	uint32_t to_first = 0;

	flow_start(&flows[0], &hosts[FIRST], &hosts[SERVER], 64, 0);
	flow_start(&flows[1], &hosts[SECOND_PEER], &hosts[SERVER], 64, 0);
	ck_assert(flows_run(flows, 2, SECOND));
	read_from_server(&flows[0]);
	ck_assert_int_eq(
		cci_set_opt(hosts[SERVER].endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, &buffers),
		CCI_SUCCESS);
	for (int i = 0; i < 400; i++)
		ck_assert_int_eq(cci_send(flows[i % 2].sender, "", 0, NULL, CCI_FLAG_SILENT),
				 CCI_SUCCESS);
	for (int i = 0; i < 200; i++) {
		cci_event_t *event = NULL;

		ck_assert_int_eq(cci_send(flows[0].receiver, "", 0, NULL, CCI_FLAG_SILENT),
				 CCI_SUCCESS);
		world_run_for(5 * MILLISECOND);
		ck_assert_int_eq(cci_get_event(hosts[SERVER].endpoint, &event), CCI_SUCCESS);
		to_first += event->recv.connection == flows[0].receiver;
		ck_assert_int_eq(cci_return_event(event), CCI_SUCCESS);
	}
	ck_assert_uint_gt(to_first, 90);
	ck_assert_uint_lt(to_first, 110);
}
END_TEST

START_TEST(requests_that_their_clients_gave_up_count_against_the_limit)
{
	struct timeval timeout = {0, 1000};
	cci_event_t *event = NULL;
	uint32_t requests = 0;

	hosts[SERVER].max_pending = 4;
	reopen_server();
	for (int i = 0; i < 100; i++) {
		ck_assert_int_eq(cci_connect(hosts[FIRST].endpoint, hosts[SERVER].uri, NULL, 0,
					     CCI_CONN_ATTR_RO, NULL, 0, &timeout),
				 CCI_SUCCESS);
		world_run_for(5 * MILLISECOND);
	}
	while (cci_get_event(hosts[SERVER].endpoint, &event) == CCI_SUCCESS)
		requests++;
	ck_assert_uint_eq(requests, 4);
}
END_TEST

static bool keep_a_hole_in_the_first(const struct datagram *datagram)
{
	static uint32_t large;

	/* Its first full packet is lost, and it dies before it can send that again. */
	if (datagram->from->index == FIRST)
		return datagram->length > 1000 && large++;
	return true;
}

START_TEST(a_dead_sender_leaves_reassembly_memory_for_the_living)
{
	struct flow flows[2];

	hosts[SERVER].reassembly_bytes = MIB;
	reopen_server();
	network.delay_ns = 2 * MILLISECOND;
	flow_start(&flows[0], &hosts[FIRST], &hosts[SERVER], 65536, 400);
	ck_assert(flows_run(flows, 1, 10 * SECOND));
	network.filter = keep_a_hole_in_the_first;
	flows[0].goal += 100;
	flows_run(flows, 1, 3 * MILLISECOND);
	host_kill(&hosts[FIRST]);
	world_run_for(SECOND);
	ck_assert_uint_gt(flow_stats(flows[0].receiver).dropped_no_room, 0);
	network.loss = 0.05;
	flow_start(&flows[1], &hosts[SECOND_PEER], &hosts[SERVER], 1400, 1000);
	flows[1].in_flight = 20;
	ck_assert(flows_run(&flows[1], 1, 100 * SECOND));
	ck_assert_uint_eq(flow_stats(flows[1].receiver).dropped_no_room, 0);
}
END_TEST

static uint32_t first_to_pass, last_to_pass; /* of the first host's large datagrams */

static bool pass_a_part_of_the_first(const struct datagram *datagram)
{
	static uint32_t large;

	if (datagram->from->index != FIRST || datagram->length < 1000)
		return true;
	large++;
	return large >= first_to_pass && large <= last_to_pass;
}

/* It leaves the start of a message in a receive buffer, or its middle in reassembly memory. */
START_TEST(a_sender_that_dies_in_mid_message_is_noticed_without_a_keepalive)
{
	struct flow flow;

	flow_start(&flow, &hosts[FIRST], &hosts[SERVER], 65536, 1);
	ck_assert(flows_run(&flow, 1, SECOND));
	world_run_for(100 * SECOND);
	first_to_pass = 1 + _i;
	last_to_pass = 3;
	network.filter = pass_a_part_of_the_first;
	flow.goal++;
	flows_run(&flow, 1, MILLISECOND);
	host_kill(&hosts[FIRST]);
	world_run_for(100 * SECOND);
	ck_assert_int_eq(cci_send(flow.receiver, NULL, 0, NULL, 0), CCI_ERR_DISCONNECTED);
}
END_TEST

START_TEST(small_unreliable_messages_cross_a_narrower_path)
{
	cci_connection_t *connection = NULL;
	cci_event_t *event = NULL;
	uint32_t received = 0;

	network.mtu = 1280;
	ck_assert_int_eq(cci_connect(hosts[FIRST].endpoint, hosts[SERVER].uri, NULL, 0,
				     CCI_CONN_ATTR_UU, NULL, 0, NULL),
			 CCI_SUCCESS);
	ck_assert_int_eq(cci_wait_event(hosts[SERVER].endpoint, &event, NULL), CCI_SUCCESS);
	ck_assert_int_eq(cci_accept(event, NULL), CCI_SUCCESS);
	ck_assert_int_eq(cci_wait_event(hosts[FIRST].endpoint, &event, NULL), CCI_SUCCESS);
	connection = event->connect.connection;
	for (int i = 0; i < 1000; i++)
		ck_assert_int_eq(cci_send(connection, "message", 7, NULL, CCI_FLAG_MORE),
				 CCI_SUCCESS);
	world_run_for(SECOND);
	while (cci_get_event(hosts[SERVER].endpoint, &event) == CCI_SUCCESS)
		received += event->type == CCI_EVENT_RECV;
	ck_assert_uint_eq(received, 1000);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated sharing");
	TCase *topic = runner_add_topic(suite, "sharing", set_up, stage_close);

	tcase_add_test(topic, starved_connections_take_turns_whatever_else_they_carry);
	tcase_add_test(topic, requests_that_their_clients_gave_up_count_against_the_limit);
	tcase_add_test(topic, a_dead_sender_leaves_reassembly_memory_for_the_living);
	tcase_add_loop_test(topic, a_sender_that_dies_in_mid_message_is_noticed_without_a_keepalive,
			    0, 2);
	tcase_add_test(topic, small_unreliable_messages_cross_a_narrower_path);
	return runner_run(suite);
}
