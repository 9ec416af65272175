#include "fixtures.h"

int main(void)
{
	Suite *suite = suite_create("socket programs");

	totals_open();
	closing_add(suite);
	descriptors_add(suite);
	escapes_add(suite);
	leftovers_add(suite);
	processes_add(suite);
	sandboxes_add(suite);
	signals_add(suite);
	strangers_add(suite);
	threads_add(suite);
	waits_add(suite);
	return runner_run(suite);
}
