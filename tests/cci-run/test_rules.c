/* The rules file, from its text to the path of a connection. */
#include "preload/rules.h"
#include "support/runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof(*(array))))
#define HALF_KEY "000102030405060708090a0b0c0d0e0f"
#define KEY HALF_KEY HALF_KEY

static char complaints[4096];

/* Gives the path of a file that lasts as long as the test. The next call overwrites the path. */
static const char *file_with(const char *bytes, size_t length, mode_t mode)
{
	static char path[32];
	int fd = memfd_create("file", 0);

	ck_assert_int_eq(write(fd, bytes, length), length);
	ck_assert_int_eq(fchmod(fd, mode), 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return path;
}

static bool load_file(const char *path)
{
	FILE *real_stderr = stderr;

	memset(complaints, 0, sizeof(complaints));
	setenv(RULES_VARIABLE, path, 1);
	stderr = fmemopen(complaints, sizeof(complaints) - 1, "w");

	bool is_loaded = rules_load("server", "test");

	fclose(stderr);
	stderr = real_stderr;
	ck_assert_msg(is_loaded == !*complaints, "it gave %d, and said: %s", is_loaded, complaints);
	return is_loaded;
}

static bool load(const char *text)
{
	return load_file(file_with(text, strlen(text), 0600));
}

/* The key's line comes last. */
static bool load_with_key(const char *text, const char *key, mode_t mode)
{
	char whole[512];

	snprintf(whole, sizeof(whole), "%skey_file = %s\n", text,
		 file_with(key, strlen(key), mode));
	return load(whole);
}

static void expect_complaint(const char *part)
{
	ck_assert_msg(strstr(complaints, part), "\"%s\" is not in: %s", part, complaints);
}

static enum path path_to(const char *peer, bool is_same_host)
{
	struct ends ends = {.family = strchr(peer, ':') ? AF_INET6 : AF_INET};

	ck_assert(address_parse(peer, &ends.peer));
	return rules_choose(&ends, is_same_host);
}

static void clear_variables(void)
{
	unsetenv("RS_SQ_SIZE");
	unsetenv("RS_RQ_SIZE");
	unsetenv("RS_INLINE");
}

enum coverage {
	NONE,
	V4,
	V6,
	BOTH
};

/* A field, and the TCP sockets that it matches. */
struct spelling {
	const char *word;
	enum coverage covers;
};

static const struct spelling programs[] = {
	{"*", BOTH}, {"server", BOTH}, {"SERVER", BOTH}, {"serve", NONE}};
static const struct spelling domains[] = {
	{"*", BOTH},	  {"INET", V4},	    {"af_inet", V4}, {"Pf_Inet", V4}, {"inet6", V6},
	{"AF_INET6", V6}, {"PF_INET6", V6}, {"IB", NONE},    {"af_ib", NONE}, {"PF_IB", NONE}};
static const struct spelling types[] = {{"*", BOTH},
					{"stream", BOTH},
					{"SOCK_STREAM", BOTH},
					{"DGRAM", NONE},
					{"sock_dgram", NONE}};
static const struct spelling protocols[] = {
	{"*", BOTH}, {"TCP", BOTH}, {"ipproto_tcp", BOTH}, {"udp", NONE}, {"IPPROTO_UDP", NONE}};

START_TEST(every_spelling_of_rdma_cores_fields_is_understood)
{
	const struct spelling *program = &programs[_i];

	for (int i = 0; i < COUNT(domains) * COUNT(types) * COUNT(protocols); i++) {
		const struct spelling *domain = &domains[i % COUNT(domains)];
		const struct spelling *type = &types[i / COUNT(domains) % COUNT(types)];
		const struct spelling *protocol = &protocols[i / COUNT(domains) / COUNT(types)];
		const enum coverage covers =
			program->covers & domain->covers & type->covers & protocol->covers;
		char text[128];

		snprintf(text, sizeof(text), "%s %s %s %s\nother * * *\n", program->word,
			 domain->word, type->word, protocol->word);
		ck_assert_msg(load(text), "%s", complaints);
		ck_assert_msg(path_to("127.0.0.1", true) == (covers & V4 ? PATH_SM : PATH_TCP),
			      "IPv4 with %s", text);
		ck_assert_msg(path_to("::1", true) == (covers & V6 ? PATH_SM : PATH_TCP),
			      "IPv6 with %s", text);
	}
}
END_TEST

static const struct choice {
	const char *text;
	const char *peer;
	enum path near, far; /* if the peer is on this host, and if it is not */
} choices[] = {
	{"", "10.0.0.1", PATH_SM, PATH_TCP},
	{"# * * * * off\n\n \t\n", "10.0.0.1", PATH_SM, PATH_TCP},
	{"* * * * # off\n", "10.0.0.1", PATH_SM, PATH_TCP},
	{"\xef\xbb\xbf server\t*  * * OFF#a=b\r\n", "10.0.0.1", PATH_TCP, PATH_TCP},
	{"# A comment\r* * * * off\r", "10.0.0.1", PATH_TCP, PATH_TCP},
	/* These do nothing, and so list no program. */
	{"other IB * *\nother * DGRAM *\nother * * UDP\n", "10.0.0.1", PATH_SM, PATH_TCP},
	{"* IB * * off\n* * DGRAM * off\n", "10.0.0.1", PATH_SM, PATH_TCP},
	/* A line of four fields makes the file a list. */
	{"other * * *\n", "10.0.0.1", PATH_TCP, PATH_TCP},
	{"other * * *\nserver * * *\n", "10.0.0.1", PATH_SM, PATH_TCP},
	{"other * * * off\n", "10.0.0.1", PATH_SM, PATH_TCP},
	/* The first match counts. */
	{"server * * * sm\n* * * * off\n", "10.0.0.1", PATH_SM, PATH_TCP},
	{"* * * * off\nserver * * * sm\n", "10.0.0.1", PATH_TCP, PATH_TCP},
	{"* * * * 10.1.0.0/16 off\n* * * * 10.0.0.0/8 sock\n", "10.1.2.3", PATH_TCP, PATH_TCP},
	{"* * * * 10.1.0.0/16 off\n* * * * 10.0.0.0/8 sock\n", "10.2.2.3", PATH_SOCK, PATH_SOCK},
	/* Only a range takes a peer on this host away from sm. */
	{"* * * * sock\n", "10.0.0.1", PATH_SM, PATH_SOCK},
	{"* * * * * Verbs\n", "10.0.0.1", PATH_SM, PATH_VERBS},
	{"* * * * 10.0.0.0/8\n", "10.0.0.1", PATH_SM, PATH_TCP},
	{"* * * * 10.0.0.1 verbs\n", "10.0.0.1", PATH_VERBS, PATH_VERBS},
	{"* * * * 10.0.0.1 verbs\n", "10.0.0.0", PATH_SM, PATH_TCP},
	{"* * * * 10.0.0.128/25 sock\n", "10.0.0.255", PATH_SOCK, PATH_SOCK},
	{"* * * * 10.0.0.128/25 sock\n", "10.0.0.127", PATH_SM, PATH_TCP},
	{"* * * * 0.0.0.0/0 sock\n", "192.0.2.1", PATH_SOCK, PATH_SOCK},
	{"* * * * 0.0.0.0/0 sock\n", "2001:db8::1", PATH_SM, PATH_TCP},
	{"* * * * 10.0.0.0/8 sock\n", "::ffff:10.0.0.1", PATH_SOCK, PATH_SOCK},
	{"* * * * 2001:DB8::/33 sock\n", "2001:db8:7fff::1", PATH_SOCK, PATH_SOCK},
	{"* * * * 2001:DB8::/33 sock\n", "2001:db8:8000::1", PATH_SM, PATH_TCP},
};

START_TEST(a_connection_gets_the_path_of_its_rule)
{
	const struct choice *choice = &choices[_i];

	ck_assert_msg(load_with_key(choice->text, KEY, 0600), "%s", complaints);
	ck_assert_int_eq(path_to(choice->peer, true), choice->near);
	ck_assert_int_eq(path_to(choice->peer, false), choice->far);
	ck_assert(rules_allow_any() || choice->near == PATH_TCP);
}
END_TEST

START_TEST(a_program_with_nothing_to_move_is_known)
{
	ck_assert(load("* * * * off") && !rules_allow_any());
	ck_assert(load("other * * *") && !rules_allow_any());
	ck_assert(load("* INET6 * * off") && rules_allow_any());
}
END_TEST

static const char *const mistakes[][2] = {
	{"* * *", "a rule is PROGRAM DOMAIN TYPE PROTOCOL"},
	{"* * * * * sm more", "a rule is PROGRAM DOMAIN TYPE PROTOCOL"},
	{"other AF_UNIX * *", "AF_UNIX is not a domain"},
	{"* SOCK_INET * *", "SOCK_INET is not a domain"},
	{"* \033[2J * *", "?[2J is not a domain"},
	{"* IB RAW *", "RAW is not a type"},
	{"* * * 6", "6 is not a protocol"},
	{"* * * * tcp", "tcp is neither an address range"},
	{"* * * * 10.0.0.0/8 fast", "fast is not a transport"},
	{"* * * * off 10.0.0.0/8", "10.0.0.0/8 is not a transport"},
	{"* * * * 10.0.0/8 off", "10.0.0/8 is not an address range"},
	{"* * * * 10.0.0.0/33 off", "10.0.0.0/33 is not an address range"},
	{"* * * * 10.0.0.0/ off", "10.0.0.0/ is not an address range"},
	{"* * * * ::/129 off", "::/129 is not an address range"},
	{"* * * * ::/-0 off", "::/-0 is not an address range"},
	{"* * * * sock", "sock and verbs need a line key_file"},
	{"size = 1", "size is not sq_size"},
	{"sq_size = 0", "0 is not a number from 1 to 65536"},
	{"rq_size = 4294967297", "4294967297 is not a number from 1 to 65536"},
	{"inline_size = 1K", "1K is not a number from 0 to 65536"},
	{"move_after =", "an empty value is not a number"},
	{"key_file = /proc/absent", "/proc/absent cannot be the key file: No such file"},
	{"key_file = /proc", "/proc cannot be the key file: Is a directory"},
};

START_TEST(a_bad_line_is_reported_with_its_number)
{
	char text[128];

	snprintf(text, sizeof(text), "# A comment\r\n\n%s\n* * * *\n", mistakes[_i][0]);
	ck_assert(!load(text));
	snprintf(text, sizeof(text), ":3: %s", mistakes[_i][1]);
	expect_complaint(text);
	ck_assert_str_eq(strchr(complaints, '\n'), "\n");
}
END_TEST

START_TEST(what_is_not_a_rules_file_is_refused)
{
	static const char binary[] = "* * * *\n* *\0 * *\n";
	char long_line[4097] = "";

	ck_assert(!load_file("/proc/absent"));
	expect_complaint("/proc/absent: No such file");
	ck_assert(!load_file("/proc"));
	expect_complaint("/proc: Is a directory");
	ck_assert(!load_file(file_with(binary, sizeof(binary) - 1, 0600)));
	expect_complaint(":2: the line has a NUL byte");
	memset(long_line, '#', sizeof(long_line) - 1);
	ck_assert(load(long_line + 1));
	ck_assert(!load(long_line));
	expect_complaint(":1: the line is over 4,095 bytes");
}
END_TEST

START_TEST(too_many_rules_are_refused)
{
	static const char line[] = "* * * *\n";
	char text[(RULES_MAX + 1) * sizeof(line)];
	char *end = text;

	for (int i = 0; i <= RULES_MAX; i++)
		end = stpcpy(end, line);
	ck_assert(load(text + strlen(line)));
	ck_assert(!load(text));
	expect_complaint(":257: more than 256 rules");
}
END_TEST

START_TEST(variables_override_the_files_sizes)
{
	static const char text[] =
		"sq_size=1\n RQ_SIZE = 2 # units\ninline_size = 3\nmove_after = 4";

	setenv("RS_SQ_SIZE", "", 1);
	ck_assert(load(text));
	ck_assert(rules.sq_size == 1 && rules.rq_size == 2 && rules.inline_size == 3);
	setenv("RS_SQ_SIZE", "65536", 1);
	setenv("RS_RQ_SIZE", "20", 1);
	setenv("RS_INLINE", "0", 1);
	ck_assert(load(text));
	ck_assert(rules.sq_size == 65536 && rules.rq_size == 20 && rules.inline_size == 0);
	ck_assert_uint_eq(rules.move_after, 4);
	setenv("RS_RQ_SIZE", "-1", 1);
	ck_assert(!load_file(""));
	ck_assert_str_eq(complaints, "test: RS_RQ_SIZE: -1 is not a number from 1 to 65536\n");
}
END_TEST

START_TEST(a_key_is_its_digits_and_nothing_else)
{
	char changed[] = KEY;

	ck_assert(load_with_key("", KEY, 0600));

	const struct siphash_key first = rules.key;

	ck_assert(load_with_key("", HALF_KEY "000102030405060708090A0B0C0D0E0F\r\n", 0440));
	ck_assert_mem_eq(&rules.key, &first, sizeof(first));
	for (size_t i = 0; i < strlen(KEY); i++) {
		changed[i] = KEY[i] == '0' ? '1' : '0';
		ck_assert(load_with_key("", changed, 0600));
		ck_assert_mem_ne(&rules.key, &first, sizeof(first));
		changed[i] = KEY[i];
	}
}
END_TEST

static const struct {
	const char *text;
	mode_t mode;
	const char *complaint;
} bad_keys[] = {
	{KEY, 0604, "everyone can read or write it"},
	{KEY, 0602, "everyone can read or write it"},
	{"", 0600, "not 64 hex digits"},
	{HALF_KEY, 0600, "not 64 hex digits"},
	{KEY "0", 0600, "not 64 hex digits"},
	{KEY "\n" KEY, 0600, "not 64 hex digits"},
	{HALF_KEY "g00102030405060708090a0b0c0d0e0f", 0600, "not 64 hex digits"},
};

START_TEST(a_bad_key_is_refused_and_never_shown)
{
	ck_assert(!load_with_key("* * * * sock\n", bad_keys[_i].text, bad_keys[_i].mode));
	expect_complaint(":2: /proc/self/fd/");
	expect_complaint(bad_keys[_i].complaint);
	ck_assert_ptr_null(strstr(complaints, "0a0b0c"));
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("rules");
	TCase *topic = runner_add_topic(suite, "rules", clear_variables, NULL);

	tcase_add_loop_test(topic, every_spelling_of_rdma_cores_fields_is_understood, 0,
			    COUNT(programs));
	tcase_add_loop_test(topic, a_connection_gets_the_path_of_its_rule, 0, COUNT(choices));
	tcase_add_test(topic, a_program_with_nothing_to_move_is_known);
	tcase_add_loop_test(topic, a_bad_line_is_reported_with_its_number, 0, COUNT(mistakes));
	tcase_add_test(topic, what_is_not_a_rules_file_is_refused);
	tcase_add_test(topic, too_many_rules_are_refused);
	tcase_add_test(topic, variables_override_the_files_sizes);
	tcase_add_test(topic, a_key_is_its_digits_and_nothing_else);
	tcase_add_loop_test(topic, a_bad_key_is_refused_and_never_shown, 0, COUNT(bad_keys));
	return runner_run(suite);
}
