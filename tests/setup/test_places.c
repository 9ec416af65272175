/* Where configured devices and services end up on a host with several addresses. */
#include "../support/families.h"
#include "core/uri.h"
#include "namespace.h"

#include <net/if.h>

static const struct device *device_with(const char *lines)
{
	char text[256];

	snprintf(text, sizeof(text), "[a]\ntransport = sock\n%s\n", lines);
	ck_assert_int_eq(load_text(text), CCI_SUCCESS);
	return device_at(0);
}

static void assert_placed(const char *lines, const char *bound, const char *advertised)
{
	const struct device *device = device_with(lines);

	ck_assert_msg(device->public.up, "%s", logged);
	ck_assert_str_eq(uri_of(&device->binding.address), bound);
	ck_assert_str_eq(uri_of(&device->advertised), advertised);
}

static void assert_down(const char *lines, const char *cause)
{
	const struct device *device = device_with(lines);

	ck_assert(!device->public.up);
	assert_contains(device->public.info, cause);
	assert_contains(logged, cause);
}

START_TEST(no_place_means_the_default_route_then_any_interface_then_loopback)
{
	make_typical_host();
	assert_placed("", "sock://192.0.2.10:0", "sock://192.0.2.10:0");
	ip("route del default\nroute add unreachable default\nroute add blackhole ::/0\n");
	assert_placed("", "sock://172.17.0.1:0", "sock://172.17.0.1:0");
	ip("link set bridge0 down\nlink set eth0 down\n");
	assert_placed("", "sock://127.0.0.1:0", "sock://127.0.0.1:0");
	ip("link set lo down\n");
	assert_down("", "no usable interface, and loopback is down");
}
END_TEST

START_TEST(a_wildcard_advertises_the_default_routes_address)
{
	make_typical_host();
	assert_placed("ip = 0.0.0.0", "sock://0.0.0.0:0", "sock://192.0.2.10:0");
	ck_assert_uint_eq(device_at(0)->binding.mtu, 9000);
	assert_placed("ip = ::\nport = 9", "sock://[::]:9", "sock://192.0.2.10:0");
	ip("route del default\nroute add default via 2001:db8::1\n");
	assert_placed("ip = ::", "sock://[::]:0", "sock://[2001:db8::10]:0");
	assert_placed("ip = 0.0.0.0", "sock://0.0.0.0:0", "sock://172.17.0.1:0");
}
END_TEST

START_TEST(any_address_of_the_host_can_be_named)
{
	make_typical_host();
	assert_placed("ip = 192.0.2.11", "sock://192.0.2.11:0", "sock://192.0.2.11:0");
	assert_placed("ip = [2001:db8::10]", "sock://[2001:db8::10]:0", "sock://[2001:db8::10]:0");
	assert_placed("ip = dual", "sock://192.0.2.10:0", "sock://192.0.2.10:0");
	ip("address flush dev eth0 to 192.0.2.0/24\n");
	assert_placed("ip = dual", "sock://[2001:db8::10]:0", "sock://[2001:db8::10]:0");
}
END_TEST

START_TEST(a_link_local_address_is_bound_with_its_scope)
{
	static const char *const cases[][2] = {
		{"ip = fe80::10", "eth0"},	  {"ip = fe80::20%port0", "port0"},
		{"ip = fe80::20%port1", "port1"}, {"ip = fe80::20\ninterface = port1", "port1"},
		{"interface = port0", "port0"},
	};

	make_typical_host();
	for (int i = 0; i < COUNT(cases); i++) {
		const struct device *device = device_with(cases[i][0]);

		ck_assert(device->public.up);
		ck_assert_uint_eq(device->binding.address.v6.sin6_scope_id,
				  if_nametoindex(cases[i][1]));
		ck_assert_ptr_null(strchr(uri_of(&device->advertised), '%'));
	}
}
END_TEST

