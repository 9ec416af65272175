/* How sock treats a path: its capacity, its losses and its MTU. All times are virtual. */
#include "flow.h"
#include "sock/wire.h"
#include "support/runner.h"

enum {
	MESSAGE_BYTES = 16 << 10,
	LINK_BYTES_PER_SECOND = 25000000
};

static struct network long_path(uint64_t queue_ns)
{
	return (struct network){.delay_ns = 5 * MILLISECOND,
				.bytes_per_second = LINK_BYTES_PER_SECOND,
				.queue_ns = queue_ns};
}

/* The share of the link that the flows fill for two seconds, after one to settle. */
static double share_of_link(struct flow *flows, uint32_t count, double *shares)
{
	double total = 0;

	flows_run(flows, count, SECOND);
	for (uint32_t i = 0; i < count; i++)
		shares[i] = -(double)flows[i].received;
	network.queue_drops = 0;
	flows_run(flows, count, 2 * SECOND);
	for (uint32_t i = 0; i < count; i++) {
		shares[i] = (shares[i] + (double)flows[i].received) * MESSAGE_BYTES /
			    (2.0 * LINK_BYTES_PER_SECOND);
		total += shares[i];
	}
	return total;
}

static double run_alone(struct flow *flow, struct network conditions)
{
	struct host *hosts = stage_open(2, conditions);
	double share = 0;

	flow_start(flow, &hosts[0], &hosts[1], MESSAGE_BYTES, UINT64_MAX);
	return share_of_link(flow, 1, &share);
}

START_TEST(a_deep_buffer_is_not_filled)
{
	struct flow flow;

	ck_assert_double_gt(run_alone(&flow, long_path(200 * MILLISECOND)), 0.9);
	ck_assert_uint_eq(network.queue_drops, 0);
	ck_assert_uint_lt(flow_stats(flow.sender).rtt_ns, 30 * MILLISECOND);
}
END_TEST

START_TEST(a_shallow_buffer_is_not_flooded)
{
	struct flow flow;

	ck_assert_double_gt(run_alone(&flow, long_path(2 * MILLISECOND)), 0.75);

	cci_stats_t stats = flow_stats(flow.sender);

	ck_assert_uint_lt(stats.packets_resent, stats.packets_sent / 12);
}
END_TEST

START_TEST(random_loss_does_not_empty_the_path)
{
	struct network conditions = long_path(20 * MILLISECOND);
	struct flow flow;

	conditions.loss = _i ? 0.05 : 0.01;
	ck_assert_double_gt(run_alone(&flow, conditions), 0.8);
}
END_TEST

START_TEST(marks_keep_the_queue_short_without_loss)
{
	struct network conditions = long_path(200 * MILLISECOND);
	struct flow flow;

	conditions.marking_ns = 2 * MILLISECOND;
	ck_assert_double_gt(run_alone(&flow, conditions), 0.7);
	ck_assert_uint_gt(flow_stats(flow.receiver).congestion_marks, 0);
	ck_assert_uint_eq(network.queue_drops, 0);
	ck_assert_uint_lt(flow_stats(flow.sender).rtt_ns, 15 * MILLISECOND);
}
END_TEST

START_TEST(reordering_is_learnt_and_not_taken_for_loss)
{
	struct network conditions = long_path(200 * MILLISECOND);
	struct flow flow;

	conditions.reordering = 0.02;
	conditions.disorder_ns = 2 * MILLISECOND;
	ck_assert_double_gt(run_alone(&flow, conditions), 0.9);

	cci_stats_t stats = flow_stats(flow.sender);

	ck_assert_uint_gt(stats.spurious_losses, 0);
	ck_assert_uint_lt(stats.packets_resent, stats.packets_sent / 500);
}
END_TEST

START_TEST(latecomers_get_a_share)
{
	enum {
		FLOWS = 4
	};
	struct network conditions = long_path(_i ? 3 * MILLISECOND : 20 * MILLISECOND);
	struct flow flows[FLOWS];
	double shares[FLOWS];

	conditions.delay_ns = _i ? 50 * MICROSECOND : MILLISECOND;

	struct host *hosts = stage_open(FLOWS + 1, conditions);

	for (uint32_t i = 0; i < FLOWS; i++) {
		flow_start(&flows[i], &hosts[i], &hosts[FLOWS], MESSAGE_BYTES, UINT64_MAX);
		flows_run(flows, i + 1, 500 * MILLISECOND);
	}
	ck_assert_double_gt(share_of_link(flows, FLOWS, shares), 0.85);
	for (uint32_t i = 0; i < FLOWS; i++)
		ck_assert_double_gt(shares[i], 0.5 / FLOWS);
}
END_TEST

START_TEST(a_black_hole_is_measured_to_the_byte_and_its_end_is_noticed)
{
	static const uint32_t mtus[] = {576, 1280, 1499};
	struct flow flow;

	run_alone(&flow, long_path(20 * MILLISECOND));
	network.mtu = mtus[_i];
	flows_run(&flow, 1, 2 * SECOND);
	ck_assert_uint_eq(flow_stats(flow.sender).path_mtu, mtus[_i]);
	flow.goal = flow.sent;
	ck_assert(flows_run(&flow, 1, 10 * SECOND));
	network.mtu = 0;
	world_run_for(60 * SECOND);
	flow.goal += 100;
	ck_assert(flows_run(&flow, 1, 10 * SECOND));
	ck_assert_int_eq(flow.failure, CCI_SUCCESS);
	ck_assert_uint_eq(flow_stats(flow.sender).path_mtu, 1500);
}
END_TEST

