/* The examples, as a user runs them. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pattern.h"
#include "program.h"

#define EXAMPLE(name) (BUILD_ROOT "/examples/" name)

static const char *const echo_servers[] = {EXAMPLE("echo-server"), EXAMPLE("ev-echo-server")};
static const char *const echo_clients[] = {EXAMPLE("echo-client"), EXAMPLE("ev-echo-client")};

static struct program client;
static struct program server;

START_TEST(echo_server_answers_both_clients)
{
	program_start_server(&server, ARGV(echo_servers[_i]));
	for (size_t i = 0; i < COUNT_OF(echo_clients); i++) {
		program_run(&client, ARGV(echo_clients[i], server.uri, "one", "", "two words"), 0);
		ck_assert_str_eq(client.out, "one\n\ntwo words\n");
	}
	program_stop(&server, SIGINT, 0);
}
END_TEST

START_TEST(echo_client_names_a_failure)
{
	static char too_long[65538];

	program_run(&client, ARGV(echo_clients[_i]), 1);
	assert_contains(client.err, "usage:");
	program_run(&client, ARGV(echo_clients[_i], "nowhere", "hello"), 1);
	assert_contains(client.err, "CCI_EINVAL");

	memset(too_long, 'x', sizeof(too_long) - 1);
	program_start_server(&server, ARGV(echo_servers[1]));
	program_run(&client, ARGV(echo_clients[_i], server.uri, too_long), 1);
	assert_contains(client.err, "CCI_EMSGSIZE");
	program_stop(&server, SIGTERM, 0);
}
END_TEST

/* Makes a file with no name, which goes when the test does, and a path that reaches it. */
static void make_file(char path[64], size_t size)
{
	FILE *file = tmpfile();
	struct pattern pattern;

	ck_assert_ptr_nonnull(file);
	pattern_init(&pattern, size);
	ck_assert_uint_eq(fwrite(pattern.bytes, 1, size, file), size);
	pattern_free(&pattern);
	snprintf(path, 64, "/dev/fd/%d", dup(fileno(file)));
	ck_assert_int_eq(fclose(file), 0);
}

static const size_t file_sizes[] = {0, 1, 4 << 20, (9 << 20) + 3};

START_TEST(file_copy_is_exact)
{
	char original[64];
	char copy[64];

	make_file(original, file_sizes[_i]);
	make_file(copy, 5);
	program_start_server(&server, ARGV(EXAMPLE("file-serve"), original));
	program_run(&client, ARGV(EXAMPLE("file-fetch"), server.uri, copy), 0);
	assert_contains(client.err, "#] 100%");
	program_wait(&server, 0);
	program_run(&client, ARGV("cmp", original, copy), 0);
}
END_TEST

START_TEST(file_copy_names_a_failure)
{
	char original[64];

	program_run(&server, ARGV(EXAMPLE("file-serve"), BUILD_ROOT "/absent"), 1);
	assert_contains(server.err, "absent: No such file");
	program_run(&server, ARGV(EXAMPLE("file-serve"), BUILD_ROOT), 1);
	assert_contains(server.err, "not a regular file");

	make_file(original, 1 << 20);
	program_start_server(&server, ARGV(EXAMPLE("file-serve"), original));
	program_run(&client, ARGV(EXAMPLE("file-fetch"), server.uri, "/dev/full"), 1);
	assert_contains(client.err, "No space left");
	program_wait(&server, 1);
	assert_contains(server.err, "CCI_EVENT_KEEPALIVE_TIMEDOUT");
}
END_TEST

static const char *const reply_sizes[] = {"1", "65536", "9437187"};

START_TEST(rpc_replies_are_exact_at_any_size)
{
	const char *size = reply_sizes[_i];
	char line[64];

	program_start_server(&server, ARGV(EXAMPLE("rpc-server")));
	for (int round = 0; round < 2; round++) {
		program_run(&client,
			    ARGV(EXAMPLE("rpc-client"), server.uri, size, "a text that repeats",
				 "and another text"),
			    0);
		snprintf(line, sizeof(line), "%s bytes of a text that repeats\n", size);
		assert_contains(client.out, line);
		snprintf(line, sizeof(line), "%s bytes of and another text\n", size);
		assert_contains(client.out, line);
	}
	program_stop(&server, SIGINT, 0);
}
END_TEST

