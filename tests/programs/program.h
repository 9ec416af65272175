/* Runs the built programs as a user would. Each dies with the test that started it. */
#ifndef TESTS_PROGRAM_H
#define TESTS_PROGRAM_H

#include <check.h>
#include <sys/types.h>

#include "support/expect.h"

#define OUTPUT_MAX 8192

struct program {
	pid_t pid;
	int out_fd;
	int err_fd;
	char out[OUTPUT_MAX];
	char err[OUTPUT_MAX];
	char uri[256];
};

/* Each suite defines it. */
void add_tests(TCase *tests);

#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

void program_start(struct program *program, const char *const argv[]);

/* Waits until stdout holds the text. */
void program_await_output(struct program *program, const char *text);

/* Starts a server and waits for its URI. */
void program_start_server(struct program *program, const char *const argv[]);

/* These fill in out and err, and assert the exit status; 128 + N stands for signal N. */
void program_wait(struct program *program, int expected_status);
void program_stop(struct program *program, int signal_number, int expected_status);
void program_run(struct program *program, const char *const argv[], int expected_status);

#define assert_contains(text, part)                                                                \
	ck_assert_msg(strstr((text), (part)), "no \"%s\" in: %.2000s", (part), (text))

#endif