static uint32_t acks_dropped;

static bool spare_all_but_the_acks_of_the_wrap(const struct datagram *datagram)
{
	struct wire_header header;
	struct wire_packet packet;
	struct reader body;

	if (datagram->from->index != 1 ||
	    !wire_open(datagram->bytes, datagram->length, &header, &body) ||
	    header.kind != WIRE_PACKET || !(header.flags & WIRE_ACK) ||
	    !wire_read_packet(&body, &header, &packet) || acks_dropped == 30)
		return true;
	for (uint32_t i = 0; i < packet.ack.range_count; i++) {
		if (packet.ack.ranges[i].start <= UINT32_MAX &&
		    packet.ack.ranges[i].end > UINT32_MAX) {
			acks_dropped++;
			return false;
		}
	}
	return true;
}

START_TEST(acks_that_are_lost_where_numbers_pass_32_bits_stop_nothing)
{
	struct network conditions = {.delay_ns = MILLISECOND,
				     .filter = spare_all_but_the_acks_of_the_wrap};
	struct host *hosts = stage_open(2, conditions);
	struct flow flow;

	flow_start(&flow, &hosts[0], &hosts[1], 1400, 20000);
	ck_assert(flows_run(&flow, 1, 60 * SECOND));
	ck_assert_uint_eq(acks_dropped, 30);
	ck_assert_uint_eq(flow.received, 20000);
}
END_TEST

START_TEST(keepalive_sees_through_loss_but_not_through_silence)
{
	struct host *hosts =
		stage_open(2, (struct network){.delay_ns = 100 * MICROSECOND, .loss = 0.2});
	uint32_t keepalive_us = 100000;
	struct flow flow;

	flow_start(&flow, &hosts[0], &hosts[1], 64, 1);
	ck_assert(flows_run(&flow, 1, 10 * SECOND));
	ck_assert_int_eq(cci_set_opt(flow.sender, CCI_OPT_CONN_KEEPALIVE_TIMEOUT, &keepalive_us),
			 CCI_SUCCESS);
	world_run_for(100 * SECOND);
	hosts[0].paused_until_ns = world.now_ns + SECOND;
	world_run_for(2 * SECOND);
	flow_serve(&hosts[0]);
	ck_assert_uint_eq(flow.keepalive_events, 0);
	hosts[1].mute_until_ns = NEVER;
	world_run_for(101 * MILLISECOND);
	flow_serve(&hosts[0]);
	ck_assert_uint_eq(flow.keepalive_events, 1);
}
END_TEST

START_TEST(a_peer_that_was_paused_at_first_is_not_waited_for_later)
{
	struct host *hosts = stage_open(2, (struct network){.delay_ns = 10 * MICROSECOND});
	struct flow flow;

	flow_start(&flow, &hosts[0], &hosts[1], 1400, 0);
	ck_assert(flows_run(&flow, 1, SECOND));
	/* The accepting side has no round trip yet. */
	flow = (struct flow){
		&hosts[1],	&hosts[0], flow.receiver, flow.sender, .message_bytes = 1400,
		.in_flight = 2, .goal = 1};
	hosts[0].paused_until_ns = world.now_ns + 30 * SECOND;
	flow.to = &hosts[1];
	flows_run(&flow, 1, 31 * SECOND);
	flow.to = &hosts[0];
	flow.goal = 1000;
	network.loss = 0.05;
	ck_assert(flows_run(&flow, 1, SECOND / 2));
}
END_TEST

START_TEST(an_outage_during_a_close_does_not_fail_what_was_delivered)
{
	struct host *hosts = stage_open(2, (struct network){.delay_ns = 10 * MICROSECOND});
	struct flow flow;

	flow_start(&flow, &hosts[0], &hosts[1], 64, 1);
	ck_assert(flows_run(&flow, 1, SECOND));
	hosts[1].mute_until_ns = world.now_ns + 2 * SECOND;
	flow.goal = 2;
	flows_run(&flow, 1, MILLISECOND);
	ck_assert_uint_eq(flow.received, 2);
	ck_assert_int_eq(cci_disconnect(flow.receiver), CCI_SUCCESS);
	ck_assert(flows_run(&flow, 1, 10 * SECOND));
	ck_assert_int_eq(flow.failure, CCI_SUCCESS);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated paths");
	TCase *topic = runner_add_topic(suite, "paths", NULL, stage_close);

	tcase_add_test(topic, a_deep_buffer_is_not_filled);
	tcase_add_test(topic, a_shallow_buffer_is_not_flooded);
	tcase_add_loop_test(topic, random_loss_does_not_empty_the_path, 0, 2);
	tcase_add_test(topic, marks_keep_the_queue_short_without_loss);
	tcase_add_test(topic, reordering_is_learnt_and_not_taken_for_loss);
	tcase_add_loop_test(topic, latecomers_get_a_share, 0, 2);
	tcase_add_loop_test(topic, a_black_hole_is_measured_to_the_byte_and_its_end_is_noticed, 0,
			    3);
	tcase_add_test(topic, acks_that_are_lost_where_numbers_pass_32_bits_stop_nothing);
	tcase_add_test(topic, keepalive_sees_through_loss_but_not_through_silence);
	tcase_add_test(topic, a_peer_that_was_paused_at_first_is_not_waited_for_later);
	tcase_add_test(topic, an_outage_during_a_close_does_not_fail_what_was_delivered);
	return runner_run(suite);
}
