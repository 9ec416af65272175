/* The real library and plugins on loopback, with system calls and allocations that fail. */
#include "faults.h"
#include "support/netns.h"

#include <stdio.h>

int main(void)
{
	Suite *suite = suite_create("faults");

	add_opening_tests(suite);
	add_connecting_tests(suite);
	add_posting_tests(suite);
	add_traffic_tests(suite);
	add_forking_tests(suite);
	if (netns_isolate())
		add_group_tests(suite);
	else
		puts("Skipped groups: only root can make network namespaces");
	/* Or each test's process would print it again. */
	fflush(stdout);
	return runner_run(suite);
}
