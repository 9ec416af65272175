/* Services, URIs and host names. */
#include "conformance.h"

#include <limits.h>
#include <unistd.h>

/* The device's address as it is written in a URI, with a port. */
static const char *host_and_port(const char *port)
{
	static char text[NODE_URI_BYTES];

	snprintf(text, sizeof(text), strchr(device.ip, ':') ? "[%s]:%s" : "%s:%s", device.ip, port);
	return text;
}

static const char *own_scheme(void)
{
	return traits.chooses ? "cci" : device.transport;
}

static const char *uri_of(const char *scheme, const char *rest)
{
	static char uri[2 * NODE_URI_BYTES];

	snprintf(uri, sizeof(uri), "%s://%s", scheme, rest);
	return uri;
}

static void expect_invalid_uri(const char *uri)
{
	int status = cci_connect(client.endpoint, uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL);

	REQUIRE(status == CCI_EINVAL, "\"%s\" gave %s", uri, cci_strerror(NULL, status));
}

START_TEST(uri_names_the_transport_host_and_port)
{
	if (traits.chooses)
		server.uri[strcspn(server.uri, "?")] = '\0';
	ck_assert_str_eq(server.uri, uri_of(own_scheme(), host_and_port(uri_port(server.uri))));
	ck_assert_int_gt(strtol(uri_port(server.uri), NULL, 10), 0);
	ck_assert_str_ne(server.uri, client.uri);
}
END_TEST

START_TEST(uri_names_the_transport_host_process_and_endpoint)
{
	char host[HOST_NAME_MAX + 1];
	char middle[NODE_URI_BYTES];

	EXPECT_SYSCALL(gethostname(host, sizeof(host)));
	snprintf(middle, sizeof(middle), "/%s/%d/", host, getpid());
	ck_assert_ptr_eq(strstr(server.uri, uri_of(own_scheme(), "")), server.uri);
	ck_assert_ptr_eq(strstr(server.uri, middle), service_of(&server) - strlen(host) - 2);
	ck_assert_str_ne(server.uri, client.uri);
}
END_TEST

/* The second run names the host too. */
START_TEST(service_chooses_the_uri)
{
	const char *port = service_of(&server);

	node_close(&server);
	struct node successor = node_open_at(NULL, _i == 0 ? port : host_and_port(port));

	ck_assert_str_eq(successor.uri, server.uri);
	expect_delivery(pair_open(&client, &successor, CCI_CONN_ATTR_RO).client, &successor);
}
END_TEST

START_TEST(service_in_use_is_busy_and_its_owner_is_unharmed)
{
	cci_endpoint_t *endpoint = NULL;

	usage_mark();
	EXPECT_STATUS(cci_create_endpoint_at(NULL, service_of(&server), 0, &endpoint, NULL),
		      CCI_EBUSY);
	expect_nothing_left_open();
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
}
END_TEST

START_TEST(service_with_an_impossible_port_is_invalid)
{
	cci_endpoint_t *endpoint = NULL;

	EXPECT_STATUS(cci_create_endpoint_at(NULL, host_and_port("65536"), 0, &endpoint, NULL),
		      CCI_EINVAL);
}
END_TEST

START_TEST(endpoint_works_without_an_os_handle)
{
	struct node plain = {0};

	EXPECT_OK(cci_create_endpoint(NULL, 0, &plain.endpoint, NULL));
	expect_delivery(pair_open(&plain, &server, CCI_CONN_ATTR_RO).server, &plain);
}
END_TEST

START_TEST(empty_or_foreign_uri_is_refused_by_the_call)
{
	const char *address = strstr(server.uri, "://") + 3;

	expect_invalid_uri("");
	expect_invalid_uri(address);
	expect_invalid_uri(uri_of(own_scheme(), ""));
	expect_invalid_uri(uri_of("pigeon", address));
	if (!traits.chooses)
		expect_invalid_uri(uri_of(traits.has_ports ? "sm" : "sock", address));
	expect_no_event(&client);
	expect_no_event(&server);
}
END_TEST

START_TEST(malformed_host_or_port_is_refused_by_the_call)
{
	static const char *const malformed[] = {"127.0.0.1",	   "127.0.0.1:",   ":5000",
						"127.0.0.1:65536", "127.0.0.1:-1", "127.0.0.1:50x",
						"[::1]",	   "[::1:5000"};

	for (size_t i = 0; i < COUNT_OF(malformed); i++)
		expect_invalid_uri(uri_of(own_scheme(), malformed[i]));
	expect_no_event(&client);
}
END_TEST

/* Not every host's localhost has an IPv6 address. */
static void setup_localhost(void)
{
	if (!traits.uses_rdma_core)
		device.ip = "127.0.0.1";
	setup_nodes();
}

START_TEST(bare_host_name_as_a_service_takes_any_port)
{
	struct node first = node_open_at(NULL, "localhost");
	struct node second = node_open_at(NULL, "localhost");

	expect_delivery(pair_open(&first, &second, CCI_CONN_ATTR_RO).client, &second);
}
END_TEST

START_TEST(uri_may_name_a_host)
{
	char address[NODE_URI_BYTES];

	snprintf(address, sizeof(address), "localhost:%s", uri_port(server.uri));
	connect_start(&client, uri_of(own_scheme(), address), CCI_CONN_ATTR_RO, 1, 0);
	expect_delivery(pair_accept(&client, &server, 1).client, &server);
}
END_TEST

void add_endpoint_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "endpoints", setup_nodes, teardown_library);

	tcase_add_loop_test(topic, service_chooses_the_uri, 0, traits.has_ports ? 2 : 1);
	tcase_add_test(topic, service_in_use_is_busy_and_its_owner_is_unharmed);
	tcase_add_test(topic, endpoint_works_without_an_os_handle);
	tcase_add_test(topic, empty_or_foreign_uri_is_refused_by_the_call);
	if (!traits.has_ports) {
		tcase_add_test(topic, uri_names_the_transport_host_process_and_endpoint);
		return;
	}
	tcase_add_test(topic, uri_names_the_transport_host_and_port);
	tcase_add_test(topic, service_with_an_impossible_port_is_invalid);
	tcase_add_test(topic, malformed_host_or_port_is_refused_by_the_call);

	topic = runner_add_topic(suite, "host-names", setup_localhost, teardown_library);
	tcase_add_test(topic, bare_host_name_as_a_service_takes_any_port);
	tcase_add_test(topic, uri_may_name_a_host);
}
