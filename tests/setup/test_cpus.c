/* Lists of CPUs. */
#include "load.h"
#include "sys/cpus.h"

#include <stdlib.h>

START_TEST(a_list_may_have_blanks_overlaps_and_any_order)
{
	static const char *const cases[][2] = {
		{"0", "0"},	    {"0-3,8", "0-3,8"},	    {"8 , 2 - 3,1", "1-3,8"},
		{"1-5,3-9", "1-9"}, {"007,8191", "7,8191"}, {"1020-1030", "1020-1030"},
	};
	char text[CPUS_TEXT_BYTES];
	struct cpus cpus;

	for (int i = 0; i < COUNT(cases); i++) {
		ck_assert_ptr_null(cpus_parse(cases[i][0], &cpus));
		ck_assert_str_eq(cpus_format(&cpus, text), cases[i][1]);
	}
}
END_TEST

START_TEST(a_set_is_written_exactly_or_visibly_cut)
{
	uint64_t seed = 1;
	int cut = 0;

	for (int round = 0; round < 100; round++) {
		char text[CPUS_TEXT_BYTES];
		struct cpus cpus = {0};
		struct cpus again;

		for (int i = 0; i <= round; i++) {
			size_t cpu = random_below(&seed, round % 2 ? 64 : CPUS_MOST);

			CPU_SET_S(cpu, sizeof(cpus), cpus.sets);
		}
		if (strstr(cpus_format(&cpus, text), "...")) {
			cut++;
			continue;
		}
		ck_assert_ptr_null(cpus_parse(text, &again));
		ck_assert_mem_eq(&cpus, &again, sizeof(cpus));
	}
	ck_assert(cut > 0 && cut < 50);
}
END_TEST

START_TEST(a_bad_list_is_an_error_with_its_place)
{
	static const char *const cases[][2] = {
		{"all", "is not a list"},    {"1,", "is not a list"},
		{"-1", "is not a list"},     {"1-", "is not a list"},
		{"1 2", "is not a list"},    {"0x3", "is not a list"},
		{"1-2-3", "is not a list"},  {"3-1", "has a range that runs backwards"},
		{"8192", "is out of range"}, {"0-18446744073709551617", "is out of range"},
	};
	char text[256];

	for (int i = 0; i < COUNT(cases); i++) {
		snprintf(text, sizeof(text), LOOPBACK_DEVICE "progress_cpus = %s\n", cases[i][0]);
		ck_assert_int_eq(load_text(text), CCI_EINVAL);
		snprintf(text, sizeof(text), "test.ini:4: progress_cpus = %s %s", cases[i][0],
			 cases[i][1]);
		assert_contains(error_last(), text);
	}
	setenv("CCI_SOCK_PROGRESS_CPUS", "one", 1);
	ck_assert_int_eq(load_text(LOOPBACK_DEVICE), CCI_EINVAL);
	assert_contains(error_last(), "CCI_SOCK_PROGRESS_CPUS: progress_cpus = one is not a list");
}
END_TEST

int main(void)
{
	TCase *tests = load_case("cpus");

	tcase_add_test(tests, a_list_may_have_blanks_overlaps_and_any_order);
	tcase_add_test(tests, a_set_is_written_exactly_or_visibly_cut);
	tcase_add_test(tests, a_bad_list_is_an_error_with_its_place);
	return fixture_run("cpus", tests);
}
