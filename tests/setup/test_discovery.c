/* The devices of hosts that have no config file. */
#include "namespace.h"

#include <net/if.h>
#include <stdlib.h>

static bool is_privileged;

/* As libc's behaves in a set-user-ID program, except that the stubs can still be found. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc declares it */
char *secure_getenv(const char *name)
{
	return is_privileged && strcmp(name, "CCI_PLUGIN_PATH") != 0 ? NULL : getenv(name);
}

static void assert_discovered(const char *names)
{
	setenv("CCI_CTP", "^auto", 0);
	ck_assert_int_eq(load(), CCI_SUCCESS);
	ck_assert_str_eq(device_names(), names);
}

START_TEST(the_default_route_comes_first_and_loopback_last)
{
	const struct device *eth0;

	make_typical_host();
	setenv("CCI_CONFIG", "", 1);
	assert_discovered("eth0 bridge0 lo");
	ck_assert_str_eq(logged, "");
	eth0 = device_at(0);
	ck_assert(eth0->public.up);
	ck_assert_str_eq(eth0->public.info, "192.0.2.10 on eth0 (default route)");
	ck_assert_str_eq(joined_arguments(eth0), "transport=sock|interface=eth0");
	ck_assert_str_eq(uri_of(&eth0->binding.address), "sock://192.0.2.10:0");
	ck_assert_str_eq(find_setting(eth0->settings, "ip")->origin, "discovered");
	ck_assert_uint_eq(eth0->binding.interface_index, if_nametoindex("eth0"));
	ck_assert_uint_eq(eth0->binding.mtu, 9000);
	ck_assert_uint_eq(eth0->public.rate, 10000000000); /* what every veth claims */
	ck_assert_uint_eq(eth0->public.pci.bus, UINT32_MAX);
}
END_TEST

START_TEST(the_cheapest_default_route_counts)
{
	make_typical_host();
	ip("route add default via 172.17.0.9 metric 200\nroute add 0.0.0.0/1 via 172.17.0.9\n");
	assert_discovered("eth0 bridge0 lo");
	ip("route add default via 172.17.0.9 metric 99\n");
	assert_discovered("bridge0 eth0 lo");
}
END_TEST

START_TEST(an_ipv6_only_interface_can_be_the_default)
{
	make_typical_host();
	ip("address flush dev eth0 to 192.0.2.0/24\n");
	assert_discovered("bridge0 eth0 lo");
	ip("route add default via 2001:db8::1\n");
	assert_discovered("eth0 bridge0 lo");
	ck_assert_str_eq(uri_of(&device_at(0)->advertised), "sock://[2001:db8::10]:0");
}
END_TEST

START_TEST(an_interface_that_is_down_is_left_out)
{
	make_typical_host();
	ip("link set eth0 down\n");
	assert_discovered("bridge0 lo");
}
END_TEST

START_TEST(a_host_with_nothing_up_has_no_device_and_says_so)
{
	assert_discovered("");
	assert_contains(logged, "there is no device");
	ip("link set lo up mtu 100000\n");
	assert_discovered("lo");
	ck_assert_uint_eq(device_at(0)->binding.mtu, 65536);
}
END_TEST

START_TEST(each_transport_has_each_interface)
{
	make_typical_host();
	install_stub("other", "plugins", "cci_ctp_other.so");
	install_stub("picky", "plugins", "cci_ctp_picky.so");
	assert_discovered("eth0 eth0 bridge0 bridge0 lo lo");
	ck_assert_str_eq(device_at(0)->public.transport, "other");
	ck_assert_str_eq(device_at(1)->public.transport, "sock");
	setenv("CCI_SOCK_PRIORITY", "51", 1);
	assert_discovered("eth0 bridge0 lo eth0 bridge0 lo");
	ck_assert_str_eq(device_at(0)->public.transport, "sock");
}
END_TEST

START_TEST(variables_apply_to_discovered_devices)
{
	make_typical_host();
	setenv("CCI_SOCK_MTU", "1280", 1);
	setenv("CCI_SOCK_DEFAULT", "yes", 1);
	assert_discovered("eth0 bridge0 lo");
	ck_assert_str_eq(logged, "");
	ck_assert_uint_eq(device_at(2)->binding.mtu, 1280);
	setenv("CCI_SOCK_MTU", "tiny", 1);
	ck_assert_int_eq(load(), CCI_EINVAL);
}
END_TEST

