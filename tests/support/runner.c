#include "support/runner.h"

#include "support/expect.h"

enum {
	EXIT_SKIPPED = 77, /* as Meson and Automake know it */
	TEST_TIMEOUT_S = 4 * PATIENCE_MS / 1000
};

TCase *runner_add_topic(Suite *suite, const char *name, SFun setup, SFun teardown)
{
	TCase *topic = tcase_create(name);

	tcase_add_checked_fixture(topic, setup, teardown);
	tcase_set_timeout(topic, TEST_TIMEOUT_S);
	suite_add_tcase(suite, topic);
	return topic;
}

int runner_run(Suite *suite)
{
	SRunner *runner = srunner_create(suite);

	srunner_run_all(runner, CK_ENV);
	int failures = srunner_ntests_failed(runner);

	srunner_free(runner);
	return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int runner_skip(Suite *suite, const char *reason)
{
	printf("Skipped: %s\n", reason);
	srunner_free(srunner_create(suite));
	return EXIT_SKIPPED;
}
