/* From keys and variables to devices. */
#include "load.h"

#include <net/if.h>
#include <stdlib.h>

START_TEST(the_sample_works_as_it_is)
{
	const struct device *tuned;

	load_quietly(read_text(SOURCE_ROOT "/config.ini.sample"));
	ck_assert_str_eq(device_names(), "local tuned");
	tuned = device_at(1);
	ck_assert(device_at(0)->public.up && tuned->public.up);
	ck_assert_str_eq(uri_of(&device_at(0)->binding.address), "sock://127.0.0.1:0");
	ck_assert_str_eq(uri_of(&tuned->binding.address), "sock://127.0.0.1:0");
	ck_assert(tuned->mtu_is_configured);
	ck_assert_uint_eq(tuned->binding.mtu, 1500);
	ck_assert_uint_eq(tuned->binding.socket_buffer_bytes, 2 << 20);
	ck_assert_uint_eq(tuned->public.max_send_size, 8192);
	ck_assert_uint_eq(tuned->connect_timeout_ns, 2500000000);
	ck_assert_uint_eq(tuned->linger_ns, 10000000000);
	ck_assert_uint_eq(tuned->limits.max_connections, 10000);
	ck_assert_uint_eq(tuned->limits.max_pending, 1000);
	ck_assert_uint_eq(tuned->limits.reassembly_bytes, 16 << 20);
	assert_contains(joined_arguments(tuned), "|greeting=hello # not a comment");
}
END_TEST

START_TEST(the_manual_has_a_row_for_every_key_of_the_core)
{
	const char *manual = read_text(SOURCE_ROOT "/docs/configuration.md");
	cci_setting_t *const *setting;

	load_text("[a]\ntransport = absent\n");
	setting = catalog_transports(catalog)[1]->settings;
	ck_assert_ptr_nonnull(*setting);
	for (; *setting; setting++) {
		char row[80];

		snprintf(row, sizeof(row), "\n| `%s` |", (*setting)->key);
		assert_contains(manual, row);
	}
}
END_TEST

START_TEST(unset_keys_have_their_defaults)
{
	const struct device *device = load_quietly(LOOPBACK_DEVICE);

	ck_assert_str_eq(device->public.transport, "sock");
	ck_assert_str_eq(device->public.info, "127.0.0.1 on lo");
	ck_assert_uint_eq(device->public.max_send_size, 65536);
	ck_assert_uint_eq(device->public.rate, 0);
	ck_assert_uint_eq(device->public.pci.domain & device->public.pci.func, UINT32_MAX);
	ck_assert_uint_eq(device->binding.interface_index, if_nametoindex("lo"));
	ck_assert_uint_eq(device->binding.socket_buffer_bytes, 4 << 20);
	ck_assert(!device->mtu_is_configured);
	ck_assert_uint_eq(device->connect_timeout_ns, 0);
	ck_assert_uint_eq(device->limits.max_connections, 1048576);
	ck_assert_uint_eq(device->limits.max_pending, 16384);
	ck_assert_uint_eq(device->limits.reassembly_bytes, 64 << 20);
	ck_assert_uint_eq(device->binding.values[0].number, 5000000);
	ck_assert_ptr_null(device->binding.values[1].text);
}
END_TEST

START_TEST(a_plugin_gets_the_values_of_its_own_keys)
{
	const struct device *device = load_quietly(LOOPBACK_DEVICE "Pause = 2us\nlabel = Hi\n");

	ck_assert_uint_eq(device->binding.values[0].number, 2000);
	ck_assert_str_eq(device->binding.values[1].text, "Hi");
}
END_TEST

START_TEST(a_plugin_keeps_its_own_key_named_linger)
{
	install_stub("other", "plugins", "cci_ctp_other.so");

	const struct device *device =
		load_quietly("[a]\ntransport=other\ninterface=lo\nlinger=30\n");

	ck_assert_uint_eq(device->binding.values[2].number, 30);
	ck_assert_uint_eq(device->linger_ns, 5000000000);
}
END_TEST

static const char *const lines_like_linger[] = {"finger=1", "longer=x", "linger=30", "Linger=yes",
						"linger="};

