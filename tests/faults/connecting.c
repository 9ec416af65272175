/* Failures at either end while a connection is made, on each kind of device. */
#include "faults.h"
#include "heap.h"
#include "support/usage.h"

#include <sched.h>

static const struct {
	enum call call;
	int error;
} failures[] = {{CALL_SOCKET, ENOBUFS},	  {CALL_SETSOCKOPT, ENOBUFS}, {CALL_CONNECT, ENOBUFS},
		{CALL_EPOLL_CTL, ENOSPC}, {CALL_SENDMSG, ENOBUFS},    {CALL_RECVMSG, ENOMEM}};

static struct scene {
	struct node client, server;
	uint32_t outcomes;
	cci_event_connect_t outcome;
	bool has_message;
} scene;

static void expect_shortage(int status)
{
	REQUIRE(status == CCI_ENOMEM || status == CCI_ENOBUFS, "%s: %s",
		cci_strerror(NULL, (cci_status_t)status), cci_last_error());
	REQUIRE(*cci_last_error(), "no cause is given");
}

static void serve(const struct node *node)
{
	cci_event_t *event = NULL;

	if (cci_get_event(node->endpoint, &event) != CCI_SUCCESS)
		return;
	if (event->type == CCI_EVENT_CONNECT_REQUEST) {
		int status = cci_accept(event, NULL);

		/* The request is still there to be answered. */
		if (status != CCI_SUCCESS) {
			expect_shortage(status);
			EXPECT_OK(cci_accept(event, NULL));
		}
	} else if (event->type == CCI_EVENT_CONNECT) {
		scene.outcomes++;
		scene.outcome = event->connect;
	} else if (event->type == CCI_EVENT_RECV) {
		check_message(event, 1, 100);
		scene.has_message = true;
	}
	EXPECT_OK(cci_return_event(event));
}

/* It polls without a pause, so that most of the work is done on this thread. */
#define SERVE_UNTIL(condition)                                                                     \
	for (uint64_t end_ms = now_ms() + PATIENCE_MS; !(condition);                               \
	     serve(&scene.client), serve(&scene.server), sched_yield())                            \
	REQUIRE(now_ms() < end_ms, "waited in vain for %s", #condition)

static int start_connect(void)
{
	scene.outcomes = 0;
	return cci_connect(scene.client.endpoint, scene.server.uri, NULL, 0, CCI_CONN_ATTR_RO, NULL,
			   0, NULL);
}

static void open_scene(void)
{
	scene = (struct scene){.client = node_open(), .server = node_open()};
	option_set(scene.client.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
}

/* It may fail, but must come to an end. */
static void try_to_connect(void)
{
	int status = start_connect();

	if (status == CCI_SUCCESS)
		SERVE_UNTIL(scene.outcomes);
	else
		expect_shortage(status);
}

static void expect_recovery(void)
{
	EXPECT_OK(start_connect());
	SERVE_UNTIL(scene.outcomes);
	EXPECT_OK(scene.outcome.status);
	EXPECT_OK(send_numbered(scene.outcome.connection, 1, 100, CCI_FLAG_SILENT));
	SERVE_UNTIL(scene.has_message);
	ck_assert_uint_eq(scene.outcomes, 1);
	node_close(&scene.client);
	node_close(&scene.server);
	expect_nothing_left_open();
}

START_TEST(endpoints_recover_from_each_failed_call_of_a_connect)
{
	uint32_t failed = 0;

	scenario_configure(_i);
	library_init();
	for (size_t i = 0; i < COUNT_OF(failures); i++) {
		const enum call call = failures[i].call;
		/* A poll makes a receive call, so there is no last one. */
		const uint32_t most = call == CALL_RECVMSG ? 4 : UINT32_MAX;

		for (uint32_t number = 1; number <= most; number++) {
			open_scene();
			fault_set(call,
				  (struct fault){.error = failures[i].error, .first = number});
			try_to_connect();
			fault_lift(call);
			expect_recovery();
			if (!calls_failed(call))
				break;
			failed++;
		}
	}
	ck_assert_uint_gt(failed, 0);
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(endpoints_recover_from_each_failed_allocation_of_a_connect)
{
	uint32_t number = 0;

	scenario_configure(_i);
	library_init();
	for (bool was_reached = true; was_reached;) {
		open_scene();
		heap_fail_at(++number);
		try_to_connect();
		was_reached = heap_stop_failing();
		expect_recovery();
	}
	ck_assert_uint_gt(number, 3);
	EXPECT_OK(cci_finalize());
}
END_TEST

void add_connecting_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "connecting", NULL, scenario_teardown);

	tcase_add_loop_test(topic, endpoints_recover_from_each_failed_call_of_a_connect, 0,
			    DEVICE_KINDS);
	tcase_add_loop_test(topic, endpoints_recover_from_each_failed_allocation_of_a_connect, 0,
			    DEVICE_KINDS);
}
