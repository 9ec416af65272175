#include "suite.h"

int main(void)
{
	Suite *suite = suite_create("sm");

	add_ring_tests(suite);
	add_name_tests(suite);
	add_stranger_tests(suite);
	add_garbage_tests(suite);
	add_death_tests(suite);
	add_shortage_tests(suite);
	add_fetching_tests(suite);
	add_cost_tests(suite);
	add_polling_tests(suite);
	/* Or each test's process would print what was skipped again. */
	fflush(stdout);
	return runner_run(suite);
}
