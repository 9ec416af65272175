/* How sock treats floods, replays and other versions. Host 2 is a stranger with no library. */
#include "flow.h"
#include "sock/wire.h"
#include "support/runner.h"

enum {
	CLIENT,
	SERVER,
	STRANGER,
	HOST_COUNT,
	MAX_RECORDED = 4096
};

static struct host *hosts;
static uint64_t bytes_to_stranger;
static struct wire_header last_answer;
static struct datagram *recorded[MAX_RECORDED];
static uint32_t recorded_count;
static bool answers_cookies;

static void send_raw(uint32_t from, uint32_t to, const uint8_t *bytes, size_t length)
{
	network_carry(datagram_new(&hosts[from], &hosts[to], bytes, length));
}

static size_t send_request(uint64_t id, const struct wire_grant *grant, uint16_t data_len)
{
	static const uint8_t data[WIRE_REQUEST_PIECE_BYTES];
	uint8_t bytes[WIRE_SMALLEST_DATAGRAM];
	struct writer writer = wire_begin(bytes, sizeof(bytes),
					  (struct wire_header){.kind = WIRE_REQUEST, .id = id});

	wire_write_request(
		&writer,
		&(struct wire_request){
			grant->cookie, {65536, 1472}, CCI_CONN_ATTR_RO, data_len, grant->ticket});
	write_bytes(&writer, data, wire_piece_bytes(data_len, 0));

	size_t length = wire_seal(bytes, &writer);

	send_raw(STRANGER, SERVER, bytes, length);
	return length;
}

static size_t send_zeros(uint8_t version, uint8_t kind, size_t body_bytes)
{
	uint8_t bytes[WIRE_SMALLEST_DATAGRAM] = {0};
	struct writer writer = wire_begin(bytes, sizeof(bytes),
					  (struct wire_header){.kind = kind, .id = random_u64()});

	bytes[0] = version;
	writer.at += body_bytes;

	size_t length = wire_seal(bytes, &writer);

	send_raw(STRANGER, SERVER, bytes, length);
	return length;
}

static bool watch(const struct datagram *datagram)
{
	struct reader body;
	struct wire_grant grant;

	if (datagram->from->index != STRANGER && datagram->to->index != STRANGER &&
	    recorded_count < MAX_RECORDED)
		recorded[recorded_count++] = datagram_new(datagram->from, datagram->to,
							  datagram->bytes, datagram->length);
	if (datagram->to->index != STRANGER)
		return true;
	bytes_to_stranger += datagram->length;
	ck_assert(wire_open(datagram->bytes, datagram->length, &last_answer, &body));
	/* Half of its requests are whole, and half lack their later pieces. */
	if (answers_cookies && last_answer.kind == WIRE_COOKIE && wire_read_grant(&body, &grant))
		send_request(last_answer.id, &grant, last_answer.id % 2 ? 400 : 1024);
	return false;
}

static void set_up(void)
{
	hosts = stage_open(HOST_COUNT,
			   (struct network){.delay_ns = 50 * MICROSECOND, .filter = watch});
}

static void tear_down(void)
{
	stage_close();
	while (recorded_count)
		world_free(recorded[--recorded_count]);
}

static void replay_everything(void)
{
	network.filter = NULL;
	for (uint32_t i = 0; i < recorded_count; i++)
		send_raw(recorded[i]->from->index, recorded[i]->to->index, recorded[i]->bytes,
			 recorded[i]->length);
	world_run_for(SECOND);
}

static void assert_no_event(const struct host *host)
{
	cci_event_t *event = NULL;

	ck_assert_int_eq(cci_get_event(host->endpoint, &event), CCI_EAGAIN);
}

static void assert_modest_answer(size_t length)
{
	world_run_for(10 * SECOND);
	ck_assert_uint_le(bytes_to_stranger, 3 * length);
	bytes_to_stranger = 0;
}

START_TEST(an_unproven_address_gets_at_most_three_times_what_it_sent)
{
	for (int kind = 0; kind <= WIRE_GROUP + 1; kind++)
		for (size_t body_bytes = 0; body_bytes <= 64; body_bytes++)
			assert_modest_answer(send_zeros(WIRE_VERSION, (uint8_t)kind, body_bytes));
	assert_modest_answer(send_request(7, &(struct wire_grant){.cookie = {1, 2}}, 0));
	ck_assert_int_eq(last_answer.kind, WIRE_COOKIE);
	assert_no_event(&hosts[SERVER]);
}
END_TEST

