/* tcp between network namespaces: loss, the outages that sock is tested with, and ports. */
#include "../network/testbed.h"

#include <netinet/in.h>
#include <unistd.h>

START_TEST(four_thousand_sends_in_flight_and_rma_are_exact_despite_loss)
{
	const char *rule = "numgen random mod 100 < 2 counter drop";

	/* Otherwise 64 KiB cross, or are dropped, as one packet. */
	netns_run(near.netns, "ethtool -K wire tso off >/dev/null");
	netns_run(far.netns, "ethtool -K wire tso off >/dev/null");
	testbed_connect(_i);
	filter_arrivals(&near, rule);
	filter_arrivals(&far, rule);
	stream_run(&(struct stream){&client, &client, connection, .count = 8000, .window = 4096,
				    .max_length = 1024});
	ck_assert_uint_eq(peer_report(&peer).messages, 8000);
	expect_exact_traffic();
	expect_filter_was_hit(&near);
	expect_filter_was_hit(&far);
	peer_stop(&peer);
}
END_TEST

START_TEST(wildcards_and_link_local_addresses_connect)
{
	static const struct {
		const char *server, *client, *host;
	} cases[] = {{"0.0.0.0", "0.0.0.0", "192.0.2.2"},
		     {"::", "192.0.2.1", "192.0.2.2"},
		     {"::", "::", "[2001:db8::2]"},
		     {"192.0.2.2", "::", "192.0.2.2"},
		     {"fe80::2", "fe80::1", "[fe80::2]"}};
	struct peer_spec spec = peer_on_far_host(IPV4);
	char uri[NODE_URI_BYTES];

	netns_run(near.netns, "ip address add fe80::1/64 dev wire nodad;"
			      "echo 1 >/proc/sys/net/ipv6/bindv6only");
	netns_run(far.netns, "ip address add fe80::2/64 dev wire nodad;"
			     "echo 1 >/proc/sys/net/ipv6/bindv6only");
	spec.device.ip = cases[_i].server;
	peer = peer_start(&spec);
	library_start(&(struct device_spec){.transport = "tcp", .ip = cases[_i].client}, NULL);
	client = node_open();
	snprintf(uri, sizeof(uri), "tcp://%s:%s", cases[_i].host, uri_port(peer.uri));
	expect_echoes(&client, connect_to(&client, uri, CCI_CONN_ATTR_RO));
	peer_stop(&peer);
}
END_TEST

START_TEST(client_connects_from_the_address_of_its_device)
{
	struct peer_spec spec = peer_on_far_host(IPV4);

	netns_run(near.netns, "ip address add 192.0.2.77/24 dev wire");
	filter_arrivals(&far, "ip saddr != 192.0.2.77 drop");
	near.addresses[IPV4] = "192.0.2.77";
	testbed_connect_to(&spec, IPV4);
	expect_echoes(&client, connection);
	peer_stop(&peer);
}
END_TEST

static void open_client_with_ports(enum family family, const char *range)
{
	testbed_open_client(family);
	node_close(&client);
	client = node_open_at(NULL, "5000");
	netns_run(near.netns, "echo %s >/proc/sys/net/ipv4/ip_local_port_range", range);
}

START_TEST(client_never_takes_itself_for_a_server_that_is_not_up_yet)
{
	const char *uri = _i == IPV4 ? "tcp://192.0.2.1:40000" : "tcp://[2001:db8::1]:40000";

	open_client_with_ports(_i, "40000 40000");
	connect_start(&client, uri, CCI_CONN_ATTR_RO, 1, 0);
	expect_no_event(&client);
	netns_run(near.netns, "echo 40001 40100 >/proc/sys/net/ipv4/ip_local_port_range");
	struct node server = node_open_at(NULL, "40000");

	expect_delivery(pair_accept(&client, &server, 1).client, &server);
}
END_TEST

