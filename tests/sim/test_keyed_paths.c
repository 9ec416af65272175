/* Keyed sock on bad paths. All times are virtual. */
#include "flow.h"
#include "keys.h"
#include "support/runner.h"

enum {
	HANDSHAKE_SEEDS = 200,
	CROWD = 1100,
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

START_TEST(a_handshake_may_take_seconds_for_each_step)
{
	struct host *hosts = open_pair(1, (struct network){.delay_ns = 3 * SECOND});
	struct flow flow;

	flow_start(&flow, &hosts[0], &hosts[1], 64, 1);
	finish(&flow, 1);
	ck_assert_uint_eq(key_tally.handshakes, 2);
	stage_close();
}
END_TEST

START_TEST(more_clients_than_a_server_greets_at_once_need_one_handshake_each)
{
	struct host *hosts = open_pair(1, (struct network){.delay_ns = MILLISECOND});
	uint32_t connected = 0;
	cci_event_t *event = NULL;

	for (uint32_t i = 0; i < CROWD; i++)
		ck_assert_int_eq(cci_connect(hosts[0].endpoint, hosts[1].uri, NULL, 0,
					     CCI_CONN_ATTR_RO, NULL, 0, NULL),
				 CCI_SUCCESS);
	world_run_for(SECOND);
	while (cci_get_event(hosts[1].endpoint, &event) == CCI_SUCCESS) {
		if (event->type == CCI_EVENT_CONNECT_REQUEST)
			ck_assert_int_eq(cci_accept(event, NULL), CCI_SUCCESS);
		cci_return_event(event);
	}
	world_run_for(SECOND);
	while (cci_get_event(hosts[0].endpoint, &event) == CCI_SUCCESS) {
		connected += event->connect.status == CCI_SUCCESS;
		cci_return_event(event);
	}
	ck_assert_uint_eq(connected, CROWD);
	ck_assert_uint_eq(key_tally.handshakes, UINT64_C(2) * CROWD);
	stage_close();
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

static uint64_t client_id;
static struct wire_cookie cookie_in_use;
static bool loses_rejects;

static bool watch_handshake(const struct datagram *datagram)
{
	struct wire_header header;
	struct reader body;

	ck_assert(datagram_open(datagram, &header, &body));
	if (header.kind == WIRE_FLIGHT && header.detail == 1) {
		client_id = header.id;
		cookie_in_use = wire_read_cookie(&body);
	}
	return !(header.kind == WIRE_REJECT && loses_rejects);
}

static void forge_cookie(struct host *server, struct host *client)
{
	uint8_t bytes[WIRE_SMALLEST_DATAGRAM];
	struct writer writer = wire_begin(
		bytes, sizeof(bytes), (struct wire_header){.kind = WIRE_COOKIE, .id = client_id});

	wire_write_grant(&writer, &(struct wire_grant){.cookie.tag = 1,
						       .replaced_tag = cookie_in_use.tag,
						       .ticket.serial = cookie_in_use.serial + 1});
	network_carry(datagram_new(server, client, bytes, wire_seal(bytes, &writer)));
}

/* A COOKIE is not signed, and makes the client start again with one that is not spent. */
START_TEST(a_forged_cookie_does_not_raise_a_request_twice)
{
	struct host *hosts =
		open_pair(1, (struct network){.delay_ns = MILLISECOND, .filter = watch_handshake});
	struct host *client = &hosts[0];
	struct host *server = &hosts[1];
	cci_event_t *event = NULL;

	loses_rejects = true;
	ck_assert_int_eq(cci_connect(client->endpoint, server->uri, NULL, 0, CCI_CONN_ATTR_RO, NULL,
				     0, NULL),
			 CCI_SUCCESS);
	world_run_for(SECOND);
	ck_assert_int_eq(cci_get_event(server->endpoint, &event), CCI_SUCCESS);
	ck_assert_int_eq(cci_reject(event), CCI_SUCCESS);
	cci_return_event(event);
	ck_assert_uint_eq(key_tally.handshakes, 2);

	forge_cookie(server, client);
	world_run_for(SECOND);
	ck_assert_uint_eq(key_tally.handshakes, 4);
	ck_assert_int_eq(cci_get_event(server->endpoint, &event), CCI_EAGAIN);

	loses_rejects = false;
	world_run_for(SECOND);
	ck_assert_int_eq(cci_get_event(client->endpoint, &event), CCI_SUCCESS);
	ck_assert_int_eq(event->connect.status, CCI_ECONNREFUSED);
	cci_return_event(event);
	stage_close();
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("keyed paths");
	TCase *topic = runner_add_topic(suite, "paths", NULL, NULL);

	tcase_add_loop_test(topic, a_handshake_gets_through_30_percent_loss, 0, 2);
	tcase_add_test(topic, a_handshake_may_take_seconds_for_each_step);
	tcase_add_test(topic, more_clients_than_a_server_greets_at_once_need_one_handshake_each);
	tcase_add_test(topic, keys_change_in_mid_transfer_under_loss_and_reordering);
	tcase_add_test(topic, a_forged_cookie_does_not_raise_a_request_twice);
	return runner_run(suite);
}
