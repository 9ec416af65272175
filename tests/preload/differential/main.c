/*
 * usage: differential PLAYER LAUNCHER...
 * Runs the player by itself and after the launcher, and compares what it prints. SEEDS sets how
 * many seeds each case plays, and FIRST_SEED where they start.
 */
#include "support/expect.h"
#include "support/runner.h"

#include <inttypes.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	CASES = 4,
	MAX_WORDS = 16,
	LINE_BYTES = 256
};

static char **launcher;
static char *player;

static uint64_t setting(const char *name, uint64_t usual)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 10) : usual;
}

static FILE *rewound(int fd)
{
	EXPECT_SYSCALL(lseek(fd, 0, SEEK_SET));
	return fdopen(fd, "r");
}

/* Gives its stdout. */
static FILE *play(char *const *prefix, uint64_t first, uint64_t count, int errors)
{
	char numbers[2][24];
	char *words[MAX_WORDS] = {0};
	size_t length = 0;
	int output = memfd_create("output", MFD_CLOEXEC);
	posix_spawn_file_actions_t actions;
	pid_t child = 0;
	int status = 0;

	snprintf(numbers[0], sizeof(numbers[0]), "%" PRIu64, first);
	snprintf(numbers[1], sizeof(numbers[1]), "%" PRIu64, count);
	for (; prefix[length] && length < MAX_WORDS - 4; length++)
		words[length] = prefix[length];
	memcpy(words + length, (char *[]){player, numbers[0], numbers[1]}, 3 * sizeof(*words));
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
	ck_assert_int_eq(posix_spawn(&child, words[0], &actions, NULL, words, environ), 0);
	posix_spawn_file_actions_destroy(&actions);
	EXPECT_SYSCALL(waitpid(child, &status, 0));
	dprintf(output, "status %#x\n", status);
	return rewound(output);
}

/* Gives how many ends of connections have moved. */
static uint64_t show_errors(FILE *errors)
{
	static const char label[] = "cci-run: connections: ";
	char line[LINE_BYTES];
	uint64_t moved = 0;

	while (fgets(line, sizeof(line), errors)) {
		fputs(line, stderr);
		if (strncmp(line, label, strlen(label)) == 0)
			moved = strtoull(line + strlen(label), NULL, 10);
	}
	fclose(errors);
	return moved;
}

START_TEST(random_calls_give_the_same_results_with_and_without_the_shim)
{
	const uint64_t count = setting("SEEDS", 50);
	const uint64_t first = setting("FIRST_SEED", 1) + _i * count;
	int errors = memfd_create("errors", MFD_CLOEXEC);
	FILE *kernels = play((char *[]){NULL}, first, count, STDERR_FILENO);
	FILE *shims = play(launcher, first, count, errors);
	const uint64_t moved = show_errors(rewound(errors));
	char seed[LINE_BYTES] = "";
	char expected[LINE_BYTES] = "";
	char actual[LINE_BYTES] = "";

	for (int step = 0; fgets(expected, sizeof(expected), kernels); step++) {
		if (strncmp(expected, "seed", strlen("seed")) == 0) {
			memcpy(seed, expected, sizeof(seed));
			step = 0;
		}
		REQUIRE(fgets(actual, sizeof(actual), shims) && strcmp(actual, expected) == 0,
			"at line %d of %sthe kernel gave %sand the shim gave %s", step, seed,
			expected, actual);
	}
	ck_assert_str_eq(expected, "status 0\n");
	ck_assert_uint_ge(moved, count / 2);
	fclose(kernels);
	fclose(shims);
}
END_TEST

int main(int count, char **arguments)
{
	if (count < 3)
		return 2;
	player = arguments[1];
	launcher = arguments + 2;

	Suite *suite = suite_create("with and without the shim");
	TCase *topic = runner_add_topic(suite, "differential", NULL, NULL);

	if (getenv("SEEDS"))
		tcase_set_timeout(topic, 0);
	tcase_add_loop_test(topic, random_calls_give_the_same_results_with_and_without_the_shim, 0,
			    CASES);
	return runner_run(suite);
}
