/* cci-info, with the real library and always with a config of loopback devices. */
#include "fixture.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LOOPBACK_DEVICE "[local]\ntransport = sock\nip = 127.0.0.1\n"
#define TROUBLED_DEVICES "[gone]\ntransport = sock\ninterface = absent0\n[cray]\ntransport = gni\n"

static int run_info(const char *config, const char *option)
{
	write_text("test.ini", config);
	setenv("CCI_CONFIG", "test.ini", 1);
	return run_program((const char *[]){CCI_INFO, option, NULL});
}

/* Python parses the JSON strictly, and runs the statements with it as "info". */
static void check_json(const char *config, const char *statements)
{
	char script[2048];

	ck_assert_int_eq(run_info(config, "--json"), 0);
	ck_assert_int_eq(rename("stdout", "info.json"), 0);
	snprintf(script, sizeof(script),
		 "import json\ninfo = json.load(open('info.json', encoding='utf-8'))\n%s",
		 statements);
	write_text("check.py", script);
	if (run_program((const char *[]){PYTHON, "check.py", NULL}) != 0)
		ck_abort_msg("%.1500s", read_text("stderr"));
}

START_TEST(the_text_has_devices_limits_values_and_help)
{
	const char *text;

	ck_assert_int_eq(run_info(read_text(SOURCE_ROOT "/config.ini.sample"), NULL), 0);
	/* Many hosts cap the sample's bufsize. */
	for (text = read_text("stderr"); *text; text = strchr(text, '\n') + 1)
		ck_assert_ptr_eq(strstr(text, "cci: warning: device tuned: bufsize"), text);
	text = read_text("stdout");
	assert_contains(text, "Device local (sock, the default)\n");
	assert_contains(text, "Device tuned (sock)\n");
	assert_contains(text, "  largest message     8192 bytes\n");
	assert_contains(text, "  capabilities        multicast, this host only\n");
	assert_contains(text, " us one way (an estimate)\n");
	assert_contains(text, " MB/s (an estimate)\n");
	assert_contains(text, "  send buffers        16384\n");
	assert_contains(text, "  send timeout        64 s\n");
	assert_contains(text, "  bufsize             2 MiB             test.ini:");
	assert_contains(text, "  port                The port to bind; 0 for any free one\n");
	assert_contains(text, "(number, 0-65535, default 0)\n");
}
END_TEST

START_TEST(the_text_says_why_something_cannot_be_used)
{
	ck_assert_int_eq(run_info(TROUBLED_DEVICES, NULL), 0);
	assert_contains(read_text("stdout"), "  down                this host has no interface");
	assert_contains(read_text("stdout"),
			"Transport gni\n  unavailable         there is no cci_ctp_gni.so");
	ck_assert_int_eq(run_info("[cray]\ntransport = gni\n", NULL), 0);
	assert_contains(read_text("stdout"), "No devices.");
}
END_TEST

START_TEST(an_installation_without_the_verbs_plugin_says_so)
{
	install_stub("sock", "cci", "cci_ctp_sock.so");
	install_stub("progress", "cci", "cci_progress.so");
	ck_assert_int_eq(run_program((const char *[]){"cp", LIBCCI, "libcci.so.2", NULL}), 0);
	setenv("LD_LIBRARY_PATH", ".", 1);
	ck_assert_int_eq(run_info("[cray]\ntransport = gni\n", NULL), 0);
	assert_contains(read_text("stdout"),
			"Transport verbs\n  unavailable         there is no cci_ctp_verbs.so");
}
END_TEST

START_TEST(the_json_has_the_same_facts)
{
	check_json(TROUBLED_DEVICES LOOPBACK_DEVICE "mss = 1k\n",
		   "local, gone = info['devices']\n"
		   "assert local['default'] and local['up'] and local['pci'] is None\n"
		   "assert local['max_send_size'] == 1024\n"
		   "assert local['endpoint']['receive_buffers'] == 32768\n"
		   "assert local['transports'] == 'sock' and local['capabilities']['multicast']\n"
		   "assert not local['capabilities']['hardware_rma']\n"
		   "assert local['estimated_latency_ns'] and local['estimated_bytes_per_second']\n"
		   "assert gone['estimated_latency_ns'] is None\n"
		   "assert local['conf_argv'][-1] == 'mss=1k'\n"
		   "assert local['settings']['mss']['value'] == '1 KiB'\n"
		   "assert local['settings']['mss']['origin'] == 'test.ini:9'\n"
		   "assert not gone['default'] and not gone['up'] and gone['endpoint']['error']\n"
		   "transports = {t['name']: t for t in info['transports']}\n"
		   "assert transports['sock']['available']\n"
		   "assert all(s['help'] for s in transports['sock']['settings'].values())\n"
		   "assert 'cci_ctp_gni.so' in transports['gni']['unavailable_reason']\n");
	check_json("[cray]\ntransport = gni\n", "assert info['devices'] == []\n");
}
END_TEST

