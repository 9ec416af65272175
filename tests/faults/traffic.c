/* Sends and receives that fail, and hosts that lack the fast paths. */
#include "faults.h"

enum {
	/* The handshake and the first window. Later calls are the periodic faults' to reach. */
	EARLY_CALLS = 8
};

static const enum call transfers[] = {CALL_SENDTO,   CALL_SENDMSG, CALL_SENDMMSG,
				      CALL_RECVFROM, CALL_RECVMSG, CALL_RECVMMSG};
static const int send_errors[] = {EAGAIN, EPERM, ENOBUFS, EINTR, ENETUNREACH};
static const int receive_errors[] = {EAGAIN, ENOMEM, EINTR, ECONNREFUSED};
static const int segment_errors[] = {EIO, EINVAL};

/* Which calls a run makes depends on its timing, so it is repeated until the fault has struck. */
static void run_until_struck(enum call call)
{
	WAIT_UNTIL((scenario_run(), calls_failed(call) > 0));
}

START_TEST(one_failed_transfer_call_loses_nothing)
{
	for (uint32_t number = 1; number <= EARLY_CALLS; number++) {
		fault_set(transfers[_i], (struct fault){.error = ENOMEM, .first = number});
		run_until_struck(transfers[_i]);
	}
}
END_TEST

START_TEST(recurring_send_errors_lose_nothing)
{
	struct fault fault = {.error = send_errors[_i], .first = 1, .period = 3};

	fault_set(CALL_SENDTO, fault);
	fault_set(CALL_SENDMSG, fault);
	fault_set(CALL_SENDMMSG, fault);
	run_until_struck(CALL_SENDMMSG);
}
END_TEST

/* The library tries a failed call again, so only an error that lasts makes it give a packet up. */
START_TEST(sends_refused_for_a_while_arrive_afterwards)
{
	library_init();

	struct node client = node_open();
	struct node server = node_open();
	struct pair pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	for (enum call call = CALL_SENDTO; call <= CALL_SENDMMSG; call++)
		fault_impose(call, send_errors[_i]);
	send_series(pair.client, 20, 5000, 0);
	expect_no_event(&server);
	if (send_errors[_i] != EAGAIN)
		WAIT_UNTIL(node_stats(&client).send_errors > 0);
	for (enum call call = CALL_SENDTO; call <= CALL_SENDMMSG; call++)
		fault_lift(call);
	expect_messages(&server, 20, 5000);
	expect_completions(&client, 20, CCI_SUCCESS);
	expect_no_event(&server);
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(recurring_receive_errors_lose_nothing)
{
	struct fault fault = {.error = receive_errors[_i], .first = 1, .period = 3};

	fault_set(CALL_RECVFROM, fault);
	fault_set(CALL_RECVMSG, fault);
	fault_set(CALL_RECVMMSG, fault);
	run_until_struck(CALL_RECVMMSG);
}
END_TEST

START_TEST(short_batches_lose_nothing)
{
	fault_set(CALL_BATCH_MEMBER, (struct fault){.error = EAGAIN, .first = 1, .period = 2});
	run_until_struck(CALL_BATCH_MEMBER);
}
END_TEST

START_TEST(host_without_offload_is_never_asked_to_segment)
{
	fault_impose(CALL_OFFLOAD_OPTION, ENOPROTOOPT);
	run_until_struck(CALL_OFFLOAD_OPTION);
	ck_assert_uint_eq(calls_made(CALL_SEGMENTED_SEND), 0);
}
END_TEST

START_TEST(missing_batch_call_is_tried_once_by_each_endpoint)
{
	enum call call = _i ? CALL_SENDMMSG : CALL_RECVMMSG;

	fault_impose(call, ENOSYS);
	run_until_struck(call);
	ck_assert_uint_le(calls_failed(call), 2);
}
END_TEST

START_TEST(refused_segmentation_stops_for_that_peer_only)
{
	cci_device_t *const *devices = NULL;

	config_add("other", &(struct device_spec){"sock", "127.0.0.2", loopback.settings}, NULL);
	fault_impose(CALL_SEGMENTED_SEND, segment_errors[_i]);
	library_init();
	EXPECT_OK(cci_get_devices(&devices));

	struct node client = node_open();
	struct node server = node_open();
	struct node other = node_open_at(devices[1], NULL);

	exchange(&client, &server);

	uint32_t attempts = calls_made(CALL_SEGMENTED_SEND);

	ck_assert_uint_gt(attempts, 0);
	fault_lift(CALL_SEGMENTED_SEND);
	exchange(&client, &server);
	ck_assert_uint_eq(calls_made(CALL_SEGMENTED_SEND), attempts);

	/* Only acks come back, so whatever is segmented now is the client's. */
	send_series(pair_open(&client, &other, CCI_CONN_ATTR_RO).client, 4, 9000, 0);
	expect_messages(&other, 4, 9000);
	ck_assert_uint_gt(calls_made(CALL_SEGMENTED_SEND), attempts);
	EXPECT_OK(cci_finalize());
}
END_TEST

void add_traffic_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "traffic", scenario_setup, scenario_teardown);

	tcase_add_loop_test(topic, one_failed_transfer_call_loses_nothing, 0, COUNT_OF(transfers));
	tcase_add_loop_test(topic, recurring_send_errors_lose_nothing, 0, COUNT_OF(send_errors));
	tcase_add_loop_test(topic, sends_refused_for_a_while_arrive_afterwards, 0,
			    COUNT_OF(send_errors));
	tcase_add_loop_test(topic, recurring_receive_errors_lose_nothing, 0,
			    COUNT_OF(receive_errors));
	tcase_add_test(topic, short_batches_lose_nothing);
	tcase_add_test(topic, host_without_offload_is_never_asked_to_segment);
	tcase_add_loop_test(topic, missing_batch_call_is_tried_once_by_each_endpoint, 0, 2);
	tcase_add_loop_test(topic, refused_segmentation_stops_for_that_peer_only, 0,
			    COUNT_OF(segment_errors));
}
