/* Sleeping on the OS handle, which needs no arming. */
#include "conformance.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

enum mechanism {
	BY_SELECT,
	BY_POLL,
	BY_EPOLL,
	BY_EDGE,
	MECHANISMS
};

struct waiter {
	const struct node *node;
	enum mechanism mechanism;
	int epoll;
};

static struct waiter waiter_open(const struct node *node, enum mechanism mechanism)
{
	struct waiter waiter = {node, mechanism, epoll_create1(EPOLL_CLOEXEC)};
	struct epoll_event interest = {.events = EPOLLIN | (mechanism == BY_EDGE ? EPOLLET : 0)};

	EXPECT_SYSCALL(epoll_ctl(waiter.epoll, EPOLL_CTL_ADD, node->handle, &interest));
	return waiter;
}

static bool is_readable(const struct node *node, int timeout_ms)
{
	struct pollfd handle = {.fd = node->handle, .events = POLLIN};

	return poll(&handle, 1, timeout_ms) == 1;
}

static bool waiter_wakes(const struct waiter *waiter)
{
	struct timeval patience = timeval_from_ms(PATIENCE_MS);
	struct epoll_event ready;
	fd_set handles;

	switch (waiter->mechanism) {
	case BY_SELECT:
		FD_ZERO(&handles);
		FD_SET(waiter->node->handle, &handles);
		return select(waiter->node->handle + 1, &handles, NULL, NULL, &patience) == 1;
	case BY_POLL:
		return is_readable(waiter->node, PATIENCE_MS);
	default:
		return epoll_wait(waiter->epoll, &ready, 1, PATIENCE_MS) == 1;
	}
}

/* Sleeps and drains to EAGAIN, as an event loop does, until this many events have come. */
static void waiter_collect(const struct waiter *waiter, cci_event_type_t type, uint32_t count)
{
	uint32_t seen = 0;

	while (seen < count) {
		cci_event_t *event = NULL;

		REQUIRE(waiter_wakes(waiter), "no wake-up after %u of %u events", seen, count);
		for (; cci_get_event(waiter->node->endpoint, &event) == CCI_SUCCESS; seen++) {
			REQUIRE(event->type == type, "got %s", cci_event_type_str(event->type));
			if (type == CCI_EVENT_CONNECT_REQUEST)
				EXPECT_OK(cci_reject(event));
			EXPECT_OK(cci_return_event(event));
		}
	}
	REQUIRE(seen == count, "got %u events, not %u", seen, count);
}

static bool stays_quiet(const struct node *node)
{
	cci_event_t *event = NULL;

	EXPECT_STATUS(cci_get_event(node->endpoint, &event), CCI_EAGAIN);
	return !is_readable(node, SHORT_TIMEOUT_MS);
}

START_TEST(every_message_and_completion_wakes_the_handle)
{
	struct waiter sender = waiter_open(&client, _i);
	struct waiter receiver = waiter_open(&server, _i);

	for (uint32_t round = 0; round < scaled(200, 30); round++) {
		uint32_t burst = 1 + round % 5;

		send_series(pair.client, burst, round % 10 ? 64 : MAX_MESSAGE_BYTES, 0);
		/* Now and then, leave the work to the background threads. */
		if (round % 7 == 0)
			sleep_ms(3);
		waiter_collect(&receiver, CCI_EVENT_RECV, burst);
		waiter_collect(&sender, CCI_EVENT_SEND, burst);
	}
}
END_TEST

START_TEST(handshakes_and_timeouts_wake_the_handle)
{
	struct waiter connector = waiter_open(&client, _i);
	struct waiter listener = waiter_open(&server, _i);

	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	waiter_collect(&listener, CCI_EVENT_CONNECT_REQUEST, 1);
	waiter_collect(&connector, CCI_EVENT_CONNECT, 1);

	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 2, QUIET_MS);
	waiter_collect(&connector, CCI_EVENT_CONNECT, 1);
}
END_TEST

START_TEST(completion_that_needs_no_answer_wakes_the_handle)
{
	struct waiter sender = waiter_open(&client, _i);

	pair = pair_open(&client, &server, CCI_CONN_ATTR_UU);
	for (int round = 0; round < 10; round++) {
		send_series(pair.client, 1, 8, 0);
		waiter_collect(&sender, CCI_EVENT_SEND, 1);
	}
}
END_TEST

