#include "fixture.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void __sanitizer_set_report_fd(void *fd) __attribute__((weak));

struct kept_text {
	struct kept_text *next;
	char text[];
};

static char scratch[PATH_MAX];
static struct kept_text *kept_texts;
static int real_stderr = -1;

void fixture_assert_contains(const char *text, const char *part, const char *file, int line)
{
	ck_assert_msg(text && strstr(text, part), "%s:%d: \"%.1500s\" lacks \"%s\"", file, line,
		      text ? text : "(null)", part);
}

static void clear_variables(void)
{
	for (size_t i = 0; environ[i];) {
		char name[256];

		snprintf(name, sizeof(name), "%.*s", (int)strcspn(environ[i], "="), environ[i]);
		if (strncmp(name, "CCI_", 4) == 0 && getenv(name))
			unsetenv(name);
		else
			i++;
	}
}

static void enter_test(void)
{
	char directory[] = "XXXXXX";

	ck_assert_int_eq(chdir(scratch), 0);
	ck_assert_ptr_nonnull(mkdtemp(directory));
	ck_assert_int_eq(chdir(directory), 0);
	clear_variables();
	/* A sanitizer's report must not vanish into a capture. */
	real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (__sanitizer_set_report_fd)
		__sanitizer_set_report_fd((void *)(intptr_t)real_stderr);
}

static void leave_test(void)
{
	while (kept_texts) {
		struct kept_text *next = kept_texts->next;

		free(kept_texts);
		kept_texts = next;
	}
}

TCase *fixture_case(const char *name)
{
	TCase *tests = tcase_create(name);

	tcase_add_checked_fixture(tests, enter_test, leave_test);
	tcase_set_timeout(tests, 60);
	return tests;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
	(void)facts;
	(void)kind;
	(void)walk;
	return remove(path);
}

int fixture_run(const char *name, TCase *tests)
{
	const char *temporary = getenv("TMPDIR");
	Suite *suite = suite_create(name);
	SRunner *runner = srunner_create(suite);
	int failed = 1;

	suite_add_tcase(suite, tests);
	snprintf(scratch, sizeof(scratch), "%s/cci-setup-XXXXXX", temporary ? temporary : "/tmp");
	if (mkdtemp(scratch)) {
		srunner_set_fork_status(runner, CK_FORK);
		srunner_run_all(runner, CK_ENV);
		failed = srunner_ntests_failed(runner);
		nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	} else {
		perror(scratch);
	}
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

void write_bytes(const char *path, const char *bytes, size_t length)
{
	FILE *file = fopen(path, "we");

	ck_assert_ptr_nonnull(file);
	ck_assert_uint_eq(fwrite(bytes, 1, length, file), length);
	ck_assert_int_eq(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
	write_bytes(path, text, strlen(text));
}

const char *read_text(const char *path)
{
	FILE *file = fopen(path, "re");
	struct kept_text *kept;
	struct stat facts;

	ck_assert_msg(file, "cannot open %s", path);
	ck_assert_int_eq(fstat(fileno(file), &facts), 0);
	kept = calloc(1, sizeof(*kept) + (size_t)facts.st_size + 1);
	ck_assert_ptr_nonnull(kept);
	kept->next = kept_texts;
	kept_texts = kept;
	ck_assert_int_eq(fread(kept->text, 1, (size_t)facts.st_size, file), facts.st_size);
	fclose(file);
	return kept->text;
}

void install_stub(const char *stub, const char *directory, const char *file)
{
	char target[PATH_MAX];
	char path[PATH_MAX];

	snprintf(target, sizeof(target), "%s/stub_%s.so", STUB_DIRECTORY, stub);
	snprintf(path, sizeof(path), "%s/%s", directory, file);
	mkdir(directory, 0700);
	unlink(path);
	ck_assert_int_eq(symlink(target, path), 0);
}

void capture_start(void)
{
	int fd = open("captured", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	ck_assert_int_eq(dup2(fd, STDERR_FILENO), STDERR_FILENO);
	close(fd);
}

const char *capture_stop(void)
{
	ck_assert_int_eq(dup2(real_stderr, STDERR_FILENO), STDERR_FILENO);
	return read_text("captured");
}

int run_program(const char *const *arguments)
{
	const int flags = O_WRONLY | O_CREAT | O_TRUNC;
	posix_spawn_file_actions_t actions;
	int status;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "stdout", flags, 0600);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "stderr", flags, 0600);
	status = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments,
			      environ);
	posix_spawn_file_actions_destroy(&actions);
	ck_assert_msg(status == 0, "cannot run %s: %s", arguments[0], strerror(status));
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_msg(WIFEXITED(status), "%s was killed: %.1500s", arguments[0],
		      read_text("stderr"));
	return WEXITSTATUS(status);
}

/* SplitMix64 */
uint64_t random_below(uint64_t *state, uint64_t bound)
{
	uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return (mixed ^ mixed >> 31) % bound;
}
