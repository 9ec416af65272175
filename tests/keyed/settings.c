/* The key_file setting and its file. */
#include "fixture.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOUR_TIMES(text) text text text text

static const struct bad_file {
	const char *text;
	mode_t mode;
	const char *cause;
} bad_files[] = {
	{"", 0600, "it has no key"},
	{"# " FIRST_KEY "\n\n", 0600, "it has no key"},
	{FIRST_KEY "0", 0600, "line 1 is not 64 hex digits"},
	{"\xef\xbb\xbf# one\r" FIRST_KEY " # two\r\nthree", 0600, "line 3 is not 64 hex digits"},
	{&FIRST_KEY[1], 0600, "line 1 is not 64 hex digits"},
	{FIRST_KEY "\n" FOUR_TIMES("0123456789abcdeg"), 0600, "line 2 is not 64 hex digits"},
	{FOUR_TIMES(FOUR_TIMES(FIRST_KEY "\n")) SECOND_KEY, 0600, "more than 16 keys"},
	{FIRST_KEY, 0604, "world-readable"},
	{FIRST_KEY, 0602, "world-writable"},
};

/* Any eight digits of it would be too many. */
static void expect_no_key_in(const char *text)
{
	char digits[9];

	for (const char *at = FIRST_KEY; strlen(at) >= sizeof(digits) - 1; at++) {
		snprintf(digits, sizeof(digits), "%.8s", at);
		REQUIRE(!strcasestr(text, digits), "the key shows in: %.2000s", text);
	}
}

static void expect_init_to_fail(const char *cause)
{
	uint32_t caps = 0;

	EXPECT_STATUS(cci_init(CCI_ABI_VERSION, 0, &caps), CCI_EINVAL);
	EXPECT_TEXT(cci_last_error(), cause);
	expect_no_key_in(cci_last_error());
	expect_no_key_in(log_text());
}

START_TEST(bad_file_fails_with_the_cause)
{
	struct key_file file = device_add("test", _i % TRANSPORTS, bad_files[_i].text);

	EXPECT_SYSCALL(fchmod(file.descriptor, bad_files[_i].mode));
	expect_init_to_fail(bad_files[_i].cause);
	EXPECT_TEXT(cci_last_error(), file.path);
}
END_TEST

static const struct bad_setting {
	const char *line, *cause;
} bad_settings[] = {
	{"key_file = /proc/self/absent", "No such file"},
	{"key_file = /", "not a regular file"},
	{"key_file = " FIRST_KEY, "the path of a file, and not the key"},
	{"key_file = 0x" FIRST_KEY "#note", "the path of a file, and not the key"},
	{"key_file: /proc/self/site=a/key", "No such file"},
	{"CCI_KEY_FILE = /etc/key", "did you mean key_file?"},
	{"keyfile = /etc/key", "did you mean key_file?"},
};

START_TEST(path_of_no_file_fails_with_the_cause)
{
	config_add("test", &devices[SOCK], bad_settings[_i].line);
	expect_init_to_fail(bad_settings[_i].cause);
}
END_TEST

START_TEST(a_variable_that_is_empty_or_mistyped_fails)
{
	device_add("test", SOCK, NULL);
	EXPECT_SYSCALL(
		setenv(_i ? "CCI_SOCK_KEYFILE" : "CCI_SOCK_KEY_FILE", _i ? "/etc/key" : "", 1));
	expect_init_to_fail(_i ? "did you mean CCI_SOCK_KEY_FILE?" : "CCI_SOCK_KEY_FILE is empty");
}
END_TEST

static bool is_keyed(cci_device_t *device)
{
	cci_device_facts_t facts;

	EXPECT_OK(cci_get_device_facts(device, &facts, sizeof(facts)));
	return facts.capabilities & CCI_DEVICE_KEYED;
}

