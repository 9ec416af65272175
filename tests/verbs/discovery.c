/* Finding the guest's device, and what is said about it. */
#include "verbs.h"

static cci_device_t *only_verbs_device(void)
{
	cci_device_t *const *devices = NULL;
	cci_device_t *found = NULL;

	library_init();
	EXPECT_OK(cci_get_devices(&devices));
	for (; *devices; devices++) {
		if (strcmp((*devices)->transport, "verbs") != 0)
			continue;
		REQUIRE(!found, "both %s and %s are verbs devices", found->name, (*devices)->name);
		found = *devices;
	}
	REQUIRE(found, "there is no verbs device");
	return found;
}

static void expect_working(cci_device_t *found)
{
	char prefix[NODE_URI_BYTES];

	client = node_open_at(found, NULL);
	server = node_open_at(found, NULL);
	snprintf(prefix, sizeof(prefix), "verbs://%s:", device.ip);
	ck_assert_ptr_eq(strstr(server.uri, prefix), server.uri);
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
}

START_TEST(only_an_interface_with_an_rdma_device_is_discovered)
{
	shell("ip link add plain0 up type dummy; ip address add 192.0.2.1/24 dev plain0");
	EXPECT_SYSCALL(unsetenv("CCI_CONFIG"));
	cci_device_t *found = only_verbs_device();

	assert_contains(found->name, "rdma0");
	expect_working(found);
	shell("ip link delete plain0");
}
END_TEST

START_TEST(interface_key_gives_a_device_that_describes_its_port)
{
	config_add("test", &(struct device_spec){.transport = "verbs"}, "interface = rdma0");
	cci_device_t *found = only_verbs_device();

	assert_contains(found->info, guest_device());
	assert_contains(found->info, strstr(guest_device(), "siw") ? "iWARP" : "RoCE");
	/* The kernel gives the signalling rate, of which the coding takes up to a fifth. */
	ck_assert_double_ge((double)found->rate, 0.79e9 * port_figure("rate"));
	ck_assert_double_le((double)found->rate, 1e9 * port_figure("rate"));
	ck_assert_uint_eq(found->pci.bus, UINT32_MAX);
	expect_working(found);
}
END_TEST

START_TEST(address_without_an_rdma_device_is_down_and_says_why)
{
	cci_endpoint_t *endpoint = NULL;

	config_add("test", &(struct device_spec){"verbs", .ip = "127.0.0.1"}, NULL);
	cci_device_t *found = only_verbs_device();

	ck_assert_uint_eq(found->up, 0);
	ck_assert_int_ne(cci_create_endpoint(found, 0, &endpoint, NULL), CCI_SUCCESS);
	expect_last_error("has no RDMA device");
}
END_TEST

START_TEST(port_key_chooses_the_port)
{
	cci_endpoint_t *endpoint = NULL;

	library_start(&device, "port = 7471");
	server = node_open();
	ck_assert_str_eq(uri_port(server.uri), "7471");
	EXPECT_STATUS(cci_create_endpoint(NULL, 0, &endpoint, NULL), CCI_EBUSY);
	expect_last_error("7471");
}
END_TEST

START_TEST(ipv6_address_serves_too)
{
	shell("ip address add 2001:db8::1/64 dev rdma0 nodad");
	device.ip = "2001:db8::1";
	open_nodes(NULL);
	assert_contains(server.uri, "verbs://[2001:db8::1]:");
	for (int attribute = CCI_CONN_ATTR_RO; attribute <= CCI_CONN_ATTR_UU; attribute++)
		expect_delivery(pair_open(&client, &server, attribute).client, &server);
}
END_TEST

void add_discovery_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "discovery", NULL, teardown_library);

	tcase_add_test(topic, only_an_interface_with_an_rdma_device_is_discovered);
	tcase_add_test(topic, interface_key_gives_a_device_that_describes_its_port);
	tcase_add_test(topic, address_without_an_rdma_device_is_down_and_says_why);
	tcase_add_test(topic, port_key_chooses_the_port);
	tcase_add_test(topic, ipv6_address_serves_too);
}
