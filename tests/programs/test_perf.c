/* cci-perf, as a user runs it. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "program.h"

#define BRIEFLY "--seconds", "0.05"
#define FOR_LONG "--seconds", "50"

static const char perf[] = BUILD_ROOT "/tools/perf/cci-perf";
/* It spoils one operation of 104 bytes. */
static const char damaging_perf[] = BUILD_ROOT "/tests/programs/damaging-perf";
static const char *const test_names[] = {"lat",	 "wait",   "rate",  "write",
					 "read", "tagged", "large", "atomic"};

static struct program client;
static struct program server;

static int count_lines(const char *text)
{
	int count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

START_TEST(default_run_prints_a_row_for_every_test)
{
	program_run(&client, ARGV(perf, BRIEFLY), 0);
	ck_assert_str_eq(client.err, "");
	ck_assert_int_eq(count_lines(client.out), 10);
	assert_contains(client.out, "p99");
	assert_contains(client.out, "resent");
	for (size_t i = 0; i < COUNT_OF(test_names); i++)
		assert_contains(client.out, test_names[i]);
}
END_TEST

static const char *const carriers[][2] = {{"auto", "sm"}, {"sm", "sm"}, {"tcp", "tcp"}};

START_TEST(rows_name_the_transport_that_carried_them)
{
	char text[64];

	program_run(&client, ARGV(perf, "--json", "--transport", carriers[_i][0], BRIEFLY), 0);
	snprintf(text, sizeof(text), "\"transport\": \"%s\"", carriers[_i][1]);
	assert_contains(client.out, text);
	ck_assert_int_eq(count_lines(client.out), 9);
}
END_TEST

START_TEST(batch_calls_and_the_thread_flag_run_every_test)
{
	program_run(&client, ARGV(perf, "--batch", "--single-thread", BRIEFLY), 0);
	ck_assert_str_eq(client.err, "");
	ck_assert_int_eq(count_lines(client.out), 10);
}
END_TEST

START_TEST(json_rows_parse_and_agree_with_themselves)
{
	static const char script[] =
		"import json, sys\n"
		"for row in map(json.loads, sys.argv[1].splitlines()):\n"
		"    assert 0 < row['p50_us'] <= row['p99_us'] <= row['p999_us'] <= row['max_us']\n"
		"    assert abs(row['operations_per_s'] * row['seconds'] / row['operations'] - 1) "
		"< .1\n"
		"    moved = max(row['counters']['bytes_sent'], "
		"row['counters']['bytes_received'])\n"
		"    assert moved >= row['operations'] * row['size'] > 0\n"
		"    print(row['test'], row['size'], end=',')\n";
	static struct program parser;

	program_run(&client, ARGV(perf, "--json", "--transport", "sock", BRIEFLY), 0);
	program_run(&parser, ARGV("python3", "-c", script, client.out), 0);
	ck_assert_str_eq(parser.out, "lat 64,wait 64,rate 64,rate 1024,write 1048576,read 1048576,"
				     "tagged 64,large 1048576,atomic 8,");
}
END_TEST

static const struct {
	const char *text;
	const char *reported;
	int rows;
} sizes[] = {
	{"1", "\"size\": 1,", 7},
	{"1501", "\"size\": 1501,", 7},
	{"4096", "\"atomic\", \"size\": 4096,", 8},
	{"8 KiB", "\"size\": 8192,", 7},
	{"3M", "\"size\": 3145728,", 4}, /* too much for a plain message */
};

START_TEST(size_applies_to_every_test_that_can_take_it)
{
	program_run(&client, ARGV(perf, "--json", "--size", sizes[_i].text, BRIEFLY), 0);
	assert_contains(client.out, sizes[_i].reported);
	ck_assert_int_eq(count_lines(client.out), sizes[_i].rows);
}
END_TEST

START_TEST(server_serves_clients_together_and_in_turn)
{
	static struct program clients[COUNT_OF(test_names)];

	program_start_server(&server, ARGV(perf, "--server", "--json"));
	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < COUNT_OF(clients); i++)
			program_start(&clients[i],
				      ARGV(perf, server.uri, "--test", test_names[i], BRIEFLY));
		for (size_t i = 0; i < COUNT_OF(clients); i++) {
			program_wait(&clients[i], 0);
			assert_contains(clients[i].out, test_names[i]);
		}
	}
	program_stop(&server, SIGINT, 0);
	ck_assert_str_eq(server.err, "");
}
END_TEST

START_TEST(damage_by_the_client_fails_the_run)
{
	const char *test = test_names[_i];
	int server_checks = strcmp(test, "read") != 0 && strcmp(test, "atomic") != 0;

	program_start_server(&server, ARGV(perf, "--server"));
	program_run(&client,
		    ARGV(damaging_perf, server.uri, "--json", "--test", test, "--size", "104",
			 "--seconds", "0.5"),
		    1);
	assert_contains(client.err, "data mismatch");
	ck_assert_str_eq(client.out, "");
	program_stop(&server, SIGTERM, server_checks);
	if (server_checks)
		assert_contains(server.err, "data mismatch: operation 5 ");
}
END_TEST

START_TEST(damage_by_the_server_fails_the_run)
{
	program_start_server(&server, ARGV(damaging_perf, "--server"));
	program_run(
		&client,
		ARGV(perf, server.uri, "--test", _i ? "tagged" : "lat", "--size", "104", FOR_LONG),
		1);
	assert_contains(client.err, "data mismatch: operation 5 ");
	program_stop(&server, SIGTERM, 0);
}
END_TEST

