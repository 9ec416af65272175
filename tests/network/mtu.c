/* Paths that carry less than an interface promises, and never say so. */
#include "testbed.h"

static void set_mtu(const struct host *host, unsigned mtu)
{
	netns_run(host->netns, "ip link set wire mtu %u", mtu);
}

static uint64_t path_mtu_after_traffic(void)
{
	expect_echoes(&client, connection);
	return connection_stats(connection).path_mtu;
}

START_TEST(search_finds_a_wide_path)
{
	set_mtu(&near, 9000);
	set_mtu(&far, 9000);
	testbed_connect(_i);
	WAIT_UNTIL(path_mtu_after_traffic() > 8000);
	ck_assert_uint_le(connection_stats(connection).path_mtu, 9000);
	peer_stop(&peer);
}
END_TEST

START_TEST(hosts_with_different_mtus_agree_on_the_smaller)
{
	set_mtu(_i == 0 ? &near : &far, 9000);
	offload_off();
	testbed_connect(IPV4);
	expect_exact_traffic();
	ck_assert_uint_le(connection_stats(connection).path_mtu, 1500);

	cci_connection_t *unreliable = connect_to(&client, peer.uri, CCI_CONN_ATTR_UU);

	EXPECT_OK(send_numbered(unreliable, 1, unreliable->max_send_size, CCI_FLAG_SILENT));
	expect_message(&client, 1, unreliable->max_send_size);
	peer_stop(&peer);
}
END_TEST

START_TEST(smallest_ipv4_mtu_carries_everything)
{
	set_mtu(&near, 576);
	set_mtu(&far, 576);
	offload_off();
	testbed_connect(IPV4);
	expect_exact_traffic();
	peer_stop(&peer);
}
END_TEST

START_TEST(black_hole_from_the_start_is_avoided)
{
	offload_off();
	filter_arrivals(&near, "meta length > 1300 counter drop");
	filter_arrivals(&far, "meta length > 1300 counter drop");
	testbed_connect(_i);
	expect_exact_traffic();
	ck_assert_uint_le(connection_stats(connection).path_mtu, 1300);
	expect_filter_was_hit(&far);
	peer_stop(&peer);
}
END_TEST

START_TEST(black_hole_in_mid_transfer_is_survived)
{
	/* The quota lets a quarter of the write, and then of the read, through at full size. */
	const char *rule = "meta length > 1300 quota over 512 kbytes counter drop";

	offload_off();
	testbed_connect(_i);
	WAIT_UNTIL(path_mtu_after_traffic() > 1300);
	filter_arrivals(&near, rule);
	filter_arrivals(&far, rule);
	expect_exact_rma(&client, connection, &peer.region);
	expect_filter_was_hit(&far);
	expect_filter_was_hit(&near);
	ck_assert_uint_le(path_mtu_after_traffic(), 1300);
	peer_stop(&peer);
}
END_TEST

START_TEST(own_mtu_may_shrink_under_a_connection)
{
	testbed_connect(_i);
	WAIT_UNTIL(path_mtu_after_traffic() > 1300);
	set_mtu(&near, 1300);
	set_mtu(&far, 1300);
	expect_exact_traffic();
	peer_stop(&peer);
}
END_TEST

void add_mtu_tests(Suite *suite)
{
	TCase *topic = testbed_add_topic(suite, "mtu");

	tcase_add_loop_test(topic, search_finds_a_wide_path, 0, FAMILIES);
	tcase_add_loop_test(topic, hosts_with_different_mtus_agree_on_the_smaller, 0, 2);
	tcase_add_test(topic, smallest_ipv4_mtu_carries_everything);
	tcase_add_loop_test(topic, black_hole_from_the_start_is_avoided, 0, FAMILIES);
	tcase_add_loop_test(topic, black_hole_in_mid_transfer_is_survived, 0, FAMILIES);
	tcase_add_loop_test(topic, own_mtu_may_shrink_under_a_connection, 0, FAMILIES);
}
