/* What the conformance suite cannot know about verbs. tests/verbs/run starts it. */
#include "verbs.h"

#include <glob.h>

static bool host_has_rdma_device(void)
{
	glob_t found;
	bool has_one = glob("/sys/class/infiniband/*", 0, NULL, &found) == 0;

	globfree(&found);
	return has_one;
}

static int usage(void)
{
	fprintf(stderr, "usage: test_verbs IP        on the RDMA device that has this address\n"
			"       test_verbs --alone   in tests/rdma-guest, with nothing beside it\n"
			"       test_verbs --absent  on a host with no RDMA device\n");
	return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	if (argc != 2 || (strcmp(argv[1], "--alone") == 0 && !guest_device()))
		return usage();
	Suite *suite = suite_create("verbs");

	if (strcmp(argv[1], "--absent") == 0) {
		add_absence_tests(suite);
		if (host_has_rdma_device())
			return runner_skip(suite, "this host has an RDMA device");
	} else if (strcmp(argv[1], "--alone") == 0) {
		/* These change the network, or listen on all of its addresses. */
		device.ip = getenv("RDMA_GUEST_IP");
		add_discovery_tests(suite);
		add_link_tests(suite);
	} else {
		device.ip = argv[1];
		add_flood_tests(suite);
		add_connection_tests(suite);
		add_ending_tests(suite);
		add_key_tests(suite);
		add_auto_tests(suite);
		add_perf_tests(suite);
		add_locked_memory_tests(suite);
		add_datagram_tests(suite);
		add_cost_tests(suite);
	}
	return runner_run(suite);
}
