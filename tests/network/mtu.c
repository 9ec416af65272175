/* Paths that carry less than an interface promises. */
#include "testbed.h"

#include <unistd.h>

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

static void route_through(struct netns router, int side, const struct host *host,
			  const struct host *other)
{
	netns_run(router,
		  "ip link add side%1$d type veth peer name detour netns /proc/%2$d/fd/%3$d;"
		  "ip address add 198.51.100.%1$d dev side%1$d; ip link set side%1$d up;"
		  "ip address add 2001:db8:1::%1$d dev side%1$d nodad;"
		  "ip address add fe80::1/64 dev side%1$d nodad;"
		  "ip route add %4$s dev side%1$d mtu lock 1300;"
		  "ip route add %5$s via fe80::2 dev side%1$d mtu lock 1300",
		  side, getpid(), host->netns.descriptor, host->addresses[IPV4],
		  host->addresses[IPV6]);
	netns_run(host->netns,
		  "ethtool -K detour tx-udp-segmentation off; ip link set detour up;"
		  "ip address add fe80::2/64 dev detour nodad;"
		  "ip route add %s via 198.51.100.%d dev detour onlink;"
		  "ip route add %s via fe80::1 dev detour",
		  other->addresses[IPV4], side, other->addresses[IPV6]);
}

/* The hosts' traffic leaves the cable for a router that carries 1,300 bytes, as a tunnel would. */
static void add_narrow_router(void)
{
	struct netns router = netns_create();

	netns_run(router, "echo 1 >/proc/sys/net/ipv4/ip_forward;"
			  "echo 1 >/proc/sys/net/ipv6/conf/all/forwarding");
	route_through(router, 1, &near, &far);
	route_through(router, 2, &far, &near);
}

static void expect_largest_echoes(cci_connection_t *unreliable, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		EXPECT_OK(send_numbered(unreliable, i, unreliable->max_send_size, CCI_FLAG_SILENT));
	for (uint32_t i = 0; i < count; i++)
		expect_message(&client, i, unreliable->max_send_size);
}

START_TEST(largest_unreliable_messages_cross_a_narrow_router)
{
	add_narrow_router();
	testbed_connect(_i);

	cci_connection_t *unreliable = connect_to(&client, peer.uri, CCI_CONN_ATTR_UU);

	ck_assert_uint_gt(unreliable->max_send_size, 1300);
	/* From these an IPv6 host learns the path's MTU, since its routers do not fragment. */
	if (_i == IPV6)
		expect_exact_traffic();
	expect_largest_echoes(unreliable, 20);
	/* Reliable packets still find the size that needs no fragments. */
	expect_exact_traffic();
	ck_assert_uint_le(path_mtu_after_traffic(), 1300);
	expect_largest_echoes(unreliable, 20);
	peer_stop(&peer);
}
END_TEST

START_TEST(largest_unreliable_messages_outlast_a_shrinking_mtu)
{
	testbed_connect(_i);

	cci_connection_t *unreliable = connect_to(&client, peer.uri, CCI_CONN_ATTR_UU);

	set_mtu(&near, 1300);
	set_mtu(&far, 1300);
	expect_largest_echoes(unreliable, 20);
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
	tcase_add_loop_test(topic, largest_unreliable_messages_cross_a_narrow_router, 0, FAMILIES);
	tcase_add_loop_test(topic, largest_unreliable_messages_outlast_a_shrinking_mtu, 0,
			    FAMILIES);
}