START_TEST(a_variable_that_places_the_transport_leaves_one_device)
{
	make_typical_host();
	setenv("CCI_SOCK_INTERFACE", "bridge0", 1);
	assert_discovered("bridge0");
	unsetenv("CCI_SOCK_INTERFACE");
	setenv("CCI_SOCK_IP", "192.0.2.11", 1);
	assert_discovered("eth0");
	ck_assert_str_eq(uri_of(&device_at(0)->advertised), "sock://192.0.2.11:0");
	setenv("CCI_SOCK_IP", "192.0.2.99", 1);
	assert_discovered("192.0.2.99");
	assert_contains(logged, "CCI_SOCK_IP: device 192.0.2.99 is down");
}
END_TEST

START_TEST(auto_is_the_default_unless_a_variable_places_another_transport)
{
	make_typical_host();
	setenv("CCI_CTP", "", 1);
	assert_discovered("eth0 eth0 bridge0 bridge0 lo lo");
	ck_assert_str_eq(joined_arguments(device_at(0)), "transport=auto|interface=eth0");
	ck_assert_str_eq(device_at(1)->public.transport, "sock");
	setenv("CCI_CTP", "auto", 1);
	assert_discovered("eth0 eth0 bridge0 bridge0 lo lo");
	setenv("CCI_SOCK_INTERFACE", "lo", 1);
	assert_discovered("lo eth0 bridge0 lo");
	ck_assert_str_eq(device_at(0)->public.transport, "sock");
	setenv("CCI_CTP", "^sock", 1);
	assert_discovered("");
	assert_contains(catalog_transports(catalog)[0]->unavailable_reason, "needs sock or tcp");
}
END_TEST

START_TEST(no_other_network_stands_in_for_the_one_that_a_variable_asks_for)
{
	static const char *const variables[][3] = {
		{"CCI_AUTO_INTERFACE", "absent0", "auto"},
		{"CCI_SOCK_IP", "192.0.2.99", "sock"},
		{"CCI_PICKY_INTERFACE", "bridge0", "picky"},
		{"CCI_PICKY_DEFAULT", "yes", "picky"},
	};

	make_typical_host();
	install_stub("picky", "plugins", "cci_ctp_picky.so");
	for (int i = 0; i < COUNT(variables); i++) {
		setenv(variables[i][0], variables[i][1], 1);
		ck_assert_int_eq(load(), CCI_SUCCESS);
		ck_assert_str_eq(device_at(0)->public.transport, variables[i][2]);
		ck_assert(!device_at(0)->public.up);
		assert_contains(logged, variables[i][0]);
		unsetenv(variables[i][0]);
	}
}
END_TEST

START_TEST(a_key_variable_keeps_a_plugin_that_cannot_encrypt_off_the_network)
{
	make_typical_host();
	setenv("CCI_KEY_FILE", "key", 1);
	ck_assert_int_eq(load(), CCI_EINVAL);
	assert_contains(logged, "CCI_KEY_FILE is set, but auto cannot encrypt");
	ck_assert_int_eq(load_text(LOOPBACK_DEVICE), CCI_SUCCESS);
	ck_assert(!device_at(0)->public.up);
	assert_contains(logged, "CCI_KEY_FILE is set, but sock cannot encrypt");
}
END_TEST

START_TEST(a_privileged_program_does_not_go_on_in_clear_without_its_key_variable)
{
	make_typical_host();
	is_privileged = true;
	setenv("CCI_KEY_FILE", "key", 1);
	ck_assert_int_eq(load(), CCI_EINVAL);
	assert_contains(logged, "CCI_KEY_FILE is set, but a privileged program");
}
END_TEST

START_TEST(auto_gives_each_transport_its_keys)
{
	make_typical_host();
	setenv("CCI_CTP", "", 1);
	setenv("CCI_AUTO_PAUSE", "7ms", 1);
	assert_discovered("eth0 eth0 bridge0 bridge0 lo lo");
	ck_assert_uint_eq(device_at(0)->parts[MEMBER_SOCK].values[0].number, 7000000);
	ck_assert_uint_eq(device_at(1)->binding.values[0].number, 5000000);
}
END_TEST

int main(void)
{
	const TTest *tests[] = {
		the_default_route_comes_first_and_loopback_last,
		the_cheapest_default_route_counts,
		an_ipv6_only_interface_can_be_the_default,
		an_interface_that_is_down_is_left_out,
		a_host_with_nothing_up_has_no_device_and_says_so,
		each_transport_has_each_interface,
		variables_apply_to_discovered_devices,
		a_variable_that_places_the_transport_leaves_one_device,
		auto_is_the_default_unless_a_variable_places_another_transport,
		no_other_network_stands_in_for_the_one_that_a_variable_asks_for,
		a_key_variable_keeps_a_plugin_that_cannot_encrypt_off_the_network,
		a_privileged_program_does_not_go_on_in_clear_without_its_key_variable,
		auto_gives_each_transport_its_keys,
	};

	return namespace_run("discovery", tests, COUNT(tests));
}
