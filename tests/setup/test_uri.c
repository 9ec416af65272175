/* URIs and services. The only name here is localhost. */
#include "core/host.h"
#include "core/uri.h"
#include "load.h"
#include "sys/address.h"

enum {
	LOCAL_INDEX = 4242
};

static cci_status_t resolve(const char *uri, const char *local_host, union cci_ctp_address *peer)
{
	struct cci_ctp_binding local = {.interface_index = LOCAL_INDEX};
	struct host host;

	ck_assert_ptr_null(host_parse(local_host, strlen(local_host), &host));
	local.address = host.literal;
	return uri_resolve(uri, "sock", &local, peer);
}

static const struct {
	const char *uri, *local, *peer;
	sa_family_t family;
} reachable[] = {
	{"sock://192.0.2.1:5000", "127.0.0.1", "sock://192.0.2.1:5000", AF_INET},
	{"SOCK://localhost:065535", "0.0.0.0", "sock://127.0.0.1:65535", AF_INET},
	{"sock://[2001:DB8:0::1]:1", "::1", "sock://[2001:db8::1]:1", AF_INET6},
	{"sock://[::ffff:192.0.2.1]:1", "127.0.0.1", "sock://192.0.2.1:1", AF_INET},
	{"sock://192.0.2.1:1", "::", "sock://192.0.2.1:1", AF_INET6},
	{"sock://[::1]:1", "::", "sock://[::1]:1", AF_INET6},
};

START_TEST(a_peer_has_the_family_of_the_local_socket)
{
	union cci_ctp_address peer;

	ck_assert_int_eq(resolve(reachable[_i].uri, reachable[_i].local, &peer), CCI_SUCCESS);
	ck_assert_str_eq(uri_of(&peer), reachable[_i].peer);
	ck_assert_int_eq(peer.any.sa_family, reachable[_i].family);
}
END_TEST

START_TEST(a_peer_of_the_other_family_is_not_available)
{
	union cci_ctp_address peer;

	ck_assert_int_eq(resolve("sock://[::1]:1", "0.0.0.0", &peer), CCI_EADDRNOTAVAIL);
	assert_contains(error_last(), "sock://[::1]:1: the endpoint is IPv4 and the peer is not");
	ck_assert_int_eq(resolve("sock://127.0.0.1:1", "::1", &peer), CCI_EADDRNOTAVAIL);
}
END_TEST

START_TEST(a_malformed_uri_is_refused_with_the_cause)
{
	static const char *const cases[][2] = {
		{"", "has no scheme"},
		{"127.0.0.1:1", "has no scheme"},
		{"tcp://127.0.0.1:1", "another transport"},
		{"socks://127.0.0.1:1", "another transport"},
		{"soc://127.0.0.1:1", "another transport"},
		{"sock://", "has no port"},
		{"sock://127.0.0.1", "has no port"},
		{"sock://[::1]", "has no port"},
		{"sock://[::1:1", "has no port"},
		{"sock://:1", "has no host"},
		{"sock://[]:1", "has no host"},
		{"sock://::1:1", "needs brackets"},
		{"sock://127.0.0.1:", "not a number"},
		{"sock://127.0.0.1:-1", "not a number"},
		{"sock://127.0.0.1:1\n", "not a number"},
		{"sock://127.0.0.1:0", "port 0"},
		{"sock://127.0.0.1:65536", "above 65535"},
		{"sock://127.0.0.1:4294967297", "above 65535"},
		{"sock://127.1:1", "valid IPv4"},
		{"sock://0177.0.0.1:1", "valid IPv4"},
		{"sock://0x7f000001:1", "valid IPv4"},
		{"sock://[127.0.0.1]:1", "valid IPv6"},
		{"sock://[fe80::1%]:1", "no interface name"},
		{"sock://me@localhost:1", "host name"},
		{"sock://.localhost:1", "host name"},
		{"sock://0.0.0.0:1", "wildcard"},
	};
	union cci_ctp_address peer;

	for (int i = 0; i < COUNT(cases); i++) {
		ck_assert_msg(resolve(cases[i][0], "127.0.0.1", &peer) == CCI_EINVAL, "%s",
			      cases[i][0]);
		assert_contains(error_last(), cases[i][1]);
	}
}
END_TEST

START_TEST(a_very_long_uri_still_gets_its_cause)
{
	union cci_ctp_address peer;
	char uri[5000];

	snprintf(uri, sizeof(uri), "sock://%04000d:1", 0);
	ck_assert_int_eq(resolve(uri, "127.0.0.1", &peer), CCI_EINVAL);
	assert_contains(error_last(), "too long");
}
END_TEST

