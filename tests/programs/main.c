#include <errno.h>

#include "program.h"
#include "support/runner.h"

int main(void)
{
	Suite *suite = suite_create(program_invocation_short_name);

	add_tests(runner_add_topic(suite, "all", NULL, NULL));
	return runner_run(suite);
}
