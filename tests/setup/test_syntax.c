/* A config file as people type and save it, and files that are no config at all. */
#include "core/ini.h"
#include "load.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

#define PICK(state, choices) (choices)[random_below(state, COUNT(choices))]

static const char *const blanks[] = {"", "", " ", "\t", "    ", "\xc2\xa0"};
static const char *const comments[] = {"", "", " # it's a=b", "\t; \"[x]", "  "};

static void put_in_any_case(FILE *file, uint64_t *state, const char *text)
{
	for (; *text; text++)
		fputc(random_below(state, 2) ? toupper(*text) : *text, file);
}

static void put_entry(FILE *file, uint64_t *state, const char *key, const char *value)
{
	static const char *const quotes[][2] = {
		{"", ""}, {"", ""}, {"\"", "\""}, {"'", "'"}, {"\xe2\x80\x9c", "\xe2\x80\x9d"}};
	const char *const *quote = PICK(state, quotes);

	fputs(PICK(state, blanks), file);
	put_in_any_case(file, state, key);
	fputs(PICK(state, blanks), file);
	fputc(random_below(state, 4) ? '=' : ':', file);
	fprintf(file, "%s%s", PICK(state, blanks), quote[0]);
	if (strcmp(key, "transport") == 0)
		put_in_any_case(file, state, value);
	else
		fputs(value, file);
	fprintf(file, "%s%s", quote[1], PICK(state, comments));
}

static char *make_untidy_file(uint64_t seed)
{
	static const char *const line_ends[] = {"\n", "\r\n", "\r", "\r\r\n"};
	static const char *const entries[][2] = {{"transport", "sock"},
						 {"ip", "127.0.0.2"},
						 {"port", "5000"},
						 {"bufsize", "2 MiB"},
						 {"label", "two words"}};
	uint64_t state = seed;
	const char *line_end = PICK(&state, line_ends);
	char *text = NULL;
	size_t length;
	FILE *file = open_memstream(&text, &length);

	fputs(random_below(&state, 2) ? "\xef\xbb\xbf" : "", file);
	fprintf(file, "%s[", PICK(&state, blanks));
	fprintf(file, "%sMy Device", PICK(&state, blanks));
	fprintf(file, "%s]", PICK(&state, blanks));
	fputs(PICK(&state, comments), file);
	for (int i = 0; i < COUNT(entries); i++) {
		if (random_below(&state, 2))
			fprintf(file, "%s%s", line_end, PICK(&state, comments));
		fputs(line_end, file);
		put_entry(file, &state, entries[i][0], entries[i][1]);
	}
	fputs(random_below(&state, 2) ? line_end : "", file);
	fclose(file);
	return text;
}

START_TEST(an_untidy_file_gives_the_same_device_as_a_clean_one)
{
	for (uint64_t seed = 0; seed < 300; seed++) {
		char *text = make_untidy_file(seed);
		const struct device *device = load_quietly(text);

		ck_assert_msg(strcmp(joined_arguments(device),
				     "transport=sock|ip=127.0.0.2|port=5000|bufsize=2 MiB|"
				     "label=two words") == 0,
			      "seed %ju gave %s", (uintmax_t)seed, joined_arguments(device));
		ck_assert_str_eq(device_names(), "My Device");
		ck_assert_str_eq(uri_of(&device->binding.address), "sock://127.0.0.2:5000");
		ck_assert_uint_eq(device->binding.socket_buffer_bytes, 2 << 20);
		free(text);
	}
}
END_TEST

static const char *const values[][2] = {
	{"url = http://host/#top", "url=http://host/#top"},
	{"list = a;b ; c", "list=a;b"},
	{"color=#fff", "color=#fff"},
	{"empty = # nothing", "empty="},
	{"text = \" a # b ; c \" # d", "text= a # b ; c "},
	{"text = 'say \"x\"';c", "text=say \"x\""},
	{"text = \"a # b\" \"c\" # d", "text=\"a # b\" \"c\""},
	{"text = it's", "text=it's"},
	{"MyKey = A=b", "MyKey=A=b"},
	{"port=7;comment", "port=7"},
	{"mtu = 1500# comment", "mtu=1500"},
	{"label = a#b", "label=a#b"},
	{"label = ''", "label="},
};

START_TEST(comments_end_a_value_but_never_cut_one)
{
	char text[256];

	snprintf(text, sizeof(text), LOOPBACK_DEVICE "%s\n", values[_i][0]);
	ck_assert_str_eq(load_quietly(text)->public.conf_argv[2], values[_i][1]);
}
END_TEST

