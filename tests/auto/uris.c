/* An auto endpoint's URI and port, and its dealings with plain endpoints. */
#include "auto.h"

#include <arpa/inet.h>
#include <unistd.h>

static const char *const plain_transports[] = {"sock", "tcp"};

static void start_alone(const char *lines)
{
	library_start(&(struct device_spec){"auto", near.addresses[IPV4], NULL}, lines);
	client = node_open();
}

START_TEST(plain_endpoints_reach_it_by_their_own_uri_and_by_its)
{
	prepare_ends(&far, IPV4, plain_transports[_i]);
	peer_launch(&peer, NULL);
	connection =
		connect_to(&client, plain_uri(plain_transports[_i], peer.uri), CCI_CONN_ATTR_RO);
	expect_exact_traffic();
	connection = connect_to(&client, peer.uri, CCI_CONN_ATTR_RU);
	EXPECT_CARRIED_BY(connection, plain_transports[_i]);
	expect_echoes(&client, connection);
	peer_stop(&peer);
}
END_TEST

START_TEST(it_reaches_plain_endpoints_by_their_own_uri_and_by_its)
{
	struct peer_spec spec = peer_on_far_host(IPV4);

	spec.device.transport = plain_transports[_i];
	peer = peer_start(&spec);
	start_alone(NULL);
	connection = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	expect_exact_traffic();
	connection = connect_to(&client, plain_uri("cci", peer.uri), CCI_CONN_ATTR_RO);
	EXPECT_CARRIED_BY(connection, plain_transports[_i]);
	expect_echoes(&client, connection);
	peer_stop(&peer);
}
END_TEST

static int take_port(int type, const char *ip)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET, .sin_port = htons(7000), .sin_addr = {inet_addr(ip)}};
	int fd = socket(AF_INET, type | SOCK_CLOEXEC, 0);

	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0)
		return fd;
	close(fd);
	return -1;
}

START_TEST(it_needs_both_ports_and_binds_them_at_its_address_only)
{
	const int type = _i ? SOCK_STREAM : SOCK_DGRAM;
	cci_endpoint_t *endpoint = NULL;
	int taken = take_port(type, near.addresses[IPV4]);

	start_alone(NULL);
	EXPECT_STATUS(cci_create_endpoint_at(NULL, "7000", 0, &endpoint, NULL), CCI_EBUSY);
	EXPECT_SYSCALL(close(taken));
	EXPECT_OK(cci_create_endpoint_at(NULL, "7000", 0, &endpoint, NULL));
	ck_assert_int_eq(take_port(type, near.addresses[IPV4]), -1);
	EXPECT_SYSCALL(close(take_port(type, "127.0.0.1")));
}
END_TEST

START_TEST(any_port_means_one_that_tcp_has_free_too)
{
	netns_run(near.netns, "echo 7000 7001 >/proc/sys/net/ipv4/ip_local_port_range");
	EXPECT_SYSCALL(listen(take_port(SOCK_STREAM, near.addresses[IPV4]), 1));
	start_alone(NULL);
	for (int i = 0; i < 8; i++) {
		ck_assert_str_eq(uri_port(client.uri), "7001");
		node_close(&client);
		client = node_open();
	}
}
END_TEST

START_TEST(the_query_leads_to_a_neighbour_with_another_directory)
{
	char directory[] = "/tmp/cci test&%-XXXXXX";
	char lines[2 * NODE_URI_BYTES];

	ck_assert_ptr_nonnull(mkdtemp(directory));
	snprintf(lines, sizeof(lines), "path = \"%s\"", directory);
	peer = peer_start(&(struct peer_spec){.device = {"auto", near.addresses[IPV4], lines}});
	start_alone(NULL);
	ck_assert_ptr_nonnull(strstr(peer.uri, "&sm=/tmp/cci%20test%26%25-"));
	EXPECT_CARRIED_BY(connect_to(&client, peer.uri, CCI_CONN_ATTR_RO), "sm");
	ck_assert_str_ne(
		transport_of(connect_to(&client, plain_uri("cci", peer.uri), CCI_CONN_ATTR_RO)),
		"sm");
	peer_stop(&peer);
	netns_run(near.netns, "rm -r '%s'", directory);
}
END_TEST

START_TEST(it_works_without_a_directory_for_sm)
{
	start_alone("path = /proc/absent");

	struct node server = node_open();

	ck_assert_str_eq(server.uri, plain_uri("cci", server.uri));
	ck_assert_str_eq(cci_last_error(), "");
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
}
END_TEST

START_TEST(a_bad_query_is_refused_with_its_key_and_an_unknown_key_is_not)
{
	static const char *const bad[] = {"host=12", "host=0123456789abcdeg",
					  "verbs=0", "verbs=65536",
					  "verbs=",  "verbs=1x",
					  "sm=/a%2", "sm=/a%00b"};
	char uri[2 * NODE_URI_BYTES];

	start_alone(NULL);

	struct node server = node_open();

	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		snprintf(uri, sizeof(uri), "%s?%s", plain_uri("cci", server.uri), bad[i]);
		EXPECT_STATUS(
			cci_connect(client.endpoint, uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL),
			CCI_EINVAL);
		snprintf(uri, sizeof(uri), " %.*s", (int)strcspn(bad[i], "=") + 1, bad[i]);
		REQUIRE(strstr(cci_last_error(), uri), "%s", cci_last_error());
	}
	snprintf(uri, sizeof(uri), "%s&later=1&&flag", server.uri);
	connect_start(&client, uri, CCI_CONN_ATTR_RO, 1, 0);
	connection = pair_accept(&client, &server, 1).client;
	EXPECT_CARRIED_BY(connection, "sm");
	EXPECT_STATUS(cci_set_opt(connection, CCI_OPT_CONN_TRANSPORT, "tcp"), CCI_EINVAL);
}
END_TEST

void add_uri_tests(Suite *suite)
{
	TCase *topic = testbed_add_topic(suite, "uris");

	tcase_add_loop_test(topic, plain_endpoints_reach_it_by_their_own_uri_and_by_its, 0, 2);
	tcase_add_loop_test(topic, it_reaches_plain_endpoints_by_their_own_uri_and_by_its, 0, 2);
	tcase_add_loop_test(topic, it_needs_both_ports_and_binds_them_at_its_address_only, 0, 2);
	tcase_add_test(topic, any_port_means_one_that_tcp_has_free_too);
	tcase_add_test(topic, the_query_leads_to_a_neighbour_with_another_directory);
	tcase_add_test(topic, it_works_without_a_directory_for_sm);
	tcase_add_test(topic, a_bad_query_is_refused_with_its_key_and_an_unknown_key_is_not);
}