START_TEST(rpc_server_takes_more_requests_than_its_buffers_hold)
{
	enum {
		CALLS = 100,
		FIXED_ARGUMENTS = 3
	};
	static char text[1001];
	const char *argv[FIXED_ARGUMENTS + CALLS + 1] = {EXAMPLE("rpc-client"), server.uri, "2500"};
	int replies = 0;

	for (size_t i = 0; i < sizeof(text) - 1; i++)
		text[i] = (char)('a' + i % 23);
	for (size_t i = 0; i < CALLS; i++)
		argv[FIXED_ARGUMENTS + i] = text + i;
	program_start_server(&server, ARGV(EXAMPLE("rpc-server")));
	program_run(&client, argv, 0);
	for (const char *at = client.out; (at = strstr(at, "2500 bytes of ")); at++)
		replies++;
	ck_assert_int_eq(replies, CALLS);
	program_stop(&server, SIGTERM, 0);
}
END_TEST

START_TEST(rpc_client_names_a_failure_and_the_server_goes_on)
{
	static char too_long[20000];

	memset(too_long, 'x', sizeof(too_long) - 1);
	program_start_server(&server, ARGV(EXAMPLE("rpc-server")));
	program_run(&client, ARGV(EXAMPLE("rpc-client"), server.uri, "many", "text"), 1);
	assert_contains(client.err, "\"many\" is not a number");
	program_run(&client, ARGV(EXAMPLE("rpc-client"), server.uri, "10", ""), 1);
	assert_contains(client.err, "the server refused: CCI_EINVAL");
	program_run(&client, ARGV(EXAMPLE("rpc-client"), server.uri, "10", too_long), 1);
	assert_contains(client.err, "the server refused: CCI_EMSGSIZE");
	program_run(&client, ARGV(EXAMPLE("echo-client"), server.uri, "hello"), 1);
	assert_contains(client.err, "CCI_ECONNREFUSED");
	program_run(&client, ARGV(EXAMPLE("rpc-client"), server.uri, "10", "text"), 0);
	program_stop(&server, SIGTERM, 0);
}
END_TEST

static const struct {
	const char *transports;
	const char *processes;
} tables[] = {
	{"CCI_CTP=sock", "1"}, {"CCI_CTP=sock", "3"}, {"CCI_CTP=tcp", "3"}, {"CCI_CTP=sm", "3"}};

START_TEST(hash_table_numbers_each_key_once_and_counts_every_use)
{
	char expected[64];

	program_run(&client,
		    ARGV("env", tables[_i].transports, EXAMPLE("hash-table"), tables[_i].processes,
			 "50"),
		    0);
	snprintf(expected, sizeof(expected), "50 keys, each with its own number and %s uses\n",
		 tables[_i].processes);
	ck_assert_str_eq(client.out, expected);
}
END_TEST

START_TEST(hash_table_names_a_failure)
{
	program_run(&client, ARGV(EXAMPLE("hash-table"), "65", "1"), 1);
	assert_contains(client.err, "is not a number from 1 to 64");
	program_run(
		&client,
		ARGV("env", ("CCI_CONFIG=" BUILD_ROOT "/absent"), EXAMPLE("hash-table"), "1", "1"),
		1);
	assert_contains(client.err, "CCI_ERR_NOT_FOUND");
	assert_contains(client.err, "a process failed");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, echo_server_answers_both_clients, 0, COUNT_OF(echo_servers));
	tcase_add_loop_test(tests, echo_client_names_a_failure, 0, COUNT_OF(echo_clients));
	tcase_add_loop_test(tests, file_copy_is_exact, 0, COUNT_OF(file_sizes));
	tcase_add_test(tests, file_copy_names_a_failure);
	tcase_add_loop_test(tests, rpc_replies_are_exact_at_any_size, 0, COUNT_OF(reply_sizes));
	tcase_add_test(tests, rpc_server_takes_more_requests_than_its_buffers_hold);
	tcase_add_test(tests, rpc_client_names_a_failure_and_the_server_goes_on);
	tcase_add_loop_test(tests, hash_table_numbers_each_key_once_and_counts_every_use, 0,
			    COUNT_OF(tables));
	tcase_add_test(tests, hash_table_names_a_failure);
}