static const char *const mistakes[][2] = {
	{LOOPBACK_DEVICE "[open\n", "test.ini:4: \"[open\" lacks the closing ]"},
	{LOOPBACK_DEVICE "[ ]\n", "test.ini:4: \"[]\" has no name"},
	{"[a] transport = sock\n", "test.ini:1: \"[a] transport = sock\" has text after the ]"},
	{LOOPBACK_DEVICE "port 5000 # a=b\n", "test.ini:4: \"port 5000 # a=b\" is neither"},
	{LOOPBACK_DEVICE "= 5\n", "test.ini:4: \"= 5\" is neither"},
	{LOOPBACK_DEVICE "text = \"open\n", "test.ini:4: \"text\" has a value with no closing"},
	{"\r\n\r\ntransport = sock\r\n", "test.ini:3: \"transport = sock\" belongs to no device"},
	{"\r\r[a]\rtransport = sock\rwhat\r", "test.ini:5: \"what\" is neither"},
	{"", "test.ini: has no device"},
	{"# only a comment\n", "test.ini: has no device"},
};

START_TEST(a_malformed_line_is_named)
{
	ck_assert_int_eq(load_text(mistakes[_i][0]), CCI_EINVAL);
	assert_contains(error_last(), mistakes[_i][1]);
	assert_contains(logged, mistakes[_i][1]);
}
END_TEST

START_TEST(a_line_may_fill_the_mebibyte_but_not_pass_it)
{
	static char text[INI_MAX_BYTES + 2] = LOOPBACK_DEVICE "long=";
	size_t start = strlen(text);

	memset(text + start, 'x', INI_MAX_BYTES - start);
	ck_assert_uint_eq(strlen(load_quietly(text)->public.conf_argv[2]),
			  INI_MAX_BYTES - strlen(LOOPBACK_DEVICE));
	text[INI_MAX_BYTES] = 'x';
	ck_assert_int_eq(load_text(text), CCI_EINVAL);
	assert_contains(logged, "test.ini: is larger than 1 MiB");
}
END_TEST

START_TEST(a_file_holds_1024_devices_and_no_more)
{
	static char text[64 * 1024];
	int length = 0;

	for (int i = 0; i < 1024; i++)
		length += sprintf(text + length, "[d%d]\ntransport=sock\ninterface=lo\n", i);
	load_quietly(text);
	ck_assert_str_eq(catalog_devices(catalog)[1023]->name, "d1023");
	ck_assert_ptr_null(catalog_devices(catalog)[1024]);
	sprintf(text + length, "[more]\n");
	ck_assert_int_eq(load_text(text), CCI_EINVAL);
	assert_contains(logged, "test.ini:3073: there are more than 1024 devices");
}
END_TEST

static void assert_refused(const char *path, cci_status_t status, const char *cause)
{
	setenv("CCI_CONFIG", path, 1);
	ck_assert_int_eq(load(), status);
	assert_contains(logged, cause);
}

START_TEST(what_is_not_a_text_file_is_refused_at_once)
{
	static const char with_nul[] = LOOPBACK_DEVICE "port = 1\0002\n";

	assert_refused("absent.ini", CCI_ERR_NOT_FOUND, "absent.ini: cannot read the config file");
	assert_refused("plugins", CCI_EINVAL, "plugins: is a directory");
	assert_refused("/dev/zero", CCI_EINVAL, "/dev/zero: is a device");
	ck_assert_int_eq(mkfifo("fifo", 0600), 0);
	assert_refused("fifo", CCI_EINVAL, "fifo: is a pipe");
	write_bytes("marked.ini", "\xff\xfe[\0a\0]\0", 8);
	assert_refused("marked.ini", CCI_EINVAL, "marked.ini:1: is UTF-16");
	write_bytes("unmarked.ini", "\0[\0a\0]", 6);
	assert_refused("unmarked.ini", CCI_EINVAL, "unmarked.ini:1: is UTF-16");
	write_bytes("nul.ini", with_nul, sizeof(with_nul) - 1);
	assert_refused("nul.ini", CCI_EINVAL, "nul.ini:4: has a NUL byte");
}
END_TEST

int main(void)
{
	TCase *tests = load_case("syntax");

	tcase_add_test(tests, an_untidy_file_gives_the_same_device_as_a_clean_one);
	tcase_add_loop_test(tests, comments_end_a_value_but_never_cut_one, 0, COUNT(values));
	tcase_add_loop_test(tests, a_malformed_line_is_named, 0, COUNT(mistakes));
	tcase_add_test(tests, a_line_may_fill_the_mebibyte_but_not_pass_it);
	tcase_add_test(tests, a_file_holds_1024_devices_and_no_more);
	tcase_add_test(tests, what_is_not_a_text_file_is_refused_at_once);
	return fixture_run("syntax", tests);
}