START_TEST(the_keys_that_the_library_does_not_use_are_shown)
{
	const char *config =
		LOOPBACK_DEVICE "MSS = 1k\nkey = a\nnodelay = no\nkey = b\nlinger = 30\n"
				"[b]\ntransport = sm\nport = 1\nLinger = 1s\n[c]\ntransport = sm\n"
				"[cray]\ntransport = gni\ndefault = yes\n";

	check_json(config, "assert [d['unused_keys'] for d in info['devices']] == "
			   "[[], ['key', 'nodelay', 'linger'], ['port'], []]\n");
	ck_assert_int_eq(run_info(config, NULL), 0);
	assert_contains(read_text("stdout"), "  key                 (not used by the library)\n"
					     "  nodelay             (not used by the library)\n");
}
END_TEST

START_TEST(any_bytes_give_valid_json_and_harmless_text)
{
	char config[1024] = "[a\"\\\x1b\xc3\xa9\xf0\x9f\x98\x80\xff\xc0\xaf\xed\xa0\x80\xe2\x82]\n"
			    "transport = sock\nip = 127.0.0.1\nbytes = x";
	size_t length = strlen(config);

	for (int byte = 1; byte < 256; byte++)
		if (byte != '\r' && byte != '\n')
			config[length++] = (char)byte;
	check_json(config,
		   "device = info['devices'][0]\n"
		   "assert device['name'] == 'a\"\\\\\\x1b\\xe9\\U0001f600' + '\\ufffd' * 8\n"
		   "assert len(device['conf_argv'][2]) == len('bytes=x') + 253\n");
	ck_assert_int_eq(run_info(config, NULL), 0);
	assert_contains(read_text("stdout"), "Device a\"\\\\x1b\xc3\xa9\xf0\x9f\x98\x80\\xff\\xc0");
}
END_TEST

START_TEST(it_works_while_a_server_has_the_port)
{
	struct sockaddr_in address = {.sin_family = AF_INET,
				      .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	int server = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	socklen_t length = sizeof(address);
	char config[128];

	ck_assert_int_eq(bind(server, (struct sockaddr *)&address, length), 0);
	ck_assert_int_eq(getsockname(server, (struct sockaddr *)&address, &length), 0);
	snprintf(config, sizeof(config), LOOPBACK_DEVICE "port = %d\n", ntohs(address.sin_port));
	ck_assert_int_eq(run_info(config, NULL), 0);
	assert_contains(read_text("stdout"), "send buffers");
	close(server);
}
END_TEST

START_TEST(a_wrong_config_fails_with_nothing_on_stdout)
{
	ck_assert_int_eq(run_info(LOOPBACK_DEVICE "port = 77100\n", "--json"), 1);
	ck_assert_str_eq(read_text("stdout"), "");
	assert_contains(read_text("stderr"), "test.ini:4: port = 77100 is out of range (0-65535)");
}
END_TEST

START_TEST(output_that_cannot_be_written_is_a_failure)
{
	ck_assert_int_eq(symlink("/dev/full", "stdout"), 0);
	ck_assert_int_eq(run_info(LOOPBACK_DEVICE, NULL), 1);
	assert_contains(read_text("stderr"), "cannot write the output");
}
END_TEST

START_TEST(help_and_version_need_no_valid_config)
{
	ck_assert_int_eq(run_info("wrong", "--help"), 0);
	assert_contains(read_text("stdout"), "Usage: cci-info");
	ck_assert_int_eq(run_info("wrong", "--version"), 0);
	ck_assert_str_eq(read_text("stdout"), "cci-info " CCI_VERSION "\n");
	ck_assert_int_eq(run_info("wrong", "--jsno"), 2);
	assert_contains(read_text("stderr"), "--jsno is not an option");
}
END_TEST

int main(void)
{
	TCase *tests = fixture_case("info");

	tcase_add_test(tests, the_text_has_devices_limits_values_and_help);
	tcase_add_test(tests, the_text_says_why_something_cannot_be_used);
	tcase_add_test(tests, an_installation_without_the_verbs_plugin_says_so);
	tcase_add_test(tests, the_json_has_the_same_facts);
	tcase_add_test(tests, the_keys_that_the_library_does_not_use_are_shown);
	tcase_add_test(tests, any_bytes_give_valid_json_and_harmless_text);
	tcase_add_test(tests, it_works_while_a_server_has_the_port);
	tcase_add_test(tests, a_wrong_config_fails_with_nothing_on_stdout);
	tcase_add_test(tests, output_that_cannot_be_written_is_a_failure);
	tcase_add_test(tests, help_and_version_need_no_valid_config);
	return fixture_run("info", tests);
}
