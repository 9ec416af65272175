/* What ICMP's "port unreachable" and a RESET can do to a connection that has no key. */
#include "flow.h"
#include "support/runner.h"

enum {
	MAX_RECORDED = 4096,
	MESSAGE_BYTES = 1000
};

static struct host *client, *server;
static struct flow flow;
static struct datagram *recorded[MAX_RECORDED];
static uint32_t recorded_count;
/* The server's host sends one ICMP message a second, as Linux does after a burst. */
static bool limits_bounces;
static uint64_t next_bounce_ns;

static struct datagram *copy_of(const struct datagram *datagram)
{
	return datagram_new(datagram->from, datagram->to, datagram->bytes, datagram->length);
}

static bool watch(const struct datagram *datagram)
{
	if (recorded_count < MAX_RECORDED)
		recorded[recorded_count++] = copy_of(datagram);
	if (!limits_bounces)
		return true;
	if (world.now_ns < next_bounce_ns)
		return false;
	next_bounce_ns = world.now_ns + SECOND;
	return true;
}

static void set_up(void)
{
	client = stage_open(
		2,
		(struct network){.delay_ns = 50 * MICROSECOND, .bounces = true, .filter = watch});
	server = client + 1;
	limits_bounces = false;
}

static void tear_down(void)
{
	stage_close();
	while (recorded_count)
		world_free(recorded[--recorded_count]);
}

static void connect_and_send(void)
{
	flow_start(&flow, client, server, MESSAGE_BYTES, 10);
	ck_assert(flows_run(&flow, 1, SECOND));
	ck_assert_uint_eq(flow.received, flow.goal);
}

static cci_status_t send_more(uint64_t duration_ns)
{
	flow.goal += 100;
	ck_assert(flows_run(&flow, 1, duration_ns));
	return flow.failure;
}

static void bounce_all_that_was_sent_by(const struct host *host)
{
	for (uint32_t i = 0, count = recorded_count; i < count; i++) {
		if (recorded[i]->from != host)
			continue;

		struct datagram *bounce = copy_of(recorded[i]);

		bounce->bounced = true;
		host_take(bounce->from, bounce);
	}
	world_run_for(MILLISECOND);
}

/* The later rounds quote the challenges of the earlier ones too. */
START_TEST(stale_bounces_end_no_connection)
{
	connect_and_send();
	for (int round = 0; round < 3; round++) {
		bounce_all_that_was_sent_by(client);
		bounce_all_that_was_sent_by(server);
		ck_assert_int_eq(send_more(SECOND), CCI_SUCCESS);
	}
}
END_TEST

START_TEST(a_stopped_peer_is_not_given_up_for_stale_bounces)
{
	connect_and_send();
	bounce_all_that_was_sent_by(client);
	server->paused_until_ns = world.now_ns + 10 * SECOND;
	bounce_all_that_was_sent_by(client);
	world_run_for(10 * SECOND);
	ck_assert_int_eq(send_more(SECOND), CCI_SUCCESS);
}
END_TEST

START_TEST(a_bounce_of_an_accept_ends_it_only_if_the_client_is_dead)
{
	cci_event_t *event = NULL;

	flow_start(&flow, client, server, MESSAGE_BYTES, 0);
	world_run_for(MILLISECOND);
	if (_i)
		host_kill(client);
	else
		client->paused_until_ns = world.now_ns + SECOND / 2;
	flow_serve(server);
	world_run_for(MILLISECOND);
	bounce_all_that_was_sent_by(server);
	world_run_for(SECOND);
	ck_assert_int_eq(cci_get_event(server->endpoint, &event), CCI_SUCCESS);
	ck_assert_int_eq(event->accept.status, _i ? CCI_ERR_DISCONNECTED : CCI_SUCCESS);
}
END_TEST

START_TEST(a_dead_peer_is_noticed_in_two_round_trips)
{
	connect_and_send();
	host_kill(server);
	ck_assert_int_eq(send_more(6 * network.delay_ns), CCI_ERR_DISCONNECTED);
}
END_TEST

START_TEST(resends_do_not_use_up_the_few_bounces_of_a_dead_peers_host)
{
	connect_and_send();
	host_kill(server);
	limits_bounces = true;
	ck_assert_int_eq(send_more(3 * SECOND), CCI_ERR_DISCONNECTED);
}
END_TEST

START_TEST(resets_and_bounces_of_an_earlier_connection_end_no_later_one)
{
	connect_and_send();
	ck_assert_int_eq(cci_disconnect(flow.sender), CCI_SUCCESS);
	ck_assert_int_eq(cci_disconnect(flow.receiver), CCI_SUCCESS);
	world_run_for(SECOND);

	const uint32_t old_count = recorded_count;
	uint32_t resets = 0;

	connect_and_send();
	for (uint32_t i = 0; i < old_count; i++) {
		resets += recorded[i]->bytes[1] == WIRE_RESET;
		host_take(recorded[i]->to, copy_of(recorded[i]));
	}
	ck_assert_uint_gt(resets, 0);
	world_run_for(SECOND);
	bounce_all_that_was_sent_by(client);
	ck_assert_int_eq(send_more(SECOND), CCI_SUCCESS);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated bounces");
	TCase *topic = runner_add_topic(suite, "bounces", set_up, tear_down);

	tcase_add_test(topic, stale_bounces_end_no_connection);
	tcase_add_test(topic, a_stopped_peer_is_not_given_up_for_stale_bounces);
	tcase_add_loop_test(topic, a_bounce_of_an_accept_ends_it_only_if_the_client_is_dead, 0, 2);
	tcase_add_test(topic, a_dead_peer_is_noticed_in_two_round_trips);
	tcase_add_test(topic, resends_do_not_use_up_the_few_bounces_of_a_dead_peers_host);
	tcase_add_test(topic, resets_and_bounces_of_an_earlier_connection_end_no_later_one);
	return runner_run(suite);
}
