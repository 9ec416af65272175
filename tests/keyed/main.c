/* Devices with a key_file, on loopback. CK_RUN_CASE chooses one topic. */
#include "fixture.h"

int main(void)
{
	Suite *suite = suite_create("keyed");

	/* What is altered or forged must have nowhere to go but to our own endpoints. */
	if (netns_isolate())
		add_guard_tests(suite);
	else
		printf("Skipped the guards, which need a network namespace: %s\n", strerror(errno));
	add_setting_tests(suite);
	add_admission_tests(suite);
	add_slow_file_tests(suite);
	return runner_run(suite);
}