START_TEST(greetings_cost_no_memory)
{
	uint64_t allocations = world.allocations;

	for (int i = 0; i < 50000; i++) {
		send_zeros(WIRE_VERSION, WIRE_HELLO, 0);
		world_run_for(2 * MICROSECOND);
	}
	ck_assert_uint_gt(bytes_to_stranger, 1000000);
	ck_assert_uint_eq(world.allocations, allocations);
}
END_TEST

START_TEST(a_flood_of_requests_is_bounded_and_traffic_goes_on)
{
	struct flow flow;
	cci_stats_t stats;

	ck_assert_int_eq(host_close(&hosts[SERVER]), CCI_SUCCESS);
	hosts[SERVER].max_pending = 500;
	ck_assert_int_eq(host_open(&hosts[SERVER]), CCI_SUCCESS);
	flow_start(&flow, &hosts[CLIENT], &hosts[SERVER], 64, 1);
	ck_assert(flows_run(&flow, 1, SECOND));

	uint64_t before = world.live_bytes;

	answers_cookies = true;
	for (int round = 0; round < 300; round++) {
		for (int i = 0; i < 100; i++)
			send_zeros(WIRE_VERSION, WIRE_HELLO, 0);
		flow.goal++;
		ck_assert(flows_run(&flow, 1, 10 * MILLISECOND));
	}
	ck_assert_uint_eq(flow.received, 301);
	ck_assert_uint_lt(world.peak_bytes - before, 5 * MIB);
	ck_assert_int_eq(cci_get_endpoint_stats(hosts[SERVER].endpoint, &stats, sizeof(stats)),
			 CCI_SUCCESS);
	ck_assert_uint_gt(stats.dropped_no_room, 14000);
	answers_cookies = false;
}
END_TEST

START_TEST(another_version_is_refused_at_once)
{
	send_zeros(WIRE_VERSION + 1, WIRE_HELLO, 0);
	world_run_for(MILLISECOND);
	ck_assert_int_eq(last_answer.kind, WIRE_REJECT);
	ck_assert_int_eq(last_answer.detail, WIRE_REFUSED_VERSION);
}
END_TEST

START_TEST(a_closed_connection_is_not_reopened_by_its_old_packets)
{
	struct flow flow;

	flow_start(&flow, &hosts[CLIENT], &hosts[SERVER], 1000, 100);
	ck_assert(flows_run(&flow, 1, SECOND));
	ck_assert_int_eq(cci_disconnect(flow.sender), CCI_SUCCESS);
	ck_assert_int_eq(cci_disconnect(flow.receiver), CCI_SUCCESS);
	world_run_for(3600 * SECOND);
	replay_everything();
	assert_no_event(&hosts[SERVER]);
	assert_no_event(&hosts[CLIENT]);
}
END_TEST

START_TEST(restarted_peer_never_gets_old_messages)
{
	struct flow old;
	struct flow new;

	flow_start(&old, &hosts[CLIENT], &hosts[SERVER], 1000, 100);
	ck_assert(flows_run(&old, 1, SECOND));
	host_kill(&hosts[SERVER]);
	ck_assert_int_eq(host_open(&hosts[SERVER]), CCI_SUCCESS);
	old.goal += 10;
	ck_assert(flows_run(&old, 1, SECOND));
	ck_assert_int_eq(old.failure, CCI_ERR_DISCONNECTED);
	flow_start(&new, &hosts[CLIENT], &hosts[SERVER], 500, 50);
	ck_assert(flows_run(&new, 1, SECOND));
	replay_everything();
	assert_no_event(&hosts[SERVER]);
	new.goal += 50;
	ck_assert(flows_run(&new, 1, SECOND));
	ck_assert_uint_eq(new.received, 100);
	ck_assert_uint_eq(old.received, 100);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("simulated strangers");
	TCase *topic = runner_add_topic(suite, "strangers", set_up, tear_down);

	tcase_add_test(topic, an_unproven_address_gets_at_most_three_times_what_it_sent);
	tcase_add_test(topic, greetings_cost_no_memory);
	tcase_add_test(topic, a_flood_of_requests_is_bounded_and_traffic_goes_on);
	tcase_add_test(topic, another_version_is_refused_at_once);
	tcase_add_test(topic, a_closed_connection_is_not_reopened_by_its_old_packets);
	tcase_add_test(topic, restarted_peer_never_gets_old_messages);
	return runner_run(suite);
}
