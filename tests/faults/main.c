/* The real library and plugins on loopback, with system calls and allocations that fail. */
#include "faults.h"

int main(void)
{
	Suite *suite = suite_create("faults");

	add_opening_tests(suite);
	add_traffic_tests(suite);
	return runner_run(suite);
}
