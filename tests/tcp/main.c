/* What is particular to tcp, on loopback. CK_RUN_CASE chooses one topic. */
#include "fixture.h"

int main(void)
{
	Suite *suite = suite_create("tcp");

	add_setting_tests(suite);
	add_write_tests(suite);
	add_polling_tests(suite);
	add_closing_tests(suite);
	add_stranger_tests(suite);

	/* Some tests free a port and count on it staying free. Root can make that certain. */
	netns_isolate();
	return runner_run(suite);
}