START_TEST(connect_names_the_range_when_the_ports_run_out)
{
	struct peer_spec spec = peer_on_far_host(_i);
	struct peer other = peer_start(&spec);

	peer = peer_start(&spec);
	open_client_with_ports(_i, "40000 40001");
	connection = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	EXPECT_STATUS(
		cci_connect(client.endpoint, peer.uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL),
		CCI_ENOBUFS);
	ck_assert_ptr_nonnull(strstr(cci_last_error(), "ip_local_port_range"));

	/* The same ports still serve for another peer. */
	expect_echoes(&client, connect_to(&client, other.uri, CCI_CONN_ATTR_RO));
	expect_echoes(&client, connection);
	peer_stop(&peer);
	peer_stop(&other);
}
END_TEST

START_TEST(address_that_is_set_again_fails_nothing)
{
	testbed_connect(IPV4);
	netns_run(near.netns,
		  "printf 'address %%s 192.0.2.1/24 dev wire\\n' delete add | ip -batch -");
	sleep_ms(600);
	expect_no_event(&client);
	expect_echoes(&client, connection);
	peer_stop(&peer);
}
END_TEST

START_TEST(connect_outlives_a_host_that_restarts_while_its_server_decides)
{
	struct peer_spec spec = peer_on_far_host(IPV4);
	struct sockaddr_in anywhere = {.sin_family = AF_INET, .sin_port = htons(5000)};

	peer = peer_prepare(&spec);
	netns_enter(far.netns);
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	netns_enter(near.netns);
	EXPECT_SYSCALL(bind(listener, (struct sockaddr *)&anywhere, sizeof(anywhere)));
	EXPECT_SYSCALL(listen(listener, 1));
	testbed_open_client(IPV4);
	connect_start(&client, "tcp://192.0.2.2:5000", CCI_CONN_ATTR_RO, 1, 0);
	int undecided = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

	/* Unread input makes the close a reset, which is not sent again. */
	EXPECT_SYSCALL(recv(undecided, &(char){0}, 1, MSG_PEEK));
	filter_arrivals(&near, "tcp flags rst counter drop");
	close(undecided);
	close(listener);
	peer_launch(&peer, "5000");
	expect_filter_was_hit(&near);
	filter_clear(&near);
	expect_echoes(&client, expect_connect(&client, 1, CCI_SUCCESS));
	peer_stop(&peer);
}
END_TEST

START_TEST(connect_from_an_address_that_has_left_fails_the_endpoint_after_a_grace)
{
	bool failed = false;
	bool concluded = false;

	testbed_open_client(IPV4);
	uint64_t start_ms = now_ms();

	netns_run(near.netns, "ip address delete 192.0.2.1/24 dev wire");
	connect_start(&client, "tcp://192.0.2.2:5000", CCI_CONN_ATTR_RO, 1, 0);
	for (int i = 0; i < 2; i++) {
		cci_event_t *event = next_event(&client);

		failed |= event->type == CCI_EVENT_ENDPOINT_DEVICE_FAILED;
		concluded |= event->type == CCI_EVENT_CONNECT &&
			     event->connect.status == CCI_ERR_DEVICE_DEAD;
	}
	ck_assert(failed && concluded);
	ck_assert_uint_ge(now_ms() - start_ms, 499);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("tcp-network");
	TCase *topic = testbed_add_topic(suite, "paths");

	testbed_transport = "tcp";
	tcase_add_loop_test(topic, four_thousand_sends_in_flight_and_rma_are_exact_despite_loss, 0,
			    FAMILIES);
	tcase_add_loop_test(topic, wildcards_and_link_local_addresses_connect, 0, 5);
	tcase_add_test(topic, client_connects_from_the_address_of_its_device);
	tcase_add_loop_test(topic, client_never_takes_itself_for_a_server_that_is_not_up_yet, 0,
			    FAMILIES);
	tcase_add_loop_test(topic, connect_names_the_range_when_the_ports_run_out, 0, FAMILIES);
	tcase_add_test(topic, address_that_is_set_again_fails_nothing);
	tcase_add_test(topic, connect_outlives_a_host_that_restarts_while_its_server_decides);
	tcase_add_test(topic,
		       connect_from_an_address_that_has_left_fails_the_endpoint_after_a_grace);
	add_outage_tests(suite);

	/* From here on, not even a faulty test can reach the real network. */
	if (!netns_isolate())
		return runner_skip(suite, "only root can make network namespaces");
	return runner_run(suite);
}
