/* Threads that are cancelled, or whose endpoint or connection goes, while they are in a call. */
#include "conformance.h"

#include <pthread.h>

enum {
	WAITERS = 3
};

static pthread_t start_thread(void *(*body)(void *), int *status)
{
	pthread_t thread;

	ck_assert_int_eq(pthread_create(&thread, NULL, body, status), 0);
	sleep_ms(QUIET_MS);
	return thread;
}

static void *poll_for_ever(void *unused)
{
	cci_event_t *event = NULL;

	while (cci_get_event(server.endpoint, &event) == CCI_EAGAIN)
		continue;
	return unused;
}

static void *wait_for_ever(void *status)
{
	static _Thread_local cci_event_t *event;

	*(int *)status = cci_wait_event(server.endpoint, &event, NULL);
	return NULL;
}

static void *send_blocking(void *status)
{
	*(int *)status = send_numbered(pair.client, 9, 64, CCI_FLAG_BLOCKING);
	return NULL;
}

/* The sanitizers of GCC 12 lose track of a thread that is cancelled in a blocking call. */
#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define CANCELLED_KINDS 2
#else
#define CANCELLED_KINDS 0
#endif

START_TEST(a_cancelled_thread_leaves_the_endpoint_working)
{
	pthread_t threads[WAITERS];
	int statuses[WAITERS];

	for (int i = 0; i < WAITERS; i++)
		threads[i] = start_thread(_i ? wait_for_ever : poll_for_ever, &statuses[i]);
	for (int i = WAITERS; i-- > 0;) {
		void *result = NULL;

		ck_assert_int_eq(pthread_cancel(threads[i]), 0);
		ck_assert_int_eq(pthread_join(threads[i], &result), 0);
		ck_assert_ptr_eq(result, PTHREAD_CANCELED);
	}
	/* Only the server's background threads can complete this. */
	EXPECT_OK(send_numbered(pair.client, 0, 64, CCI_FLAG_BLOCKING));
	expect_message(&server, 0, 64);
}
END_TEST

START_TEST(destroy_ends_the_waits_of_other_threads)
{
	pthread_t threads[WAITERS];
	int statuses[WAITERS];

	for (int i = 0; i < WAITERS; i++)
		threads[i] = start_thread(wait_for_ever, &statuses[i]);
	sleep_ms(SAFE_TIMEOUT_MS);
	node_close(&server);
	for (int i = 0; i < WAITERS; i++) {
		ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
		EXPECT_STATUS(statuses[i], CCI_ENODEV);
	}
}
END_TEST

START_TEST(closing_ends_a_blocking_send_that_waits_for_room)
{
	int status = CCI_SUCCESS;

	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	option_set(client.endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, 1);
	EXPECT_OK(send_numbered(pair.client, 0, 64, CCI_FLAG_BLOCKING));
	EXPECT_OK(send_numbered(pair.client, 1, 64, 0));
	pthread_t thread = start_thread(send_blocking, &status);

	sleep_ms(SAFE_TIMEOUT_MS);
	if (_i)
		ck_assert_int_ne(node_abandon(&client), CCI_SUCCESS);
	else
		EXPECT_OK(cci_disconnect(pair.client));
	ck_assert_int_eq(pthread_join(thread, NULL), 0);
	EXPECT_STATUS(status, CCI_ERR_DISCONNECTED);
}
END_TEST

void add_interruption_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "interruptions", setup_pair, teardown_library);

	tcase_add_loop_test(topic, a_cancelled_thread_leaves_the_endpoint_working, 0,
			    CANCELLED_KINDS);
	tcase_add_test(topic, destroy_ends_the_waits_of_other_threads);
	tcase_add_loop_test(topic, closing_ends_a_blocking_send_that_waits_for_room, 0, 2);
}