START_TEST(a_link_local_peer_gets_a_scope_that_is_never_printed)
{
	union cci_ctp_address peer;

	ck_assert_int_eq(resolve("sock://[fe80::1]:1", "::", &peer), CCI_SUCCESS);
	ck_assert_uint_eq(peer.v6.sin6_scope_id, LOCAL_INDEX);
	ck_assert_int_eq(resolve("sock://[fe80::1%lo]:1", "::", &peer), CCI_SUCCESS);
	ck_assert_uint_eq(peer.v6.sin6_scope_id, if_nametoindex("lo"));
	ck_assert_str_eq(uri_of(&peer), "sock://[fe80::1]:1");
	ck_assert_int_eq(resolve("sock://[fe80::1%1]:1", "::", &peer), CCI_SUCCESS);
	ck_assert_uint_eq(peer.v6.sin6_scope_id, 1);
	ck_assert_int_eq(resolve("sock://[2001:db8::1%lo]:1", "::", &peer), CCI_SUCCESS);
	ck_assert_uint_eq(peer.v6.sin6_scope_id, 0);
	ck_assert_int_eq(resolve("sock://[fe80::1%absent0]:1", "::", &peer), CCI_EADDRNOTAVAIL);
	assert_contains(error_last(), "this host has no interface absent0");
}
END_TEST

START_TEST(any_address_survives_formatting_and_resolving)
{
	uint64_t state = 1;

	for (int i = 0; i < 2000; i++) {
		union cci_ctp_address address = {.v6 = {.sin6_family = i % 2 ? AF_INET : AF_INET6}};
		uint8_t *bytes =
			i % 2 ? (uint8_t *)&address.v4.sin_addr : address.v6.sin6_addr.s6_addr;
		union cci_ctp_address peer;

		/* Many zeros, for the runs that IPv6 abbreviates. */
		for (int j = 0; j < (i % 2 ? 4 : 16); j++)
			bytes[j] = random_below(&state, 3) ? 0 : (uint8_t)random_below(&state, 255);
		if (address_is_wildcard(&address))
			continue;
		address_set_port(&address, (uint16_t)(1 + random_below(&state, UINT16_MAX)));
		ck_assert_msg(resolve(uri_of(&address), i % 2 ? "0.0.0.0" : "::", &peer) == 0 &&
				      address_same_host(&address, &peer) &&
				      address_port(&address) == address_port(&peer),
			      "%s", uri_of(&address));
	}
}
END_TEST

static const char *const services[][2] = {
	{NULL, "sock://127.0.0.2:7"},
	{"", "sock://127.0.0.2:7"},
	{"5000", "sock://127.0.0.2:5000"},
	{":5000", "sock://127.0.0.2:5000"},
	{"0", "sock://127.0.0.2:0"},
	{"localhost", "sock://127.0.0.1:0"},
	{"127.9.9.9:80", "sock://127.9.9.9:80"},
};

START_TEST(a_service_replaces_the_port_and_perhaps_the_host)
{
	const struct device *device =
		load_quietly("[a]\ntransport=sock\nip=127.0.0.2\nport=7\nmtu=1400\n");
	union cci_ctp_address advertised;
	struct cci_ctp_binding binding;

	ck_assert_int_eq(uri_bind_service(device, services[_i][0], &binding, &advertised), 0);
	ck_assert_str_eq(uri_of(&binding.address), services[_i][1]);
	ck_assert(address_same_host(&advertised, &binding.address));
	ck_assert_uint_eq(binding.mtu, 1400);
	ck_assert_ptr_eq(binding.values, device->binding.values);
}
END_TEST

START_TEST(a_malformed_service_is_refused)
{
	static const char *const malformed[] = {
		"65536", "-1", ":", "localhost:", "localhost:http", "a b", "sock://localhost:1"};
	const struct device *device = load_quietly(LOOPBACK_DEVICE);
	union cci_ctp_address advertised;
	struct cci_ctp_binding binding;

	for (int i = 0; i < COUNT(malformed); i++) {
		ck_assert_int_eq(uri_bind_service(device, malformed[i], &binding, &advertised),
				 CCI_EINVAL);
		assert_contains(error_last(), malformed[i]);
	}
}
END_TEST

int main(void)
{
	TCase *tests = load_case("uri");

	tcase_add_loop_test(tests, a_peer_has_the_family_of_the_local_socket, 0, COUNT(reachable));
	tcase_add_test(tests, a_peer_of_the_other_family_is_not_available);
	tcase_add_test(tests, a_malformed_uri_is_refused_with_the_cause);
	tcase_add_test(tests, a_very_long_uri_still_gets_its_cause);
	tcase_add_test(tests, a_link_local_peer_gets_a_scope_that_is_never_printed);
	tcase_add_test(tests, any_address_survives_formatting_and_resolving);
	tcase_add_loop_test(tests, a_service_replaces_the_port_and_perhaps_the_host, 0,
			    COUNT(services));
	tcase_add_test(tests, a_malformed_service_is_refused);
	return fixture_run("uri", tests);
}
