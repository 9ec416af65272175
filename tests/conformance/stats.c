/* The counters of endpoints and connections. */
#include "conformance.h"

#include <stddef.h>

enum {
	COUNT = 20,
	LENGTH = 1000
};

static void setup_traffic(void)
{
	setup_pair();
	send_series(pair.client, COUNT, LENGTH, CCI_FLAG_BLOCKING);
	expect_messages(&server, COUNT, LENGTH);
}

START_TEST(traffic_is_counted_on_its_own_connection)
{
	struct pair idle = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	cci_stats_t sender = connection_stats(pair.client);
	cci_stats_t receiver = connection_stats(pair.server);

	/* Each send waited for its ack, so it was a transmission of its own on any transport. */
	ck_assert_uint_ge(sender.packets_sent, COUNT);
	ck_assert_uint_gt(sender.bytes_sent, COUNT * LENGTH);
	ck_assert_uint_ge(receiver.packets_received, COUNT);
	ck_assert_uint_gt(receiver.bytes_received, COUNT * LENGTH);
	ck_assert_uint_eq(receiver.dropped_malformed, 0);
	ck_assert_uint_lt(connection_stats(idle.client).packets_sent, COUNT);
}
END_TEST

START_TEST(connection_reports_its_path)
{
	cci_stats_t stats = connection_stats(pair.client);

	ck_assert_uint_gt(stats.rtt_ns, 0);
	ck_assert_uint_gt(stats.window_bytes, 0);
	ck_assert_uint_gt(stats.path_mtu, 0);
}
END_TEST

START_TEST(endpoint_totals_include_closed_connections)
{
	cci_stats_t open = connection_stats(pair.client);

	EXPECT_OK(cci_disconnect(pair.client));
	expect_disconnected(pair.server);
	expect_no_event(&client);
	ck_assert_uint_ge(node_stats(&client).bytes_sent, open.bytes_sent);
	ck_assert_uint_ge(node_stats(&client).packets_received, open.packets_received);
}
END_TEST

START_TEST(receiver_without_room_is_counted_at_both_ends)
{
	ck_assert_uint_eq(connection_stats(pair.server).rnr_sent, 0);
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	send_series(pair.client, 3, 8, CCI_FLAG_SILENT);
	WAIT_UNTIL(connection_stats(pair.client).rnr_received > 0);
	ck_assert_uint_gt(connection_stats(pair.server).rnr_sent, 0);
	ck_assert_uint_gt(node_stats(&server).rnr_sent, 0);
	expect_messages(&server, 3, 8);
}
END_TEST

START_TEST(older_and_newer_programs_get_the_size_that_they_ask_for)
{
	struct {
		cci_stats_t known;
		uint64_t future;
	} stats;

	memset(&stats, 0xff, sizeof(stats));
	EXPECT_OK(cci_get_endpoint_stats(client.endpoint, &stats.known,
					 offsetof(cci_stats_t, bytes_sent)));
	ck_assert_uint_lt(stats.known.packets_received, UINT64_MAX);
	ck_assert_uint_eq(stats.known.bytes_sent, UINT64_MAX);

	EXPECT_OK(cci_get_connection_stats(pair.client, &stats.known, sizeof(stats)));
	ck_assert_uint_eq(stats.future, 0);
}
END_TEST

void add_stats_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "stats", setup_traffic, teardown_library);

	tcase_add_test(topic, traffic_is_counted_on_its_own_connection);
	if (traits.is_udp)
		tcase_add_test(topic, connection_reports_its_path);
	tcase_add_test(topic, endpoint_totals_include_closed_connections);
	tcase_add_test(topic, receiver_without_room_is_counted_at_both_ends);
	tcase_add_test(topic, older_and_newer_programs_get_the_size_that_they_ask_for);
}