START_TEST(clients_give_up_on_a_server_that_died_or_is_absent)
{
	static struct program clients[COUNT_OF(test_names)];

	program_start_server(&server, ARGV(perf, "--server"));
	for (size_t i = 0; i < COUNT_OF(clients); i++)
		program_start(&clients[i],
			      ARGV(perf, server.uri, "--test", test_names[i], FOR_LONG));
	/* A whole run by a later client leaves the others the time to connect. */
	program_run(&client, ARGV(perf, server.uri, "--test", "lat", "--seconds", "0.3"), 0);
	/* Stopped, it is as silent as if dead, and no other program can take its port. */
	ck_assert_int_eq(kill(server.pid, SIGSTOP), 0);

	program_run(&client, ARGV(perf, server.uri), 1);
	assert_contains(client.err, "cannot connect to sock://127.0.0.1:");
	assert_contains(client.err, "CCI_ETIMEDOUT");
	for (size_t i = 0; i < COUNT_OF(clients); i++) {
		program_wait(&clients[i], 1);
		assert_contains(clients[i].err, "cci-perf: ");
	}
	program_stop(&server, SIGKILL, 128 + SIGKILL);
}
END_TEST

START_TEST(server_outlives_a_client_that_died_with_operations_posted)
{
	static struct program doomed;
	const char *test = _i ? "large" : "tagged";

	program_start_server(&server, ARGV(perf, "--server"));
	program_start(&doomed, ARGV(perf, server.uri, "--test", test, "--size", "1M", FOR_LONG));
	/* A whole run by a later client leaves it the time to connect. */
	program_run(&client, ARGV(perf, server.uri, "--test", test, BRIEFLY), 0);
	program_stop(&doomed, SIGKILL, 128 + SIGKILL);
	program_run(&client, ARGV(perf, server.uri, "--test", test, BRIEFLY), 0);
	program_stop(&server, SIGTERM, 0);
}
END_TEST

START_TEST(server_refuses_another_program_and_goes_on)
{
	program_start_server(&server, ARGV(perf, "--server"));
	program_run(&client, ARGV(BUILD_ROOT "/examples/echo-client", server.uri, "hello"), 1);
	assert_contains(client.err, "CCI_ECONNREFUSED");
	program_run(&client, ARGV(perf, server.uri, "--test", "lat", BRIEFLY), 0);
	program_stop(&server, SIGTERM, 0);
	assert_contains(server.err, "refused a client");
}
END_TEST

static const struct {
	const char *arguments[4];
	int status;
	const char *complaint;
} mistakes[] = {
	{{"--fast"}, 2, "--fast"},
	{{"--size"}, 2, "requires an argument"},
	{{"--test", "ping"},
	 2,
	 "\"ping\" is not lat, wait, rate, write, read, tagged, large or atomic"},
	{{"--size", "-1"}, 2, "is not a size"},
	{{"--size", "4 pages"}, 2, "is not a size"},
	{{"--size", "0"}, 2, "out of range"},
	{{"--size", "257MiB"}, 2, "out of range"},
	{{"--size", "99999999999999999999K"}, 2, "out of range"},
	{{"--size", "65537", "--test", "rate"}, 2, "a message holds at most 65536"},
	{{"--size", "12", "--test", "atomic"}, 2, "a multiple of 8, up to 4096"},
	{{"--seconds", "soon"}, 2, "is not a number"},
	{{"--seconds", "0"}, 2, "out of range"},
	{{"--seconds", "nan"}, 2, "out of range"},
	{{"localhost"}, 2, "is not a URI"},
	{{"sock://", "sock://"}, 2, "at most one URI"},
	{{"--server", "sock://"}, 2, "not both"},
	{{"--server", "--test", "lat"}, 2, "are for the client"},
	{{"--transport", "pigeon"}, 1, "no device has the transport \"pigeon\""},
	{{"sock://"}, 1, "cannot connect: CCI_EINVAL"},
};

START_TEST(mistake_is_named)
{
	const char *const *given = mistakes[_i].arguments;

	program_run(&client, ARGV(perf, given[0], given[1], given[2], given[3]),
		    mistakes[_i].status);
	assert_contains(client.err, mistakes[_i].complaint);
}
END_TEST

START_TEST(help_names_every_option)
{
	static const char *const options[] = {"--server", "--transport", "--test",
					      "--size",	  "--seconds",	 "--json"};

	program_run(&client, ARGV(perf, "--help"), 0);
	for (size_t i = 0; i < COUNT_OF(options); i++)
		assert_contains(client.out, options[i]);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, default_run_prints_a_row_for_every_test);
	tcase_add_test(tests, batch_calls_and_the_thread_flag_run_every_test);
	tcase_add_test(tests, json_rows_parse_and_agree_with_themselves);
	tcase_add_loop_test(tests, rows_name_the_transport_that_carried_them, 0,
			    COUNT_OF(carriers));
	tcase_add_loop_test(tests, size_applies_to_every_test_that_can_take_it, 0, COUNT_OF(sizes));
	tcase_add_test(tests, server_serves_clients_together_and_in_turn);
	tcase_add_loop_test(tests, damage_by_the_client_fails_the_run, 0, COUNT_OF(test_names));
	tcase_add_loop_test(tests, damage_by_the_server_fails_the_run, 0, 2);
	tcase_add_test(tests, clients_give_up_on_a_server_that_died_or_is_absent);
	tcase_add_loop_test(tests, server_outlives_a_client_that_died_with_operations_posted, 0, 2);
	tcase_add_test(tests, server_refuses_another_program_and_goes_on);
	tcase_add_loop_test(tests, mistake_is_named, 0, COUNT_OF(mistakes));
	tcase_add_test(tests, help_names_every_option);
}