START_TEST(handle_stays_readable_while_events_remain)
{
	send_series(pair.client, 5, 64, CCI_FLAG_BLOCKING);
	for (uint32_t number = 0; number < 5; number++) {
		cci_event_t *event = NULL;

		ck_assert(is_readable(&server, 0));
		EXPECT_OK(cci_get_event(server.endpoint, &event));
		EXPECT_OK(cci_return_event(event));
	}
}
END_TEST

START_TEST(handle_is_quiet_when_idle_even_with_events_held)
{
	send_series(pair.client, 2, 64, CCI_FLAG_BLOCKING);
	expect_message(&server, 0, 64);
	expect_event(&server, CCI_EVENT_RECV);
	WAIT_UNTIL(stays_quiet(&server));
	WAIT_UNTIL(stays_quiet(&client));
}
END_TEST

START_TEST(returning_the_last_receive_buffer_wakes_the_handle)
{
	struct waiter receiver = waiter_open(&server, _i);

	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	send_series(pair.client, 2, 64, CCI_FLAG_SILENT);
	cci_event_t *held = expect_event(&server, CCI_EVENT_RECV);

	sleep_ms(QUIET_MS);
	EXPECT_OK(cci_return_event(held));
	waiter_collect(&receiver, CCI_EVENT_RECV, 1);
}
END_TEST

START_TEST(arming_is_busy_exactly_while_there_is_work)
{
	struct waiter receiver = waiter_open(&server, BY_POLL);

	WAIT_UNTIL(stays_quiet(&server));
	EXPECT_OK(cci_arm_os_handle(server.endpoint, 0));
	send_series(pair.client, 1, 64, CCI_FLAG_BLOCKING);
	EXPECT_STATUS(cci_arm_os_handle(server.endpoint, 0), CCI_EBUSY);
	waiter_collect(&receiver, CCI_EVENT_RECV, 1);
	WAIT_UNTIL(cci_arm_os_handle(server.endpoint, 0) == CCI_SUCCESS);
}
END_TEST

START_TEST(a_resumed_handle_shows_what_came_during_its_pause_and_after)
{
	struct waiter receiver = waiter_open(&server, BY_POLL);

	EXPECT_STATUS(cci_set_opt(server.endpoint, CCI_OPT_ENDPT_HANDLE_PAUSED, &(uint32_t){2}),
		      CCI_EINVAL);
	for (int round = 0; round < 20; round++) {
		option_set(server.endpoint, CCI_OPT_ENDPT_HANDLE_PAUSED, 1);
		ck_assert_uint_eq(option_get(server.endpoint, CCI_OPT_ENDPT_HANDLE_PAUSED), 1);
		expect_delivery(pair.client, &server);
		if (round % 2)
			send_series(pair.client, 1, 64, CCI_FLAG_BLOCKING);
		option_set(server.endpoint, CCI_OPT_ENDPT_HANDLE_PAUSED, 0);
		if (round % 2 == 0)
			send_series(pair.client, 1, 64, CCI_FLAG_SILENT);
		waiter_collect(&receiver, CCI_EVENT_RECV, 1);
	}
}
END_TEST

void add_os_handle_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "os-handle", setup_pair, teardown_library);

	tcase_add_loop_test(topic, every_message_and_completion_wakes_the_handle, 0, MECHANISMS);
	tcase_add_loop_test(topic, handshakes_and_timeouts_wake_the_handle, 0, MECHANISMS);
	tcase_add_loop_test(topic, completion_that_needs_no_answer_wakes_the_handle, 0, MECHANISMS);
	tcase_add_test(topic, handle_stays_readable_while_events_remain);
	tcase_add_test(topic, handle_is_quiet_when_idle_even_with_events_held);
	tcase_add_loop_test(topic, returning_the_last_receive_buffer_wakes_the_handle, 0,
			    MECHANISMS);
	tcase_add_test(topic, a_resumed_handle_shows_what_came_during_its_pause_and_after);
	tcase_add_test(topic, arming_is_busy_exactly_while_there_is_work);
}