START_TEST(a_program_keeps_its_own_key_named_like_linger)
{
	char text[128];

	snprintf(text, sizeof(text), LOOPBACK_DEVICE "%s\n", lines_like_linger[_i]);
	ck_assert_int_eq(load_text(text), CCI_SUCCESS);
	ck_assert_str_eq(device_at(0)->public.conf_argv[2], lines_like_linger[_i]);
	ck_assert_uint_eq(device_at(0)->linger_ns, 5000000000);
	assert_contains(logged, "warning: test.ini:4: ");
}
END_TEST

START_TEST(udp_means_sock_and_names_have_any_case)
{
	const struct device *device = load_quietly("[a]\ntransport = UDP\ninterface = LO\n");

	ck_assert_str_eq(device->public.transport, "sock");
	ck_assert(device->public.up);
}
END_TEST

START_TEST(ip_wins_over_interface_and_may_be_a_name)
{
	const struct device *device =
		load_quietly("[a]\ntransport = sock\nip = localhost\ninterface = absent0\n");

	ck_assert_str_eq(uri_of(&device->advertised), "sock://127.0.0.1:0");
	ck_assert_str_eq(find_setting(device->settings, "interface")->value, "lo");
}
END_TEST

START_TEST(the_default_comes_first_and_the_rest_by_priority)
{
	load_quietly("[low]\ntransport=sock\ninterface=lo\npriority=1\n"
		     "[even1]\ntransport=sock\ninterface=lo\n"
		     "[chosen]\ntransport=sock\ninterface=lo\npriority=0\ndefault=1\n"
		     "[high]\ntransport=sock\ninterface=lo\npriority=100\ndefault=0\n"
		     "[even2]\ntransport=sock\ninterface=lo\n");
	ck_assert_str_eq(device_names(), "chosen high even1 even2 low");
}
END_TEST

START_TEST(a_device_that_this_host_lacks_is_down_and_its_priority_passes_on)
{
	ck_assert_int_eq(load_text("[fast]\ntransport=sock\ninterface=absent0\n"
				   "priority=90\n" LOOPBACK_DEVICE),
			 CCI_SUCCESS);
	ck_assert_str_eq(device_names(), "local fast");
	ck_assert(!device_at(1)->public.up);
	ck_assert_str_eq(device_at(1)->public.info, "this host has no interface absent0");
	assert_contains(logged, "warning: test.ini:3: device fast is down: this host has no");
	ck_assert_str_eq(error_last(), "");
}
END_TEST

static const char *const lost_defaults[][2] = {
	{"[fast]\ntransport=sock\ninterface=absent0\ndefault=yes\n", "no interface absent0"},
	{"[fast]\ntransport=gni\ndefault=yes\n", "there is no cci_ctp_gni.so"},
};

START_TEST(only_a_marked_device_stands_in_for_the_default)
{
	char text[256];

	snprintf(text, sizeof(text), LOOPBACK_DEVICE "%s", lost_defaults[_i][0]);
	ck_assert_int_eq(load_text(text), CCI_SUCCESS);
	ck_assert_str_eq(device_names(), "fast local");
	ck_assert(!device_at(0)->public.up);
	assert_contains(device_at(0)->public.info, lost_defaults[_i][1]);
	assert_contains(logged, "warning: the default device, fast, is down");

	snprintf(text, sizeof(text),
		 "%s" LOOPBACK_DEVICE "[spare]\ntransport=sock\ninterface=lo\ndefault=yes\n",
		 lost_defaults[_i][0]);
	ck_assert_int_eq(load_text(text), CCI_SUCCESS);
	ck_assert_str_eq(device_at(0)->public.name, "spare");
}
END_TEST

START_TEST(the_first_marked_device_that_is_up_is_the_default)
{
	load_quietly(LOOPBACK_DEVICE
		     "default=1\n[b]\ntransport=sock\ninterface=lo\ndefault=1\npriority=90");
	ck_assert_str_eq(device_names(), "local b");
}
END_TEST

START_TEST(variables_may_spell_sock_as_udp)
{
	setenv("CCI_UDP_IP", "127.0.0.5", 1);
	ck_assert_str_eq(load_quietly(LOOPBACK_DEVICE)->public.info, "127.0.0.5 on lo");
}
END_TEST

