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

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, echo_server_answers_both_clients, 0, COUNT_OF(echo_servers));
	tcase_add_loop_test(tests, echo_client_names_a_failure, 0, COUNT_OF(echo_clients));
	tcase_add_loop_test(tests, file_copy_is_exact, 0, COUNT_OF(file_sizes));
	tcase_add_test(tests, file_copy_names_a_failure);
}
