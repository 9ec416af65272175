#include "support/usage.h"
#include "system.h"

#include <ftw.h>
#include <limits.h>
#include <unistd.h>

const struct device_spec sock_device = {"sock", "127.0.0.1", NULL};

static char scratch[PATH_MAX];

static void setup(void)
{
	char directory[] = "XXXXXX";

	EXPECT_SYSCALL(chdir(scratch));
	REQUIRE(mkdtemp(directory), "cannot make a directory");
	EXPECT_SYSCALL(chdir(directory));
	EXPECT_SYSCALL(setenv("CCI_LOG_FILE", "log.%p", 1));
	EXPECT_SYSCALL(unsetenv("CCI_DEBUG"));
	EXPECT_SYSCALL(setenv("TMPDIR", scratch, 1));
	config_create();
	usage_mark();
}

TCase *add_topic(Suite *suite, const char *name)
{
	return runner_add_topic(suite, name, setup, expect_nothing_left_open);
}

const char *file_text(const char *path)
{
	static char text[MIB(1)];
	FILE *file = fopen(path, "re");

	REQUIRE(file, "cannot open %s", path);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return text;
}

const char *log_of(pid_t process)
{
	char path[32];

	snprintf(path, sizeof(path), "log.%d", (int)process);
	return file_text(path);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
	(void)facts;
	(void)kind;
	(void)walk;
	return remove(path);
}

int main(void)
{
	const char *temporary = getenv("TMPDIR");

	snprintf(scratch, sizeof(scratch), "%s/cci-system-XXXXXX", temporary ? temporary : "/tmp");
	if (!mkdtemp(scratch)) {
		perror(scratch);
		return EXIT_FAILURE;
	}

	Suite *suite = suite_create("system");

	add_affinity_tests(suite);
	add_exit_tests(suite);
	add_fact_tests(suite);
	add_limit_tests(suite);
	add_logging_tests(suite);
	add_page_tests(suite);

	int status = runner_run(suite);

	nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	return status;
}