START_TEST(every_line_reaches_conf_argv_and_the_last_value_counts)
{
	ck_assert_int_eq(load_text(LOOPBACK_DEVICE "peer=a\nPORT=1\npeer=b\nport=2\n"),
			 CCI_SUCCESS);
	ck_assert_str_eq(joined_arguments(device_at(0)),
			 "transport=sock|ip=127.0.0.1|peer=a|port=1|peer=b|port=2");
	ck_assert_str_eq(uri_of(&device_at(0)->binding.address), "sock://127.0.0.1:2");
	ck_assert_str_eq(logged, "cci: warning: test.ini:7: port is also set at test.ini:5; the "
				 "later value counts\n");
}
END_TEST

static const char *const errors[][2] = {
	{LOOPBACK_DEVICE "port = 77100", "test.ini:4: port = 77100 is out of range (0-65535)"},
	{LOOPBACK_DEVICE "priority = 101", "test.ini:4: priority = 101 is out of range (0-100)"},
	{LOOPBACK_DEVICE "mss = 0", "test.ini:4: mss = 0 is out of range"},
	{LOOPBACK_DEVICE "reassembly_memory = 64", "is out of range (1 MiB to 1 TiB)"},
	{LOOPBACK_DEVICE "connect_timeout = 5", "test.ini:4: connect_timeout = 5 needs a unit"},
	{LOOPBACK_DEVICE "pause = 2s", "test.ini:4: pause = 2s is out of range (0 to 1s)"},
	{LOOPBACK_DEVICE "port = # later", "test.ini:4: port has no value"},
	{LOOPBACK_DEVICE "interface = ''", "test.ini:4: interface has no value"},
	{"[a]\ntransport = sock\nip = 127.1", "test.ini:3: ip = 127.1 does not have a valid IPv4"},
	{LOOPBACK_DEVICE "[empty]", "test.ini:4: device empty has no transport"},
	{"[a]\ntransport = sock, tcp", "test.ini:2: transport = sock, tcp is not a transport's"},
	{"[a]\ntransport =", "test.ini:2: transport has no value"},
	{"[a]\ntrasnport = sock", "test.ini:2: device a has no transport; is trasnport a typo"},
};

START_TEST(a_wrong_value_fails_with_file_line_and_cause)
{
	ck_assert_int_eq(load_text(errors[_i][0]), CCI_EINVAL);
	assert_contains(error_last(), errors[_i][1]);
	assert_contains(logged, errors[_i][1]);
}
END_TEST

static const char *const warnings[][3] = {
	{LOOPBACK_DEVICE "prot = 1", "local",
	 "test.ini:4: prot is not a key of sock; did you mean port?"},
	{LOOPBACK_DEVICE "puase = 1", "local", "did you mean pause?"},
	{LOOPBACK_DEVICE LOOPBACK_DEVICE, "local local",
	 "test.ini:4: line 1 also has a device local"},
	{"[cray]\ntransport = gni\nmtu = 128\n" LOOPBACK_DEVICE, "local",
	 "test.ini:1: skipping device cray, as transport gni is unavailable: there is no "
	 "cci_ctp_gni.so"},
	{"[cray]\ntransport = gni\n", "", "there is no device"},
};

START_TEST(a_likely_mistake_gets_a_warning)
{
	ck_assert_int_eq(load_text(warnings[_i][0]), CCI_SUCCESS);
	ck_assert_str_eq(device_names(), warnings[_i][1]);
	assert_contains(logged, warnings[_i][2]);
}
END_TEST

