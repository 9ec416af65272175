/* Sealed streams over pipes that take and give their bytes in pieces. */
#include "flow.h"
#include "keys.h"
#include "pipe.h"
#include "support/runner.h"

enum {
	HANDSHAKE_SEEDS = 100,
	UPDATE_SEEDS = 5,
	MESSAGES = 3000
};

static void start(struct flow *flow, uint64_t seed, uint64_t goal)
{
	world_reset(seed);
	pipes_reset();
	pipes.cutting = 0.5;
	pipes.blocking = 0.1;
	pipes.output_bytes = 1024;
	key_tally = (struct key_tally){0};

	struct host *hosts = hosts_create(2);

	ck_assert_int_eq(host_open(&hosts[0]), CCI_SUCCESS);
	ck_assert_int_eq(host_open(&hosts[1]), CCI_SUCCESS);
	flow_start(flow, &hosts[0], &hosts[1], 1000, goal);
}

static void finish(struct flow *flow)
{
	ck_assert(flows_run(flow, 1, 60 * SECOND));
	ck_assert_int_eq(flow->outcome, CCI_SUCCESS);
	ck_assert_int_eq(flow->failure, CCI_SUCCESS);
	ck_assert_uint_eq(flow->received, flow->goal);
	ck_assert_uint_eq(key_tally.handshakes, 2);
	ck_assert_uint_eq(key_tally.forged + key_tally.replayed, 0);
	hosts_destroy();
}

START_TEST(a_handshake_gets_through_when_30_percent_of_pipes_are_refused)
{
	for (uint64_t seed = 1; seed <= HANDSHAKE_SEEDS; seed++) {
		struct flow flow;

		start(&flow, seed, 3);
		pipes.refusing = 0.3;
		finish(&flow);
	}
	ck_assert_uint_gt(reached[PATH_REFUSED_PIPE], HANDSHAKE_SEEDS / 10);
}
END_TEST

START_TEST(a_handshake_may_take_seconds_for_each_step)
{
	struct flow flow;

	start(&flow, 1, 1);
	pipes.delay_ns = 4 * SECOND;
	finish(&flow);
}
END_TEST

START_TEST(keys_change_in_mid_transfer)
{
	for (uint64_t seed = 1; seed <= UPDATE_SEEDS; seed++) {
		struct flow flow;

		start(&flow, seed, MESSAGES);
		while (!key_tally.key_changes)
			ck_assert(!flows_run(&flow, 1, 20 * MICROSECOND));
		ck_assert_uint_gt(flow.received, 0);
		ck_assert_uint_lt(flow.received, MESSAGES / 2);
		finish(&flow);
	}
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("keyed pipes");
	TCase *topic = runner_add_topic(suite, "pipes", NULL, NULL);

	tcase_add_test(topic, a_handshake_gets_through_when_30_percent_of_pipes_are_refused);
	tcase_add_test(topic, a_handshake_may_take_seconds_for_each_step);
	tcase_add_test(topic, keys_change_in_mid_transfer);
	return runner_run(suite);
}
