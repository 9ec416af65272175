/* Waiting, batches, MORE and error texts, from <cci/ext.h>. */
#include "conformance.h"

#include <pthread.h>
#include <signal.h>

static void *send_after_a_while(void *unused)
{
	sleep_ms(SHORT_TIMEOUT_MS);
	send_series(pair.client, 1, 64, 0);
	return unused;
}

static void do_nothing(int signal_number)
{
	(void)signal_number;
}

START_TEST(wait_lasts_its_whole_timeout_despite_signals)
{
	const struct itimerval often = {timeval_from_ms(10), timeval_from_ms(10)};
	struct timeval timeout = timeval_from_ms(SHORT_TIMEOUT_MS);
	cci_event_t *event = NULL;

	EXPECT_SYSCALL(sigaction(SIGALRM, &(struct sigaction){.sa_handler = do_nothing}, NULL));
	EXPECT_SYSCALL(setitimer(ITIMER_REAL, &often, NULL));
	uint64_t start_ms = now_ms();

	EXPECT_STATUS(cci_wait_event(server.endpoint, &event, &timeout), CCI_ETIMEDOUT);
	ck_assert_uint_ge(now_ms() - start_ms, SHORT_TIMEOUT_MS);
	ck_assert_ptr_null(event);
	EXPECT_SYSCALL(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
}
END_TEST

START_TEST(wait_with_a_zero_timeout_takes_what_is_there)
{
	const struct timeval none = {0};
	cci_event_t *event = NULL;

	EXPECT_STATUS(cci_wait_event(server.endpoint, &event, &none), CCI_ETIMEDOUT);
	send_series(pair.client, 1, 64, CCI_FLAG_BLOCKING);
	EXPECT_OK(cci_wait_event(server.endpoint, &event, &none));
	check_message(event, 0, 64);
}
END_TEST

START_TEST(wait_without_a_timeout_lasts_until_there_is_an_event)
{
	cci_event_t *event = NULL;
	pthread_t sender;

	ck_assert_int_eq(pthread_create(&sender, NULL, send_after_a_while, NULL), 0);
	EXPECT_OK(cci_wait_event(server.endpoint, &event, NULL));
	check_message(event, 0, 64);
	pthread_join(sender, NULL);
}
END_TEST

static void *wait_for_one_message(void *unused)
{
	expect_message(&server, 0, 64);
	return unused;
}

START_TEST(waiting_thread_sleeps)
{
	pthread_t waiter;

	ck_assert_int_eq(pthread_create(&waiter, NULL, wait_for_one_message, NULL), 0);
	expect_no_wake_ups(SHORT_TIMEOUT_MS);
	send_series(pair.client, 1, 64, 0);
	pthread_join(waiter, NULL);
}
END_TEST

START_TEST(batch_takes_what_fits_in_order)
{
	cci_event_t *events[16];
	uint32_t count = 0;

	send_series(pair.client, 10, 64, CCI_FLAG_BLOCKING);
	EXPECT_OK(cci_get_events(server.endpoint, events, 4, &count));
	ck_assert_uint_eq(count, 4);
	EXPECT_OK(cci_get_events(server.endpoint, events + 4, 12, &count));
	ck_assert_uint_eq(count, 6);
	for (uint32_t number = 0; number < 10; number++)
		check_message(events[number], number, 64);
	EXPECT_OK(cci_return_events(events, 10));
	EXPECT_STATUS(cci_return_event(events[9]), CCI_EINVAL);
}
END_TEST

START_TEST(empty_batch_fails_as_get_event_does)
{
	cci_event_t *events[4];
	uint32_t count = 1;

	EXPECT_STATUS(cci_get_events(server.endpoint, events, 4, &count), CCI_EAGAIN);
	ck_assert_uint_eq(count, 0);

	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	send_series(pair.client, 1, 64, 0);
	expect_event(&server, CCI_EVENT_RECV);
	EXPECT_STATUS(cci_get_events(server.endpoint, events, 4, &count), CCI_ENOBUFS);
}
END_TEST

START_TEST(batch_return_spans_endpoints_and_goes_on_past_a_failure)
{
	cci_event_t *events[3];

	send_series(pair.client, 1, 64, 0);
	events[0] = expect_event(&server, CCI_EVENT_RECV);
	events[2] = expect_event(&client, CCI_EVENT_SEND);
	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	events[1] = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);

	EXPECT_STATUS(cci_return_events(events, 3), CCI_EINVAL);
	EXPECT_STATUS(cci_return_event(events[0]), CCI_EINVAL);
	EXPECT_STATUS(cci_return_event(events[2]), CCI_EINVAL);
	EXPECT_OK(cci_reject(events[1]));
	EXPECT_OK(cci_return_events(events + 1, 1));
}
END_TEST

