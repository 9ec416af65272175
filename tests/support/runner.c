#include "support/runner.h"

#include "support/expect.h"

#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	EXIT_SKIPPED = 77, /* as Meson and Automake know it */
	TEST_TIMEOUT_S = 4 * PATIENCE_MS / 1000,
	MAX_TOPICS = 64
};

int __lsan_do_recoverable_leak_check(void) __attribute__((weak));

static const char *topics[MAX_TOPICS];
static size_t topic_count;

TCase *runner_add_topic(Suite *suite, const char *name, SFun setup, SFun teardown)
{
	TCase *topic = tcase_create(name);

	if (topic_count == MAX_TOPICS)
		abort();
	topics[topic_count++] = name;
	tcase_add_checked_fixture(topic, setup, teardown);
	tcase_set_timeout(topic, TEST_TIMEOUT_S);
	suite_add_tcase(suite, topic);
	return topic;
}

/* A NULL topic means all, or the one in CK_RUN_CASE. */
static bool passes(SRunner *runner, const char *topic)
{
	srunner_run(runner, NULL, topic, CK_ENV);
	return srunner_ntests_failed(runner) == 0;
}

/* In a process of its own, so that Check's summary counts this topic alone. */
static bool passes_apart(SRunner *runner, const char *topic)
{
	time_t start = time(NULL);
	int status = 0;
	pid_t pid = fork();

	if (pid == 0) {
		bool passed = passes(runner, topic);

		printf("Topic %s took %.0f s\n", topic, difftime(time(NULL), start));
		fflush(stdout);
		_exit(passed ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

static bool unclaimed_topics_pass(SRunner *runner, const char *claims)
{
	char path[PATH_MAX];
	bool passed = true;

	/* Each test inherits the pages that this touches, and its own check need not fault them in.
	 */
	if (__lsan_do_recoverable_leak_check)
		__lsan_do_recoverable_leak_check();
	for (size_t i = 0; i < topic_count; i++) {
		snprintf(path, sizeof(path), "%s/%s-%s", claims, program_invocation_short_name,
			 topics[i]);
		if (mkdir(path, S_IRWXU) == 0) {
			fflush(stdout);
			passed &= passes_apart(runner, topics[i]);
		} else if (errno != EEXIST) {
			perror(path);
			return false;
		}
	}
	return passed;
}

int runner_run(Suite *suite)
{
	const char *claims = getenv("TOPIC_CLAIMS");
	SRunner *runner = srunner_create(suite);
	bool passed = claims ? unclaimed_topics_pass(runner, claims) : passes(runner, NULL);

	srunner_free(runner);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int runner_skip(Suite *suite, const char *reason)
{
	printf("Skipped: %s\n", reason);
	srunner_free(srunner_create(suite));
	return EXIT_SKIPPED;
}
