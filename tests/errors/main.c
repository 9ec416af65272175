#include "errors.h"
#include "support/usage.h"

void start_on_loopback(void)
{
	config_add("test", &(struct device_spec){"sock", "127.0.0.1", NULL}, NULL);
	usage_mark();
	library_init();
}

void finish(void)
{
	EXPECT_OK(cci_finalize());
	expect_nothing_left_open();
}

int main(void)
{
	Suite *suite = suite_create("errors");

	add_argument_tests(suite);
	add_group_tests(suite);
	return runner_run(suite);
}