START_TEST(sends_marked_more_keep_their_order_and_share_packets)
{
	uint64_t before = connection_stats(pair.client).packets_sent;

	send_series(pair.client, 999, 8, CCI_FLAG_MORE);
	EXPECT_OK(send_numbered(pair.client, 999, 8, 0));
	expect_messages(&server, 1000, 8);
	expect_completions(&client, 1000, CCI_SUCCESS);
	ck_assert_uint_lt(connection_stats(pair.client).packets_sent - before, 1000);
}
END_TEST

START_TEST(send_marked_more_leaves_although_the_caller_walks_away)
{
	pair = pair_open(&client, &server, _i);
	for (uint32_t number = 0; number < 6; number++) {
		cci_event_t *event = NULL;

		/* Both from an idle endpoint and from one that has just been polled. */
		sleep_ms(5);
		if (number % 2)
			EXPECT_STATUS(cci_get_event(client.endpoint, &event), CCI_EAGAIN);
		EXPECT_OK(send_numbered(pair.client, number, 64, CCI_FLAG_MORE | CCI_FLAG_SILENT));
		expect_message(&server, number, 64);
	}
}
END_TEST

START_TEST(rma_marked_more_leaves_although_the_caller_walks_away)
{
	struct region local = region_open(&client, 64, 1, READ_AND_WRITE);
	struct region remote = region_open(&server, 64, 2, READ_AND_WRITE);

	EXPECT_OK(cci_rma(pair.client, local.bytes, 8, &local.handle, 0, &remote.handle, 0, 64,
			  NULL, CCI_FLAG_WRITE | CCI_FLAG_MORE));
	expect_message(&server, 1, 8);
	ck_assert(region_holds(&remote, 1));
}
END_TEST

START_TEST(last_error_describes_the_latest_failure)
{
	cci_event_t *event = NULL;

	EXPECT_STATUS(cci_get_event(client.endpoint, &event), CCI_EAGAIN);
	expect_no_event(&client);
	ck_assert_str_eq(cci_last_error(), "");

	EXPECT_STATUS(
		cci_connect(client.endpoint, "nonsense", NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL),
		CCI_EINVAL);
	ck_assert_ptr_nonnull(strstr(cci_last_error(), "nonsense"));
	EXPECT_STATUS(send_numbered(pair.client, 1, MAX_MESSAGE_BYTES + 1, 0), CCI_EMSGSIZE);
	ck_assert_ptr_nonnull(strstr(cci_last_error(), "65536"));
}
END_TEST

static void *fail_elsewhere(void *unused)
{
	ck_assert_str_eq(cci_last_error(), "");
	EXPECT_STATUS(cci_disconnect(NULL), CCI_EINVAL);
	ck_assert_str_ne(cci_last_error(), "");
	return unused;
}

START_TEST(last_error_belongs_to_its_thread)
{
	char own[512];
	pthread_t other;

	EXPECT_STATUS(send_numbered(pair.client, 1, MAX_MESSAGE_BYTES + 1, 0), CCI_EMSGSIZE);
	snprintf(own, sizeof(own), "%s", cci_last_error());
	ck_assert_int_eq(pthread_create(&other, NULL, fail_elsewhere, NULL), 0);
	pthread_join(other, NULL);
	ck_assert_str_eq(cci_last_error(), own);
}
END_TEST

void add_extension_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "extensions", setup_pair, teardown_library);

	tcase_add_test(topic, wait_lasts_its_whole_timeout_despite_signals);
	tcase_add_test(topic, wait_with_a_zero_timeout_takes_what_is_there);
	tcase_add_test(topic, wait_without_a_timeout_lasts_until_there_is_an_event);
	tcase_add_test(topic, waiting_thread_sleeps);
	tcase_add_test(topic, batch_takes_what_fits_in_order);
	tcase_add_test(topic, empty_batch_fails_as_get_event_does);
	tcase_add_test(topic, batch_return_spans_endpoints_and_goes_on_past_a_failure);
	tcase_add_test(topic, sends_marked_more_keep_their_order_and_share_packets);
	tcase_add_loop_test(topic, send_marked_more_leaves_although_the_caller_walks_away, 0,
			    UNICAST_ATTRIBUTES);
	tcase_add_test(topic, rma_marked_more_leaves_although_the_caller_walks_away);
	tcase_add_test(topic, last_error_describes_the_latest_failure);
	tcase_add_test(topic, last_error_belongs_to_its_thread);
}
