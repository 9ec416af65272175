/* Real faults between network namespaces. CK_RUN_CASE chooses one topic. */
#include "testbed.h"

int main(void)
{
	Suite *suite = suite_create("network");

	add_loss_tests(suite);
	add_outage_tests(suite);
	add_mtu_tests(suite);
	add_address_tests(suite);
	add_multicast_tests(suite);
	add_nat_tests(suite);
	add_limit_tests(suite);

	/* From here on, not even a faulty test can reach the real network. */
	if (!netns_isolate())
		return runner_skip(suite, "only root can make network namespaces");
	return runner_run(suite);
}
