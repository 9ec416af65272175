/* Values of each type, and which names count as typos. */
#include "core/keys.h"
#include "core/value.h"
#include "fixture.h"
#include "sys/error.h"

#define BOOLEAN CCI_CTP_KEY_BOOLEAN
#define NUMBER CCI_CTP_KEY_NUMBER
#define SIZE CCI_CTP_KEY_SIZE
#define TIME CCI_CTP_KEY_TIME
#define ADDRESS CCI_CTP_KEY_ADDRESS

static cci_status_t parse(enum cci_ctp_key_type type, const char *text, uint64_t *number)
{
	const struct cci_ctp_key key = {.name = "key", .type = type, .max = UINT64_MAX};
	struct cci_ctp_value value;
	cci_status_t status = value_parse(&key, text, &value);

	*number = value.number;
	return status;
}

START_TEST(every_spelling_gives_its_number)
{
	static const struct {
		enum cci_ctp_key_type type;
		const char *text;
		uint64_t number;
	} cases[] = {
		{BOOLEAN, "YES", 1},
		{BOOLEAN, "1", 1},
		{BOOLEAN, "True", 1},
		{BOOLEAN, "on", 1},
		{BOOLEAN, "no", 0},
		{BOOLEAN, "0", 0},
		{BOOLEAN, "FALSE", 0},
		{BOOLEAN, "off", 0},
		{NUMBER, "5000", 5000},
		{NUMBER, "+7", 7},
		{NUMBER, "010", 10},
		{NUMBER, "0x1F", 31},
		{NUMBER, "18446744073709551615", UINT64_MAX},
		{SIZE, "1500", 1500},
		{SIZE, "1500 bytes", 1500},
		{SIZE, "64k", 65536},
		{SIZE, "2 MiB", 2 << 20},
		{SIZE, "2mb", 2 << 20},
		{SIZE, "1.5 GiB", 3U << 29},
		{SIZE, ".5K", 512},
		{SIZE, "0.999999999T", 1099511626676},
		{TIME, "0", 0},
		{TIME, "500ms", 500000000},
		{TIME, "2.5 S", 2500000000},
		{TIME, "7\xc2\xb5s", 7000},
		{TIME, "1 min", 60000000000},
		{TIME, "0.5h", 1800000000000},
	};

	for (int i = 0; i < COUNT(cases); i++) {
		uint64_t number;

		ck_assert_msg(parse(cases[i].type, cases[i].text, &number) == CCI_SUCCESS &&
				      number == cases[i].number,
			      "%s was misread", cases[i].text);
	}
}
END_TEST

START_TEST(a_doubtful_value_is_refused_with_the_cause)
{
	static const struct {
		enum cci_ctp_key_type type;
		const char *text, *cause;
	} cases[] = {
		{BOOLEAN, "maybe", "yes or no"},
		{NUMBER, "", "not a number"},
		{NUMBER, "12x", "not a number"},
		{NUMBER, "5,000", "not a number"},
		{NUMBER, "5.000", "not a number"},
		{NUMBER, "5 000", "not a number"},
		{NUMBER, "1e3", "not a number"},
		{NUMBER, "0x", "not a number"},
		{NUMBER, "-1", "out of range"},
		{NUMBER, "18446744073709551616", "out of range"},
		{SIZE, "9.000", "without separators"},
		{SIZE, "1,5 MiB", "not a size"},
		{SIZE, "5 ms", "not a size"},
		{SIZE, "16777216 TiB", "out of range"},
		{TIME, "30", "needs a unit; write 30s, 30ms or 30us"},
		{TIME, "5m", "not a time"},
		{TIME, "-1s", "out of range"},
		{TIME, "0.0001us", "out of range"},
		{ADDRESS, "10.0.0.256", "four numbers"},
		{ADDRESS, "10.0.0.1/24", "has a /"},
		{ADDRESS, "10.0.0.1:5000", "has a port"},
		{ADDRESS, "two words", "host name"},
	};

	for (int i = 0; i < COUNT(cases); i++) {
		uint64_t number;

		ck_assert_msg(parse(cases[i].type, cases[i].text, &number) == CCI_EINVAL,
			      "%s was taken", cases[i].text);
		assert_contains(error_last(), cases[i].cause);
	}
}
END_TEST

START_TEST(a_range_includes_both_of_its_ends)
{
	const struct cci_ctp_key *mtu = keys_at(NULL, KEY_MTU);
	struct cci_ctp_value value;

	ck_assert_int_eq(value_parse(mtu, "576", &value), CCI_SUCCESS);
	ck_assert_int_eq(value_parse(mtu, "65536", &value), CCI_SUCCESS);
	ck_assert_int_eq(value_parse(mtu, "575", &value), CCI_EINVAL);
	ck_assert_int_eq(value_parse(mtu, "65537", &value), CCI_EINVAL);
	ck_assert_str_eq(error_last(), "is out of range (576 to 64 KiB)");
}
END_TEST

START_TEST(any_number_survives_formatting_and_parsing)
{
	static const uint64_t factors[] = {1, 1000, 1024, 1 << 20, 1000000000, 3600000000000};
	uint64_t state = 1;

	for (int i = 0; i < 20000; i++) {
		enum cci_ctp_key_type type = NUMBER + i % 3;
		uint64_t number = random_below(&state, UINT64_MAX) >> random_below(&state, 64);
		char text[VALUE_TEXT_BYTES];
		uint64_t parsed;

		number *= factors[random_below(&state, COUNT(factors))];
		if (parse(type, value_format(type, number, text), &parsed) || parsed != number)
			ck_abort_msg("%ju became %s", (uintmax_t)number, text);
	}
}
END_TEST

START_TEST(the_cores_defaults_are_in_their_ranges)
{
	for (size_t i = 0; i < CORE_KEY_COUNT; i++) {
		const struct cci_ctp_key *key = keys_at(NULL, i);
		struct cci_ctp_value value;

		ck_assert_uint_eq(keys_find(NULL, key->name), i);
		if (key->default_value)
			ck_assert_int_eq(value_parse(key, key->default_value, &value), CCI_SUCCESS);
	}
}
END_TEST

START_TEST(typos_are_told_from_a_programs_own_keys)
{
	static const char *const own[] = {"id",	  "pid",    "path", "msg", "name",
					  "host", "server", "x",    "mode"};
	static const char *const typos[][2] = {
		{"prot", "port"},	 {"ports", "port"},
		{"mut", "mtu"},		 {"Interfce", "interface"},
		{"buf_size", "bufsize"}, {"connect-timeout", "connect_timeout"},
		{"proirty", "priority"}, {"max_connection", "max_connections"},
	};

	for (int i = 0; i < COUNT(own); i++)
		ck_assert_msg(keys_find_similar(NULL, own[i]) == KEY_UNKNOWN, "%s", own[i]);
	for (int i = 0; i < COUNT(typos); i++)
		ck_assert_msg(keys_find_similar(NULL, typos[i][0]) == keys_find(NULL, typos[i][1]),
			      "%s", typos[i][0]);
}
END_TEST

int main(void)
{
	TCase *tests = fixture_case("value");

	tcase_add_test(tests, every_spelling_gives_its_number);
	tcase_add_test(tests, a_doubtful_value_is_refused_with_the_cause);
	tcase_add_test(tests, a_range_includes_both_of_its_ends);
	tcase_add_test(tests, any_number_survives_formatting_and_parsing);
	tcase_add_test(tests, the_cores_defaults_are_in_their_ranges);
	tcase_add_test(tests, typos_are_told_from_a_programs_own_keys);
	return fixture_run("value", tests);
}
