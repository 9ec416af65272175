/* Each test runs in its own process, in an empty directory, with no CCI_ variables. */
#ifndef SETUP_FIXTURE_H
#define SETUP_FIXTURE_H

#include <check.h>
#include <stdint.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define assert_contains(text, part) fixture_assert_contains(text, part, __FILE__, __LINE__)
void fixture_assert_contains(const char *text, const char *part, const char *file, int line);

TCase *fixture_case(const char *name);
/* Returns the exit status for main. */
int fixture_run(const char *name, TCase *tests);

void write_bytes(const char *path, const char *bytes, size_t length);
void write_text(const char *path, const char *text);
/* The text lasts until the test ends. */
const char *read_text(const char *path);

/* Links a stub into a directory, which is made if need be. */
void install_stub(const char *stub, const char *directory, const char *file);

/* Collects what this process writes to stderr in between. */
void capture_start(void);
const char *capture_stop(void);

/* Runs a program from PATH with its output in the files stdout and stderr; gives its status. */
int run_program(const char *const *arguments);

/* A number below the bound, from a sequence that the state's first value fixes. */
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