START_TEST(variables_override_the_file_and_settings_name_each_origin)
{
	const struct device *device;
	cci_setting_t *bufsize;

	setenv("CCI_SOCK_BUFSIZE", " 1024k ", 1);
	setenv("CCI_SOCK_PAUSE", "1s", 1);
	setenv("CCI_SOCK_PORT", "", 1);
	setenv("CCI_OTHER_PORT", "9", 1);
	device = load_quietly(LOOPBACK_DEVICE "bufsize = 1\nport = 7\n");
	ck_assert_uint_eq(device->binding.socket_buffer_bytes, 1 << 20);
	ck_assert_uint_eq(device->binding.values[0].number, 1000000000);
	ck_assert_str_eq(uri_of(&device->binding.address), "sock://127.0.0.1:7");

	bufsize = find_setting(device->settings, "bufsize");
	ck_assert_str_eq(bufsize->value, "1 MiB");
	ck_assert_str_eq(bufsize->origin, "CCI_SOCK_BUFSIZE");
	ck_assert_str_eq(bufsize->type, "size");
	ck_assert_str_eq(bufsize->range, "0 to 1 GiB");
	ck_assert_str_eq(bufsize->default_value, "4 MiB");
	ck_assert_str_eq(find_setting(device->settings, "port")->origin, "test.ini:5");
	ck_assert_str_eq(find_setting(device->settings, "mtu")->origin, "discovered");
	ck_assert_str_eq(find_setting(device->settings, "mss")->origin, "default");
}
END_TEST

START_TEST(an_interface_from_the_environment_wins_over_the_files_ip)
{
	setenv("CCI_SOCK_INTERFACE", "lo", 1);
	ck_assert_str_eq(load_quietly("[a]\ntransport=sock\nip=127.0.0.9\n")->public.info,
			 "127.0.0.1 on lo");
	setenv("CCI_SOCK_IP", "127.0.0.5", 1);
	ck_assert_str_eq(load_quietly(LOOPBACK_DEVICE)->public.info, "127.0.0.5 on lo");
}
END_TEST

START_TEST(a_wrong_variable_is_named)
{
	setenv("CCI_SOCK_BUFSIZ", "1", 1);
	setenv("CCI_SOCK_TRANSPORT", "tcp", 1);
	ck_assert_int_eq(load_text(LOOPBACK_DEVICE), CCI_SUCCESS);
	assert_contains(logged,
			"CCI_SOCK_BUFSIZ overrides nothing; did you mean CCI_SOCK_BUFSIZE?");
	assert_contains(logged, "CCI_SOCK_TRANSPORT overrides nothing");
	setenv("CCI_SOCK_MTU", "100", 1);
	ck_assert_int_eq(load(), CCI_EINVAL);
	assert_contains(logged, "CCI_SOCK_MTU: mtu = 100 is out of range");
}
END_TEST

int main(void)
{
	TCase *tests = load_case("config");

	tcase_add_test(tests, the_sample_works_as_it_is);
	tcase_add_test(tests, the_manual_has_a_row_for_every_key_of_the_core);
	tcase_add_test(tests, unset_keys_have_their_defaults);
	tcase_add_test(tests, a_plugin_gets_the_values_of_its_own_keys);
	tcase_add_test(tests, a_plugin_keeps_its_own_key_named_linger);
	tcase_add_loop_test(tests, a_program_keeps_its_own_key_named_like_linger, 0,
			    COUNT(lines_like_linger));
	tcase_add_test(tests, udp_means_sock_and_names_have_any_case);
	tcase_add_test(tests, ip_wins_over_interface_and_may_be_a_name);
	tcase_add_test(tests, the_default_comes_first_and_the_rest_by_priority);
	tcase_add_test(tests, a_device_that_this_host_lacks_is_down_and_its_priority_passes_on);
	tcase_add_loop_test(tests, only_a_marked_device_stands_in_for_the_default, 0,
			    COUNT(lost_defaults));
	tcase_add_test(tests, the_first_marked_device_that_is_up_is_the_default);
	tcase_add_test(tests, variables_may_spell_sock_as_udp);
	tcase_add_test(tests, every_line_reaches_conf_argv_and_the_last_value_counts);
	tcase_add_loop_test(tests, a_wrong_value_fails_with_file_line_and_cause, 0, COUNT(errors));
	tcase_add_loop_test(tests, a_likely_mistake_gets_a_warning, 0, COUNT(warnings));
	tcase_add_test(tests, variables_override_the_file_and_settings_name_each_origin);
	tcase_add_test(tests, an_interface_from_the_environment_wins_over_the_files_ip);
	tcase_add_test(tests, a_wrong_variable_is_named);
	return fixture_run("config", tests);
}
