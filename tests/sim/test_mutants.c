/*
 * The simulator must notice each planted bug. The arguments are cci-soak builds that have one.
 * Those whose names begin with "posted-" run the posted operations.
 */
#include "support/runner.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **mutants;

START_TEST(a_planted_bug_is_found)
{
	char output[4096] = "";
	FILE *errors = tmpfile();
	int status = 0;

	ck_assert_ptr_nonnull(errors);

	pid_t child = fork();

	ck_assert_int_ge(child, 0);
	if (child == 0) {
		dup2(fileno(errors), STDERR_FILENO);
		if (strstr(strrchr(mutants[_i], '/'), "/posted-"))
			execl(mutants[_i], mutants[_i], "--posted", "1", "4000", (char *)NULL);
		else
			execl(mutants[_i], mutants[_i], "1", "4000", (char *)NULL);
		_exit(127);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	rewind(errors);
	output[fread(output, 1, sizeof(output) - 1, errors)] = '\0';
	fclose(errors);
	ck_assert_msg(
		WIFEXITED(status) && WEXITSTATUS(status) == 1 &&
			(strstr(output, "replay it with") || strstr(output, "AddressSanitizer")),
		"%s was not caught by a check: %.500s", mutants[_i], output);
	printf("%s: %.*s\n", strrchr(mutants[_i], '/') + 1, (int)strcspn(output, "\n"), output);
	fflush(stdout);
}
END_TEST

int main(int argc, char **argv)
{
	Suite *suite = suite_create("planted bugs");

	mutants = argv + 1;
	tcase_add_loop_test(runner_add_topic(suite, "mutants", NULL, NULL), a_planted_bug_is_found,
			    0, argc - 1);
	return runner_run(suite);
}
