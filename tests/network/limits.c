/* An endpoint at its limits refuses quickly and goes on serving. */
#include "testbed.h"

enum {
	LIMIT = 4
};

START_TEST(connections_beyond_the_limit_are_refused)
{
	struct peer_spec spec = peer_on_far_host(IPV4);

	spec.device.settings = "max_connections = 4";
	testbed_connect_to(&spec, IPV4);
	for (int i = 1; i < LIMIT; i++)
		connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);

	connect_start(&client, peer.uri, CCI_CONN_ATTR_RO, 9, 0);
	expect_connect(&client, 9, CCI_ECONNREFUSED);
	ck_assert_uint_eq(peer_report(&peer).requests, LIMIT);
	expect_echoes(&client, connection);
	peer_stop(&peer);
}
END_TEST

static struct node open_limited_server(const char *limit)
{
	struct device_spec device = device_on(&near, IPV4);
	cci_device_t *const *devices = NULL;

	config_add("limited", &device, limit);
	config_add("test", &device, "default = 1");
	library_init();
	client = node_open();
	EXPECT_OK(cci_get_devices(&devices));
	return node_open_at(devices[1], NULL);
}

START_TEST(closed_connection_makes_room_for_another)
{
	struct node server = open_limited_server("max_connections = 1");

	for (int round = 0; round < 5; round++) {
		struct pair pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);

		EXPECT_OK(cci_disconnect(pair.client));
		expect_disconnected(pair.server);
		EXPECT_OK(cci_disconnect(pair.server));
	}
}
END_TEST

START_TEST(flood_of_requests_is_refused_while_established_traffic_runs)
{
	struct node server = open_limited_server("max_pending = 4");
	struct pair pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	struct node crowd = node_open();
	cci_event_t *pending[LIMIT];

	for (uint32_t i = 0; i < LIMIT; i++) {
		connect_start(&crowd, server.uri, CCI_CONN_ATTR_RO, i, 0);
		pending[i] = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);
	}
	for (uint32_t i = 0; i < 1000; i++)
		connect_start(&crowd, server.uri, CCI_CONN_ATTR_RO, LIMIT, 0);
	stream_run(&(struct stream){&client, &server, pair.client, .count = 1000, .window = 50,
				    .max_length = 2000});
	for (uint32_t i = 0; i < 1000; i++)
		expect_connect(&crowd, LIMIT, CCI_ECONNREFUSED);
	ck_assert_uint_gt(node_stats(&server).dropped_no_room, 0);

	EXPECT_OK(cci_reject(pending[0]));
	EXPECT_OK(cci_return_event(pending[0]));
	expect_connect(&crowd, 0, CCI_ECONNREFUSED);
	pair_open(&crowd, &server, CCI_CONN_ATTR_RO);
}
END_TEST

START_TEST(traffic_is_exact_with_little_reassembly_memory_and_loss)
{
	struct peer_spec spec = peer_on_far_host(IPV4);

	spec.device.settings = "reassembly_memory = 1 MiB\nbufsize = 212992";
	offload_off();
	filter_arrivals(&far, "numgen random mod 100 < 5 drop");
	testbed_connect_to(&spec, IPV4);
	expect_exact_traffic();
	peer_stop(&peer);
}
END_TEST

START_TEST(stalled_connection_does_not_stop_the_others)
{
	struct peer_spec spec = peer_on_far_host(IPV4);
	struct peer stalled = peer_start(&spec);

	testbed_connect(IPV4);
	cci_connection_t *stuck = connect_to(&client, stalled.uri, CCI_CONN_ATTR_RO);

	child_pause(&stalled.process);
	uint32_t accepted = send_until_full(stuck, 1000);

	expect_exact_traffic();
	child_kill(&stalled.process);
	expect_completions(&client, accepted, CCI_ERR_DISCONNECTED);
	peer_stop(&peer);
}
END_TEST

/* Each is an address of the far host's until the client has connected. */
static cci_connection_t *connect_to_doomed_host(int number)
{
	char uri[NODE_URI_BYTES];

	netns_run(far.netns, "ip address add 192.0.2.%d/24 dev wire", number);
	snprintf(uri, sizeof(uri), "sock://192.0.2.%d:%s", number, uri_port(peer.uri));
	cci_connection_t *doomed = connect_to(&client, uri, CCI_CONN_ATTR_UU);

	netns_run(far.netns, "ip address delete 192.0.2.%d/24 dev wire", number);
	return doomed;
}

/* The kernel keeps their datagrams in the send buffer while it asks for their addresses. */
START_TEST(streams_to_dead_hosts_on_the_link_hold_up_no_live_peer)
{
	static const char filler[1000];
	struct peer_spec spec = peer_on_far_host(IPV4);
	struct device_spec device = device_on(&near, IPV4);
	cci_connection_t *doomed[LIMIT];
	char uri[NODE_URI_BYTES];

	spec.device.ip = "0.0.0.0";
	peer = peer_start(&spec);
	/* What most kernels cap it at. */
	library_start(&device, "bufsize = 208 KiB");
	client = node_open();
	snprintf(uri, sizeof(uri), "sock://192.0.2.2:%s", uri_port(peer.uri));
	connection = connect_to(&client, uri, CCI_CONN_ATTR_RO);
	cci_connection_t *unreliable = connect_to(&client, uri, CCI_CONN_ATTR_UU);

	for (int i = 0; i < LIMIT; i++)
		doomed[i] = connect_to_doomed_host(10 + i);
	/* The kernel would take longer than this to forget them, and would stop asking sooner. */
	sleep_ms(1100);
	netns_run(near.netns, "ip ntable change name arp_cache dev wire retrans 1000000;"
			      "ip neighbour flush dev wire");
	for (int i = 0; i < 500 * LIMIT; i++)
		EXPECT_OK(
			cci_send(doomed[i % LIMIT], filler, sizeof(filler), NULL, CCI_FLAG_SILENT));
	expect_echoes(&client, connection);
	EXPECT_OK(cci_send(unreliable, "live", 4, NULL, CCI_FLAG_SILENT));
	ck_assert_ptr_eq(expect_event(&client, CCI_EVENT_RECV)->recv.connection, unreliable);
	(void)node_abandon(&client);
}
END_TEST

void add_limit_tests(Suite *suite)
{
	TCase *topic = testbed_add_topic(suite, "limits");

	tcase_add_test(topic, connections_beyond_the_limit_are_refused);
	tcase_add_test(topic, closed_connection_makes_room_for_another);
	tcase_add_test(topic, flood_of_requests_is_refused_while_established_traffic_runs);
	tcase_add_test(topic, traffic_is_exact_with_little_reassembly_memory_and_loss);
	tcase_add_test(topic, stalled_connection_does_not_stop_the_others);
	tcase_add_test(topic, streams_to_dead_hosts_on_the_link_hold_up_no_live_peer);
}
