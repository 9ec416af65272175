/* Failures inside cci_init and cci_create_endpoint. */
#include "faults.h"
#include "heap.h"
#include "support/usage.h"

#include <sys/mman.h>
#include <unistd.h>

static const struct {
	enum call call;
	int error;
} failures[] = {
	{CALL_SOCKET, EMFILE},	       {CALL_SETSOCKOPT, ENOPROTOOPT}, {CALL_GETSOCKOPT, ENOBUFS},
	{CALL_BIND, ENOBUFS},	       {CALL_CONNECT, ENOBUFS},	       {CALL_GETSOCKNAME, ENOBUFS},
	{CALL_EPOLL_CREATE1, EMFILE},  {CALL_EPOLL_CTL, ENOSPC},       {CALL_EVENTFD, ENFILE},
	{CALL_TIMERFD_CREATE, EMFILE}, {CALL_PTHREAD_CREATE, EAGAIN},
};

/* Stops at the first failure, with the library closed. */
static int try_to_open(struct node *node)
{
	uint32_t caps = 0;
	int status = cci_init(CCI_ABI_VERSION, 0, &caps);

	if (status != CCI_SUCCESS)
		return status;
	status = cci_create_endpoint(NULL, 0, &node->endpoint, &node->handle);
	if (status != CCI_SUCCESS) {
		/* Before cci_finalize, which would close what the failure had left behind. */
		expect_nothing_left_open();
		EXPECT_OK(cci_finalize());
	}
	return status;
}

static void expect_cause(int status, const char *cause)
{
	REQUIRE(status != CCI_EAGAIN && strcasestr(cci_last_error(), cause),
		"%s with \"%s\" does not explain \"%s\"", cci_strerror(NULL, (cci_status_t)status),
		cci_last_error(), cause);
}

static void expect_working(const struct node *client)
{
	struct node server = node_open();

	/* A failed option changes how sock sends much at once. */
	if (strcmp(client->endpoint->device->transport, "sock") == 0)
		exchange(client, &server);
	else
		expect_delivery(pair_open(client, &server, CCI_CONN_ATTR_RO).client, &server);
	node_close(client);
	node_close(&server);
	EXPECT_OK(cci_finalize());
}

/* Gives how many calls there were to fail. */
static uint32_t fail_each_in_turn(enum call call, int error)
{
	uint32_t number = 0;

	do {
		struct node node = {0};

		fault_set(call, (struct fault){.error = error, .first = ++number});

		int status = try_to_open(&node);

		fault_lift(call);
		if (status == CCI_SUCCESS)
			expect_working(&node);
		else
			expect_cause(status, strerror(error));
		expect_nothing_left_open();
	} while (calls_failed(call));
	return number - 1;
}

START_TEST(each_failed_call_is_explained_or_survived)
{
	uint32_t count = 0;

	scenario_configure(_i);
	for (size_t i = 0; i < COUNT_OF(failures); i++)
		count += fail_each_in_turn(failures[i].call, failures[i].error);
	ck_assert_uint_gt(count, 5);
}
END_TEST

START_TEST(each_failed_allocation_gives_enomem)
{
	struct node node = {0};
	uint32_t number = 1;

	scenario_configure(_i);
	for (;; number++) {
		heap_fail_at(number);

		int status = try_to_open(&node);

		if (!heap_stop_failing()) {
			EXPECT_OK(status);
			break;
		}
		/* It can do without sm. */
		if (_i == PLAIN_AUTO && status == CCI_SUCCESS) {
			expect_working(&node);
			continue;
		}
		REQUIRE(status == CCI_ENOMEM, "allocation %u gave %s: %s", number,
			cci_strerror(NULL, (cci_status_t)status), cci_last_error());
		expect_cause(status, "memory");
		expect_nothing_left_open();
	}
	ck_assert_uint_gt(number, 5);
	expect_working(&node);
}
END_TEST

START_TEST(a_failed_bind_names_the_way_out)
{
	static const struct {
		int error;
		const char *service;
		cci_status_t status;
		const char *cause;
	} binds[] = {
		{EADDRINUSE, "7000", CCI_EBUSY, "port 7000 is in use"},
		{EADDRINUSE, "0", CCI_EBUSY, "ip_local_port_range"},
		{EACCES, "80", CCI_EINVAL, "port 80 needs privileges"},
		{EADDRNOTAVAIL, "0", CCI_EADDRNOTAVAIL, "does not have the device's address"},
	};
	cci_device_t *const *devices = NULL;
	cci_endpoint_t *endpoint = NULL;

	scenario_configure(_i);
	library_init();
	EXPECT_OK(cci_get_devices(&devices));
	for (size_t i = 0; i < COUNT_OF(binds); i++) {
		fault_impose(CALL_BIND, binds[i].error);
		EXPECT_STATUS(
			cci_create_endpoint_at(devices[0], binds[i].service, 0, &endpoint, NULL),
			binds[i].status);
		expect_cause(binds[i].status, binds[i].cause);
	}
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(a_capped_bufsize_that_nobody_set_is_only_information)
{
	scenario_setup();

	int log = memfd_create("log", MFD_CLOEXEC);
	struct node node = {0};
	char text[8192] = "";

	snprintf(text, sizeof(text), "/proc/self/fd/%d", log);
	setenv("CCI_LOG_FILE", text, 1);
	setenv("CCI_DEBUG", "info", 1);
	/* The socket keeps the system's size. */
	fault_impose(CALL_SETSOCKOPT, ENOPROTOOPT);
	EXPECT_OK(try_to_open(&node));
	fault_lift(CALL_SETSOCKOPT);
	EXPECT_OK(cci_finalize());
	EXPECT_SYSCALL(read(log, text, sizeof(text) - 1));
	close(log);
	REQUIRE(strstr(text, "info: device test: bufsize is 4 MiB, but"), "the log is %s", text);
}
END_TEST

void add_opening_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "opening", NULL, scenario_teardown);

	tcase_add_loop_test(topic, each_failed_call_is_explained_or_survived, 0, DEVICE_KINDS);
	tcase_add_loop_test(topic, each_failed_allocation_gives_enomem, 0, DEVICE_KINDS);
	tcase_add_loop_test(topic, a_failed_bind_names_the_way_out, PLAIN_SOCK, PLAIN_TCP + 1);
	tcase_add_test(topic, a_capped_bufsize_that_nobody_set_is_only_information);
}
