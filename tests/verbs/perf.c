/* cci-perf, which checks every byte, on the device. */
#include "verbs.h"

#include <signal.h>

static const char perf[] = BUILD_ROOT "/tools/perf/cci-perf";
static struct program run;

static void setup_config(void)
{
	config_add("test", &device, NULL);
	config_share();
}

START_TEST(every_test_runs_against_a_server)
{
	static const char *const rows[] = {
		"\"lat\", \"size\": 64,",	 "\"wait\", \"size\": 64,",
		"\"rate\", \"size\": 64,",	 "\"rate\", \"size\": 1024,",
		"\"write\", \"size\": 1048576,", "\"read\", \"size\": 1048576,",
		"\"tagged\", \"size\": 64,",	 "\"large\", \"size\": 1048576,",
		"\"atomic\", \"size\": 8,"};
	static struct program serving;
	char uri[NODE_URI_BYTES];

	program_start(&serving, ARGV(perf, "--server", "--json"));
	program_await_output(&serving, "\n");
	REQUIRE(sscanf(serving.out, "{\"uri\": \"%255[^\"]", uri) == 1, "got %s", serving.out);
	assert_contains(uri, "verbs://");

	program_run(&run, ARGV(perf, "--json", "--seconds", "0.2", uri), 0);
	ck_assert_str_eq(run.err, "");
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		assert_contains(run.out, rows[i]);
	ck_assert_ptr_null(strstr(run.out, "\"operations\": 0,"));
	program_stop(&serving, SIGTERM, 0);
	ck_assert_str_eq(serving.err, "");
}
END_TEST

START_TEST(both_ends_run_from_one_command)
{
	program_run(&run, ARGV(perf, "--transport", "verbs", "--test", "wait", "--seconds", "0.1"),
		    0);
	assert_contains(run.out, "wait");
}
END_TEST

void add_perf_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "perf", setup_config, NULL);

	tcase_add_test(topic, every_test_runs_against_a_server);
	tcase_add_test(topic, both_ends_run_from_one_command);
}
