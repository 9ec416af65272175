/* The library in a process that gives up what it can: descriptors, stdio and address families. */
#include "conformance.h"
#include "support/daemon.h"
#include "support/families.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <unistd.h>

enum {
	NAP_MS = 100
};

/* Whatever is opened next is beyond an fd_set, if the hard limit allows that. */
static void use_up_low_descriptors(void)
{
	struct rlimit limit;

	EXPECT_SYSCALL(getrlimit(RLIMIT_NOFILE, &limit));
	usage_set_limit(RLIMIT_NOFILE, limit.rlim_max);
	for (int fd = 0; fd < FD_SETSIZE && limit.rlim_max >= (rlim_t)2 * FD_SETSIZE;)
		EXPECT_SYSCALL(fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
}

static cci_group_t *group;

static int wait_briefly(void)
{
	struct timeval timeout = timeval_from_ms(NAP_MS);
	cci_event_t *event = NULL;

	return group ? cci_group_wait(group, &event, &timeout)
		     : cci_wait_event(server.endpoint, &event, &timeout);
}

static bool waits_cheaply(void)
{
	clock_t before = clock();

	EXPECT_STATUS(wait_briefly(), CCI_ETIMEDOUT);
	return (clock() - before) * 1000 / CLOCKS_PER_SEC < NAP_MS / 4;
}

static void *send_after_a_pause(void *unused)
{
	sleep_ms(QUIET_MS);
	EXPECT_OK(send_numbered(pair.client, 1, 64, CCI_FLAG_BLOCKING));
	return unused;
}

static void expect_wake_up(void)
{
	struct timeval timeout = timeval_from_ms(PATIENCE_MS);
	uint64_t start_ms = now_ms();
	cci_event_t *event = NULL;
	pthread_t sender;

	ck_assert_int_eq(pthread_create(&sender, NULL, send_after_a_pause, NULL), 0);
	EXPECT_OK(group ? cci_group_wait(group, &event, &timeout)
			: cci_wait_event(server.endpoint, &event, &timeout));
	REQUIRE(now_ms() - start_ms < PATIENCE_MS, "only the timeout ended the wait");
	check_message(event, 1, 64);
	EXPECT_OK(cci_return_event(event));
	ck_assert_int_eq(pthread_join(sender, NULL), 0);
}

START_TEST(connections_and_waits_outlive_a_descriptor_limit_of_zero)
{
	if (_i)
		use_up_low_descriptors();
	library_init();
	client = node_open();
	server = node_open_without_handle();
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	if (_i) {
		EXPECT_OK(cci_group_open(&group, NULL));
		EXPECT_OK(cci_set_group(server.endpoint, group));
	}

	rlim_t limit = usage_set_limit(RLIMIT_NOFILE, 0);

	/* Only the server's own threads can complete these. */
	send_series(pair.client, 10, 64, CCI_FLAG_BLOCKING);
	expect_messages(&server, 10, 64);
	WAIT_UNTIL(waits_cheaply());
	expect_wake_up();
	node_close(&server);
	expect_disconnected(pair.client);
	usage_set_limit(RLIMIT_NOFILE, limit);
}
END_TEST

START_TEST(closed_stdio_stays_closed_and_no_print_lands_anywhere)
{
	EXPECT_SYSCALL(setenv("CCI_LOG_FILE", "/dev/null", 1));
	daemon_close_stdio();
	library_init();
	client = node_open();
	server = node_open_without_handle();
	EXPECT_OK(cci_group_open(&group, NULL));
	EXPECT_OK(cci_set_group(server.endpoint, group));
	for (int i = 0; i < 10; i++)
		expect_delivery(pair_open(&client, &server, i % UNICAST_ATTRIBUTES).client,
				&server);
	daemon_expect_closed_stdio();
}
END_TEST

START_TEST(stdio_that_is_closed_later_stays_closed_too)
{
	library_init();
	client = node_open();
	server = node_open();
	daemon_close_stdio();
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
	daemon_expect_closed_stdio();
}
END_TEST

START_TEST(the_log_stays_out_of_what_takes_the_number_of_a_closed_stderr)
{
	EXPECT_SYSCALL(setenv("CCI_DEBUG", "all", 1));
	EXPECT_SYSCALL(close(STDERR_FILENO));
	library_init();

	int data = memfd_create("data", 0);

	ck_assert_int_eq(data, STDERR_FILENO);
	client = node_open();
	ck_assert_int_eq(lseek(data, 0, SEEK_END), 0);
}
END_TEST

START_TEST(endpoints_work_where_netlink_is_forbidden)
{
	forbid_family(AF_NETLINK);
	library_init();
	client = node_open();
	server = node_open();
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
}
END_TEST

START_TEST(with_only_unix_sockets_sm_works_and_the_others_say_why_not)
{
	cci_endpoint_t *endpoint = NULL;

	forbid_family(AF_NETLINK);
	forbid_family(AF_INET);
	forbid_family(AF_INET6);
	library_init();
	if (traits.has_ports) {
		EXPECT_STATUS(cci_create_endpoint(NULL, 0, &endpoint, NULL), CCI_EADDRNOTAVAIL);
		REQUIRE(strstr(cci_last_error(), "address family"), "%s", cci_last_error());
		return;
	}
	client = node_open();
	server = node_open();
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
}
END_TEST

void add_sandbox_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "sandbox", setup_config, teardown_library);

	tcase_add_loop_test(topic, connections_and_waits_outlive_a_descriptor_limit_of_zero, 0, 2);
	tcase_add_test(topic, closed_stdio_stays_closed_and_no_print_lands_anywhere);
	tcase_add_test(topic, stdio_that_is_closed_later_stays_closed_too);
	tcase_add_test(topic, the_log_stays_out_of_what_takes_the_number_of_a_closed_stderr);
	tcase_add_test(topic, endpoints_work_where_netlink_is_forbidden);
	/* verbs needs no socket, and the example plugin words its own errors. */
	if (!traits.uses_rdma_core && strcmp(traits.transport, "tiny") != 0)
		tcase_add_test(topic, with_only_unix_sockets_sm_works_and_the_others_say_why_not);
}