START_TEST(a_place_that_the_host_lacks_makes_the_device_down)
{
	make_typical_host();
	ip("link add idle0 type veth peer name idle1\n"
	   "address add 203.0.113.1/24 dev idle0\nlink set idle0 up\n"
	   "link add bare0 mtu 1000 type veth peer name bare1\n"
	   "link set bare0 up\nlink set bare1 up\n");
	assert_down("ip = 192.0.2.99", "no interface of this host has the address 192.0.2.99");
	assert_down("ip = elsewhere", "elsewhere is 198.51.100.1, which no interface");
	assert_down("ip = unknown", "cannot resolve unknown");
	assert_down("ip = 203.0.113.1", "interface idle0 is down or has no carrier");
	assert_down("interface = idle1", "interface idle1 is down");
	assert_down("interface = bare0", "interface bare0 has no IP address");
}
END_TEST

START_TEST(a_service_moves_the_endpoint_to_another_interface)
{
	union cci_ctp_address advertised;
	struct cci_ctp_binding binding;
	const struct device *device;

	make_typical_host();
	device = device_with("ip = ::1");
	ck_assert_int_eq(uri_bind_service(device, "dual:80", &binding, &advertised), CCI_SUCCESS);
	ck_assert_str_eq(uri_of(&binding.address), "sock://[2001:db8::10]:80");
	ck_assert_uint_eq(binding.interface_index, if_nametoindex("eth0"));
	ck_assert_uint_eq(binding.mtu, 9000);
	ck_assert_int_eq(uri_bind_service(device, "::", &binding, &advertised), CCI_SUCCESS);
	ck_assert_str_eq(uri_of(&advertised), "sock://192.0.2.10:0");
	ck_assert_int_eq(uri_bind_service(device, "elsewhere", &binding, &advertised),
			 CCI_EADDRNOTAVAIL);
	assert_contains(error_last(), "cannot listen at elsewhere");
}
END_TEST

START_TEST(a_peers_name_resolves_to_a_family_that_can_be_reached)
{
	static const char *const cases[][2] = {{"ip = 127.0.0.1", "sock://192.0.2.10:1"},
					       {"ip = ::1", "sock://[2001:db8::10]:1"},
					       {"ip = ::", "sock://192.0.2.10:1"}};
	union cci_ctp_address peer;

	make_typical_host();
	for (int i = 0; i < COUNT(cases); i++) {
		const struct cci_ctp_binding *local = &device_with(cases[i][0])->binding;

		ck_assert_int_eq(uri_resolve("sock://dual:1", "sock", local, &peer), CCI_SUCCESS);
		ck_assert_str_eq(uri_of(&peer), cases[i][1]);
		ck_assert_int_eq(uri_resolve("sock://unknown:1", "sock", local, &peer),
				 CCI_EADDRNOTAVAIL);
		assert_contains(error_last(), "cannot resolve unknown");
	}
}
END_TEST

START_TEST(places_are_the_same_where_netlink_is_forbidden)
{
	make_typical_host();
	ip("link add bare0 type veth peer name bare1\nlink set bridge0 down\n");
	forbid_family(AF_NETLINK);
	assert_placed("", "sock://192.0.2.10:0", "sock://192.0.2.10:0");
	assert_placed("interface = eth0", "sock://192.0.2.10:0", "sock://192.0.2.10:0");
	ck_assert_uint_eq(device_at(0)->binding.mtu, 9000);
	assert_placed("ip = 192.0.2.11", "sock://192.0.2.11:0", "sock://192.0.2.11:0");
	assert_placed("ip = 2001:db8::10", "sock://[2001:db8::10]:0", "sock://[2001:db8::10]:0");
	ck_assert_uint_eq(device_with("ip = fe80::20%port1")->binding.interface_index,
			  if_nametoindex("port1"));
	assert_down("ip = 172.17.0.1", "interface bridge0 is down");
	assert_down("interface = bare0", "interface bare0 is down");
}
END_TEST

int main(void)
{
	const TTest *tests[] = {
		no_place_means_the_default_route_then_any_interface_then_loopback,
		a_wildcard_advertises_the_default_routes_address,
		any_address_of_the_host_can_be_named,
		a_link_local_address_is_bound_with_its_scope,
		a_place_that_the_host_lacks_makes_the_device_down,
		a_service_moves_the_endpoint_to_another_interface,
		a_peers_name_resolves_to_a_family_that_can_be_reached,
		places_are_the_same_where_netlink_is_forbidden,
	};

	return namespace_run("places", tests, COUNT(tests));
}
