/* A process that may lock only so much memory, as most may. */
#include "verbs.h"

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

void limit_locked_memory(size_t bytes)
{
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	EXPECT_SYSCALL(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){bytes, bytes}));
	EXPECT_SYSCALL(syscall(SYS_capget, &header, sets));
	sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective &= ~CAP_TO_MASK(CAP_IPC_LOCK);
	EXPECT_SYSCALL(syscall(SYS_capset, &header, sets));
}

static void open_within_the_usual_limit(void)
{
	limit_locked_memory(MIB(8));
	open_client_and_peer(NULL);
	pair.client = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
}

START_TEST(endpoint_does_everything_within_the_usual_limit)
{
	open_within_the_usual_limit();
	stream_run(&(struct stream){&client, &client, pair.client, .count = scaled(400, 20),
				    .window = 200, .max_length = MAX_MESSAGE_BYTES});
	expect_delivery(connect_to(&client, peer.uri, CCI_CONN_ATTR_UU), &client);
	expect_exact_rma(&client, pair.client, &peer.region);
	peer_stop(&peer);
}
END_TEST

START_TEST(registration_beyond_the_limit_says_how_to_raise_it_and_costs_nothing)
{
	cci_rma_handle_t *handle = NULL;

	open_within_the_usual_limit();
	EXPECT_STATUS(cci_rma_register(client.endpoint, shared_memory(MIB(64)), MIB(64),
				       READ_AND_WRITE, &handle),
		      CCI_ENOMEM);
	expect_last_error("cannot register 64 MiB");
	expect_last_error("the locked-memory limit is 8 MiB");
	expect_last_error("ulimit -l");

	/* Together these are beyond the limit, so each must give its share back. */
	struct region region = region_allocate(MIB(3), 1);

	for (int round = 0; round < 4; round++) {
		region_register(&region, &client, READ_AND_WRITE);
		EXPECT_OK(cci_rma_deregister(client.endpoint, &region.handle));
	}
	expect_echoes(&client, pair.client);
	peer_stop(&peer);
}
END_TEST

START_TEST(endpoint_that_does_not_fit_says_so_and_leaves_nothing)
{
	cci_endpoint_t *endpoint = NULL;

	limit_locked_memory(KIB(64));
	library_start(&device, NULL);
	usage_mark();
	EXPECT_STATUS(cci_create_endpoint(NULL, 0, &endpoint, NULL), CCI_ENOMEM);
	expect_last_error("the locked-memory limit is 64 KiB");
	expect_last_error("ulimit -l");
	expect_nothing_left_open();
}
END_TEST

void add_locked_memory_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "locked-memory", NULL, teardown_library);

	tcase_add_test(topic, endpoint_does_everything_within_the_usual_limit);
	tcase_add_test(topic, registration_beyond_the_limit_says_how_to_raise_it_and_costs_nothing);
	tcase_add_test(topic, endpoint_that_does_not_fit_says_so_and_leaves_nothing);
}
