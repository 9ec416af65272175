/* Hosts with several addresses and interfaces, and names that do not resolve. */
#include "testbed.h"

START_TEST(wildcard_server_replies_from_the_address_that_was_contacted)
{
	static const struct {
		const char *wildcard;
		enum family client_family;
	} cases[] = {{"0.0.0.0", IPV4}, {"::", IPV6}, {"::", IPV4}};
	enum family family = cases[_i].client_family;
	struct peer_spec spec = peer_on_far_host(family);
	char uri[NODE_URI_BYTES];

	/* Left to itself, the far host would answer from its first address. */
	netns_run(far.netns, "ip address add 192.0.2.77/24 dev wire;"
			     "ip address add 2001:db8::77/64 dev wire nodad preferred_lft 0");
	filter_arrivals(&near, "ip saddr != 192.0.2.77 drop");
	filter_arrivals(&near, "ip6 saddr != 2001:db8::77 drop");
	spec.device.ip = cases[_i].wildcard;
	peer = peer_start(&spec);
	testbed_open_client(family);

	snprintf(uri, sizeof(uri), "sock://%s:%s", family == IPV4 ? "192.0.2.77" : "[2001:db8::77]",
		 uri_port(peer.uri));
	connection = connect_to(&client, uri, CCI_CONN_ATTR_RO);
	expect_exact_traffic();
	peer_stop(&peer);
}
END_TEST

START_TEST(link_local_server_replies_from_that_address_on_that_link)
{
	static const struct {
		const char *server, *client;
	} cases[] = {{"::", "fe80::1"}, {"::", "2001:db8::1"}, {"fe80::77", "fe80::1"}};
	struct peer_spec spec = peer_on_far_host(IPV6);
	char uri[NODE_URI_BYTES];

	/* Left to itself, the far host would answer from another address, or on another link. */
	netns_run(near.netns, "ip address add fe80::1/64 dev wire nodad");
	netns_run(far.netns, "ip address add fe80::2/64 dev wire nodad;"
			     "ip address add fe80::77/64 dev wire nodad preferred_lft 0;"
			     "ip link add decoy type veth peer name end;"
			     "ip link set end up; ip link set decoy up;"
			     "ip route add fe80::/64 dev decoy metric 1");
	filter_arrivals(&near, "ip6 saddr != fe80::77 drop");
	spec.device.ip = cases[_i].server;
	peer = peer_start(&spec);
	library_start(&(struct device_spec){.transport = "sock", .ip = cases[_i].client}, NULL);
	client = node_open();

	snprintf(uri, sizeof(uri), "sock://[fe80::77]:%s", uri_port(peer.uri));
	connection = connect_to(&client, uri, CCI_CONN_ATTR_RO);
	expect_exact_traffic();
	peer_stop(&peer);
}
END_TEST

START_TEST(wildcard_server_advertises_an_address_that_others_can_reach)
{
	struct peer_spec spec = peer_on_far_host(IPV4);

	spec.device.ip = "0.0.0.0";
	testbed_connect_to(&spec, IPV4);
	ck_assert_ptr_nonnull(strstr(peer.uri, far.addresses[IPV4]));
	peer_stop(&peer);
}
END_TEST

START_TEST(interface_key_chooses_the_address)
{
	struct peer_spec spec = peer_on_far_host(IPV4);

	spec.device = (struct device_spec){.transport = "udp",
					   .settings = "interface = wire\nport = 5555"};
	testbed_connect_to(&spec, IPV4);
	ck_assert_str_eq(peer.uri, "sock://192.0.2.2:5555");
	peer_stop(&peer);
}
END_TEST

START_TEST(discovery_puts_the_default_route_first_and_loopback_last)
{
	struct peer_spec spec = peer_on_far_host(IPV4);
	cci_device_t *const *devices = NULL;

	/* The bridge sorts before the wire by name and by address. */
	netns_run(near.netns,
		  "ip link add bridge0 type veth peer name container0;"
		  "ip address add 192.0.0.1/29 dev bridge0;"
		  "ip link set bridge0 up; ip link set container0 addrgenmode none up;"
		  "ip route add default via %s",
		  far.addresses[IPV4]);
	peer = peer_start(&spec);
	EXPECT_SYSCALL(unsetenv("CCI_CONFIG"));
	EXPECT_SYSCALL(setenv("CCI_CTP", "sock", 1));
	library_init();
	EXPECT_OK(cci_get_devices(&devices));

	ck_assert_str_eq(devices[0]->name, "wire");
	while (devices[1])
		devices++;
	ck_assert_str_eq(devices[0]->name, "lo");
	client = node_open();
	ck_assert_ptr_nonnull(strstr(client.uri, near.addresses[IPV4]));
	expect_echoes(&client, connect_to(&client, peer.uri, CCI_CONN_ATTR_RO));
	peer_stop(&peer);
}
END_TEST

START_TEST(host_that_does_not_resolve_is_refused_by_the_call)
{
	cci_endpoint_t *endpoint = NULL;

	testbed_open_client(IPV4);
	EXPECT_STATUS(cci_connect(client.endpoint, "sock://nowhere.invalid:5555", NULL, 0,
				  CCI_CONN_ATTR_RO, NULL, 0, NULL),
		      CCI_EADDRNOTAVAIL);
	ck_assert_ptr_nonnull(strstr(cci_last_error(), "nowhere.invalid"));
	EXPECT_STATUS(cci_create_endpoint_at(NULL, "nowhere.invalid", 0, &endpoint, NULL),
		      CCI_EADDRNOTAVAIL);
	expect_no_event(&client);
}
END_TEST

START_TEST(service_on_an_address_of_another_host_is_refused)
{
	cci_endpoint_t *endpoint = NULL;

	testbed_open_client(IPV4);
	EXPECT_STATUS(cci_create_endpoint_at(NULL, "192.0.2.2:5555", 0, &endpoint, NULL),
		      CCI_EADDRNOTAVAIL);
}
END_TEST

void add_address_tests(Suite *suite)
{
	TCase *topic = testbed_add_topic(suite, "addresses");

	tcase_add_loop_test(topic, wildcard_server_replies_from_the_address_that_was_contacted, 0,
			    3);
	tcase_add_loop_test(topic, link_local_server_replies_from_that_address_on_that_link, 0, 3);
	tcase_add_test(topic, wildcard_server_advertises_an_address_that_others_can_reach);
	tcase_add_test(topic, interface_key_chooses_the_address);
	tcase_add_test(topic, discovery_puts_the_default_route_first_and_loopback_last);
	tcase_add_test(topic, host_that_does_not_resolve_is_refused_by_the_call);
	tcase_add_test(topic, service_on_an_address_of_another_host_is_refused);
}