START_TEST(one_variable_keys_every_device_that_takes_a_key)
{
	EXPECT_SYSCALL(setenv("CCI_KEY_FILE", key_file_create(FIRST_KEY).path, 1));
	device_add("plain", _i, NULL);
	device_add("overridden", _i, SECOND_KEY);
	config_add("local", &(struct device_spec){.transport = "sm"}, NULL);
	library_init();
	struct node client = node_open_on("plain");
	struct node server = node_open_on("overridden");

	ck_assert(is_keyed(client.endpoint->device));
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
	ck_assert(!is_keyed(node_open_on("local").endpoint->device));
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(a_transports_key_variable_wins_over_the_general_one)
{
	EXPECT_SYSCALL(setenv("CCI_KEY_FILE", key_file_create(FIRST_KEY).path, 1));
	EXPECT_SYSCALL(setenv("CCI_SOCK_KEY_FILE", key_file_create(SECOND_KEY).path, 1));
	device_add("client", SOCK, NULL);
	device_add("server", AUTO, NULL);
	library_init();
	struct node client = node_open_on("client");

	connect_start(&client, node_open_on("server").uri, CCI_CONN_ATTR_RO, 1, 0);
	expect_connect(&client, 1, CCI_ECONNREFUSED);
	EXPECT_OK(cci_finalize());
}
END_TEST

static const char *const variables_that_miss[] = {"CCI_AUTO_KEY_FILE", "CCI_TCP_KEY_FILE",
						  "CCI_SOKC_KEY_FILE", "CCI_KEYFILE"};

START_TEST(no_endpoint_opens_in_clear_while_a_key_variable_is_set)
{
	cci_endpoint_t *endpoint = NULL;

	EXPECT_SYSCALL(unsetenv("CCI_DEBUG"));
	EXPECT_SYSCALL(setenv(variables_that_miss[_i], key_file_create(FIRST_KEY).path, 1));
	device_add("clear", SOCK, NULL);
	device_add("keyed", SOCK, FIRST_KEY);
	library_init();
	EXPECT_STATUS(cci_create_endpoint(NULL, 0, &endpoint, NULL), CCI_ENETDOWN);
	EXPECT_TEXT(cci_last_error(), variables_that_miss[_i]);
	EXPECT_TEXT(log_text(), variables_that_miss[_i]);
	ck_assert(is_keyed(node_open_on("keyed").endpoint->device));
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(an_empty_general_variable_fails)
{
	device_add("test", SOCK, NULL);
	EXPECT_SYSCALL(setenv("CCI_KEY_FILE", "", 1));
	expect_init_to_fail("CCI_KEY_FILE is empty");
}
END_TEST

START_TEST(no_clear_device_stands_in_for_a_keyed_one_that_is_down)
{
	char lines[128];
	cci_endpoint_t *endpoint = NULL;

	snprintf(lines, sizeof(lines), "%s\ninterface = absent0\ndefault = %d",
		 key_file_create(FIRST_KEY).setting, _i);
	config_add("down", &(struct device_spec){.transport = "sock"}, lines);
	config_add("clear", &devices[SOCK], _i ? "default = yes" : NULL);
	library_init();
	ck_assert_int_ne(cci_create_endpoint(NULL, 0, &endpoint, NULL), CCI_SUCCESS);
	EXPECT_OK(cci_finalize());
}
END_TEST

/* The directory's name shows whether it is open to other users. */
START_TEST(a_key_keeps_sm_to_one_user)
{
	char lines[128];

	snprintf(lines, sizeof(lines), "any_user = yes\n%s",
		 _i ? key_file_create(FIRST_KEY).setting : "");
	library_start(&devices[AUTO], lines);

	const struct node node = node_open();

	EXPECT_TEXT(node.uri, "sm=");
	ck_assert_int_eq(strstr(node.uri, "-open") == NULL, _i);
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(sm_refuses_a_key)
{
	struct key_file file = key_file_create(FIRST_KEY);

	config_add("test", &(struct device_spec){.transport = "sm"}, file.setting);
	expect_init_to_fail("sm cannot encrypt");
}
END_TEST

/* Gives both outputs of a script that uses this process's config file. */
static const char *output_of(const char *script, bool succeeds)
{
	int output = memfd_create("output", 0);
	char path[32];
	char *shell[] = {"sh",		 "-ec", "exec >\"$1\" 2>&1; eval \"$2\"", "sh", path,
			 (char *)script, NULL};
	pid_t pid = 0;
	int status = 0;

	EXPECT_SYSCALL(output);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", output);
	config_share();
	EXPECT_SYSCALL(unsetenv("CCI_LOG_FILE"));
	ck_assert_int_eq(posix_spawn(&pid, "/bin/sh", NULL, NULL, shell, environ), 0);
	EXPECT_SYSCALL(waitpid(pid, &status, 0));
	const char *text = text_of(path);

	close(output);
	REQUIRE((status == 0) == succeeds, "status %d after: %.2000s", status, text);
	return text;
}

START_TEST(cci_info_shows_the_path_and_not_the_key)
{
	struct key_file file = device_add("test", AUTO, FIRST_KEY);
	const char *output =
		output_of("for option in '' --json; do '" CCI_INFO "' $option; done", true);

	EXPECT_TEXT(output, "keyed");
	EXPECT_TEXT(output, file.path);
	expect_no_key_in(output);
}
END_TEST

/* The library looks for plugins beside itself, so this takes a copy of it. */
START_TEST(installation_without_openssl_refuses_the_key)
{
	device_add("test", SOCK, FIRST_KEY);
	const char *output = output_of(
		"root=$(mktemp -d); trap 'rm -r \"$root\"' EXIT; mkdir \"$root/cci\"\n"
		"library='" LIBCCI "'; cp -P \"$library\" \"${library%.so*}\".so.? \"$root\"\n"
		"ln -s '" PLUGINS "'/*.so \"$root/cci\"; rm \"$root/cci/cci_crypto.so\"\n"
		"LD_LIBRARY_PATH=$root '" CCI_INFO "'",
		false);

	EXPECT_TEXT(output, "this build has no OpenSSL");
}
END_TEST

static struct node talk(void)
{
	library_init();
	struct node client = node_open();
	struct node server = node_open();

	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
	return client;
}

START_TEST(key_reaches_no_log_and_no_conf_argv)
{
	struct key_file file = device_add("test", _i, FIRST_KEY);
	bool has_path = false;

	for (const char *const *line = talk().endpoint->device->conf_argv; *line; line++) {
		expect_no_key_in(*line);
		has_path |= strstr(*line, file.path) != NULL;
	}
	ck_assert(has_path);
	EXPECT_OK(cci_finalize());
	EXPECT_TEXT(log_text(), "cci_connect");
	expect_no_key_in(log_text());
}
END_TEST

START_TEST(openssl_is_loaded_only_for_a_key)
{
	const bool has_key = _i;

	device_add("test", AUTO, has_key ? FIRST_KEY : NULL);
	talk();
	const char *maps = text_of("/proc/self/maps");

	ck_assert_int_eq(strstr(maps, "/libssl.") != NULL, has_key);
	ck_assert_int_eq(strstr(maps, "/libcrypto.") != NULL, has_key);
	EXPECT_OK(cci_finalize());
}
END_TEST

void add_setting_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "settings", setup_log, NULL);

	tcase_add_loop_test(topic, bad_file_fails_with_the_cause, 0, COUNT_OF(bad_files));
	tcase_add_loop_test(topic, path_of_no_file_fails_with_the_cause, 0, COUNT_OF(bad_settings));
	tcase_add_loop_test(topic, a_variable_that_is_empty_or_mistyped_fails, 0, 2);
	tcase_add_loop_test(topic, one_variable_keys_every_device_that_takes_a_key, 0, TRANSPORTS);
	tcase_add_test(topic, a_transports_key_variable_wins_over_the_general_one);
	tcase_add_loop_test(topic, no_endpoint_opens_in_clear_while_a_key_variable_is_set, 0,
			    COUNT_OF(variables_that_miss));
	tcase_add_test(topic, an_empty_general_variable_fails);
	tcase_add_loop_test(topic, no_clear_device_stands_in_for_a_keyed_one_that_is_down, 0, 2);
	tcase_add_loop_test(topic, a_key_keeps_sm_to_one_user, 0, 2);
	tcase_add_test(topic, sm_refuses_a_key);
	tcase_add_test(topic, cci_info_shows_the_path_and_not_the_key);
	tcase_add_test(topic, installation_without_openssl_refuses_the_key);
	tcase_add_loop_test(topic, key_reaches_no_log_and_no_conf_argv, 0, TRANSPORTS);
	tcase_add_loop_test(topic, openssl_is_loaded_only_for_a_key, 0, 2);
}
