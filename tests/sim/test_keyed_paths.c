/* Keyed sock on bad paths. All times are virtual. */
#include "flow.h"
#include "keys.h"
#include "support/runner.h"

enum {
	HANDSHAKE_SEEDS = 200,
	UPDATE_SEEDS = 10,
	MESSAGES = 3000,
	MESSAGE_BYTES = 1300
};

static struct host *open_pair(uint64_t seed, struct network conditions)
{
	struct host *hosts = stage_open(2, conditions);

	world.random_state = seed;
	key_tally = (struct key_tally){0};
	return hosts;
}

static void finish(struct flow *flow, uint64_t seed)
{
	ck_assert_msg(flows_run(flow, 1, 60 * SECOND) && flow->received == flow->goal &&
			      flow->failure == CCI_SUCCESS,
		      "seed %d: the connect gave %d, and the sends %d", (int)seed, flow->outcome,
		      flow->failure);
}

START_TEST(a_handshake_gets_through_30_percent_loss)
{
	struct network conditions = {.delay_ns = MILLISECOND, .loss = 0.3};

	if (_i) {
		conditions.duplication = conditions.reordering = 0.3;
		conditions.corruption = 0.05;
		conditions.disorder_ns = 50 * MILLISECOND;
	}
	for (uint64_t seed = 1; seed <= HANDSHAKE_SEEDS; seed++) {
		struct host *hosts = open_pair(seed, conditions);
		struct flow flow;

		flow_start(&flow, &hosts[0], &hosts[1], 64, 3);
		finish(&flow, seed);
		ck_assert_uint_ge(key_tally.handshakes, 2);
		stage_close();
	}
}
END_TEST

START_TEST(keys_change_in_mid_transfer_under_loss_and_reordering)
{
	const struct network conditions = {.delay_ns = MILLISECOND,
					   .loss = 0.05,
					   .reordering = 0.3,
					   .duplication = 0.05,
					   .corruption = 0.02,
					   .disorder_ns = 3 * MILLISECOND};
	uint64_t stragglers = 0;

	for (uint64_t seed = 1; seed <= UPDATE_SEEDS; seed++) {
		struct host *hosts = open_pair(seed, conditions);
		struct flow flow;

		flow_start(&flow, &hosts[0], &hosts[1], MESSAGE_BYTES, MESSAGES);
		while (!key_tally.key_changes)
			ck_assert(!flows_run(&flow, 1, 100 * MICROSECOND));
		ck_assert_uint_gt(flow.received, 0);
		ck_assert_uint_lt(flow.received, MESSAGES / 2);
		finish(&flow, seed);
		ck_assert_uint_eq(key_tally.handshakes, 2);

		cci_stats_t stats = flow_stats(flow.receiver);

		ck_assert_uint_gt(stats.dropped_forged, 0);
		ck_assert_uint_gt(stats.dropped_replayed, 0);
		stragglers += key_tally.stragglers;
		stage_close();
	}
	ck_assert_uint_gt(stragglers, 0);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("keyed paths");
	TCase *topic = runner_add_topic(suite, "paths", NULL, NULL);

	tcase_add_loop_test(topic, a_handshake_gets_through_30_percent_loss, 0, 2);
	tcase_add_test(topic, keys_change_in_mid_transfer_under_loss_and_reordering);
	return runner_run(suite);
}
