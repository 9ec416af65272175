/* What is particular to tcp, on loopback. CK_RUN_CASE chooses one topic. */
#include "fixture.h"

int main(void)
{
	Suite *suite = suite_create("tcp");

	add_setting_tests(suite);
	add_write_tests(suite);
#ifndef __SANITIZE_THREAD__
	/* It needs round trips of under a millisecond, which that sanitizer does not always give.
	 */
	add_polling_tests(suite);
#endif
	add_closing_tests(suite);
	add_stranger_tests(suite);

	/* Some tests free a port and count on it staying free. Root can make that certain. */
	netns_isolate();
	return runner_run(suite);
}
