/* A peer process that is paused or killed. */
#include "conformance.h"
#include "support/posting.h"

enum {
	OPERATIONS = 5
};

static void set_send_timeout_ms(uint32_t timeout_ms)
{
	option_set(pair.client, CCI_OPT_CONN_SEND_TIMEOUT, timeout_ms * 1000);
}

/* Starts OPERATIONS of them, numbered from 0, with the peer paused. */
static void start_every_kind_of_operation(void)
{
	static const uint8_t constant[MAX_MESSAGE_BYTES];
	struct region source = region_open(&client, peer.region.length, 1, READ_AND_WRITE);
	struct region sink = region_open(&client, peer.region.length, 2, READ_AND_WRITE);

	EXPECT_OK(region_transfer(pair.client, &source, &peer.region, 0, CCI_FLAG_WRITE));
	EXPECT_OK(send_numbered(pair.client, 1, 8, 0));
	EXPECT_OK(region_transfer(pair.client, &sink, &peer.region, 2,
				  CCI_FLAG_READ | CCI_FLAG_FENCE));
	EXPECT_OK(send_numbered(pair.client, 3, 8, CCI_FLAG_SILENT));
	EXPECT_OK(cci_send(pair.client, constant, sizeof(constant), CONTEXT(4), CCI_FLAG_NO_COPY));
}

static void expect_failures_from(uint32_t first, cci_status_t status)
{
	for (uint32_t number = first; number < OPERATIONS; number++)
		expect_completion(&client, number, status);
}

START_TEST(timeout_fails_what_is_outstanding_in_order_and_breaks_the_connection)
{
	set_send_timeout_ms(SAFE_TIMEOUT_MS);
	child_pause(&peer.process);
	uint64_t start_ms = now_ms();

	start_every_kind_of_operation();
	expect_failures_from(0, CCI_ETIMEDOUT);
	ck_assert_uint_ge(now_ms() - start_ms, SAFE_TIMEOUT_MS);

	struct region local = region_open(&client, 8, 1, READ_AND_WRITE);

	EXPECT_STATUS(send_numbered(pair.client, 0, 8, 0), CCI_ERR_DISCONNECTED);
	EXPECT_STATUS(region_transfer(pair.client, &local, &peer.region, 0, CCI_FLAG_READ),
		      CCI_ERR_DISCONNECTED);
	child_resume(&peer.process);
	expect_no_event(&client);
	EXPECT_OK(cci_disconnect(pair.client));
	peer_stop(&peer);
}
END_TEST

START_TEST(blocking_send_returns_the_timeout)
{
	set_send_timeout_ms(SHORT_TIMEOUT_MS);
	child_pause(&peer.process);
	EXPECT_STATUS(send_numbered(pair.client, 1, 8, CCI_FLAG_BLOCKING), CCI_ETIMEDOUT);
	expect_no_event(&client);
	child_kill(&peer.process);
}
END_TEST

START_TEST(send_timeout_of_zero_means_none)
{
	set_send_timeout_ms(SHORT_TIMEOUT_MS);
	set_send_timeout_ms(0);
	child_pause(&peer.process);
	struct stream_state *stream = stream_begin(&(struct stream){
		&client, &client, pair.client, .count = 10, .window = 10, .max_length = 100});

	sleep_ms(2 * SHORT_TIMEOUT_MS);
	expect_no_event(&client);
	child_resume(&peer.process);
	stream_finish(stream);
	peer_stop(&peer);
}
END_TEST

static void expect_pending(uint32_t payload_bytes)
{
	uint32_t pending = option_get(pair.client, CCI_OPT_CONN_PENDING_BYTES);

	ck_assert_uint_ge(pending, payload_bytes);
	ck_assert_uint_le(pending, payload_bytes + KIB(1));
}

START_TEST(pending_bytes_are_all_that_a_paused_peer_has_not_confirmed)
{
	static const uint8_t constant[MAX_MESSAGE_BYTES];
	const uint32_t region_bytes = (uint32_t)peer.region.length;
	struct region local = region_open(&client, region_bytes, 1, READ_AND_WRITE);
	uint32_t total = 0;

	child_pause(&peer.process);
	EXPECT_OK(cci_send(pair.client, constant, sizeof(constant), NULL, CCI_FLAG_NO_COPY));
	expect_pending(total += sizeof(constant));
	send_series(pair.client, 10, KIB(4), CCI_FLAG_SILENT);
	expect_pending(total += 10 * KIB(4));
	/* What follows a read waits, and has no frame yet. */
	EXPECT_OK(cci_rma(pair.client, constant, KIB(2), &local.handle, 0, &peer.region.handle, 0,
			  8, NULL, CCI_FLAG_READ));
	expect_pending(total += KIB(2));
	EXPECT_OK(send_numbered(pair.client, 0, KIB(8), 0));
	expect_pending(total += KIB(8));
	EXPECT_OK(region_transfer(pair.client, &local, &peer.region, 0,
				  CCI_FLAG_WRITE | CCI_FLAG_FENCE));
	expect_pending(total += region_bytes);
	EXPECT_STATUS(cci_set_opt(pair.client, CCI_OPT_CONN_PENDING_BYTES, &total), CCI_EINVAL);
	child_resume(&peer.process);
	WAIT_UNTIL(option_get(pair.client, CCI_OPT_CONN_PENDING_BYTES) == 0);
	child_kill(&peer.process);
}
END_TEST

START_TEST(pending_bytes_include_a_long_send_and_can_be_read_after_a_break)
{
	static const uint8_t constant[CCI_OP_EAGER_BYTES + 1];

	child_pause(&peer.process);
	POST(&client, SEND, .connection = pair.client, PART(constant, sizeof(constant)));
	expect_pending(sizeof(constant));
	set_send_timeout_ms(SHORT_TIMEOUT_MS);
	EXPECT_NEXT(&client, SEND, 0, CCI_ETIMEDOUT);
	expect_pending(1);
	ck_assert_uint_gt(option_get(pair.client, CCI_OPT_CONN_UNSENT_BYTES), 0);
	child_kill(&peer.process);
}
END_TEST

START_TEST(idle_time_does_not_count_against_the_send_timeout)
{
	set_send_timeout_ms(SAFE_TIMEOUT_MS);
	expect_echoes(&client, pair.client);
	sleep_ms(SAFE_TIMEOUT_MS + QUIET_MS);
	expect_echoes(&client, pair.client);
	peer_stop(&peer);
}
END_TEST

START_TEST(unreliable_send_succeeds_without_the_peer)
{
	cci_connection_t *unreliable = connect_to(&client, peer.uri, CCI_CONN_ATTR_UU);
	/* There a message cannot leave until the peer has a receive for it. */
	uint32_t count = is_iwarp(&client) ? 1 : 10;

	child_pause(&peer.process);
	send_series(unreliable, count, 64, 0);
	expect_completions(&client, count, CCI_SUCCESS);
	child_kill(&peer.process);
}
END_TEST

START_TEST(messages_already_received_outlive_the_peer)
{
	send_series(pair.client, 10, 64, CCI_FLAG_BLOCKING);
	WAIT_UNTIL(peer_report(&peer).messages == 10);
	peer_stop(&peer);
	expect_disconnected(pair.client);
	expect_messages(&client, 10, 64);
}
END_TEST

static void expect_write_that_may_have_finished(uint32_t number, uint32_t seed, cci_status_t death)
{
	cci_event_t *write = expect_event(&client, CCI_EVENT_SEND);

	ck_assert_ptr_eq(write->send.context, CONTEXT(number));
	ck_assert(write->send.status == death || region_holds(&peer.region, seed));
	EXPECT_OK(cci_return_event(write));
}

/* It needs no process while its lease lasts, and a dying one may lose its regions first. */
static void expect_hardware_write_that_may_have_finished(cci_status_t death)
{
	cci_event_t *write = expect_event(&client, CCI_EVENT_SEND);

	ck_assert_ptr_eq(write->send.context, CONTEXT(0));
	if (write->send.status == CCI_SUCCESS)
		ck_assert(region_holds(&peer.region, 1));
	else if (write->send.status != CCI_ERR_RMA_HANDLE)
		EXPECT_STATUS(write->send.status, death);
	EXPECT_OK(cci_return_event(write));
}

START_TEST(peer_death_in_mid_transfer_completes_each_operation_once)
{
	struct region source = region_open(&client, peer.region.length, 9, READ_AND_WRITE);
	cci_status_t death = prepare_for_death(pair.client);

	EXPECT_OK(region_transfer(pair.client, &source, &peer.region, OPERATIONS, CCI_FLAG_WRITE));
	WAIT_UNTIL(pattern_seed(peer.region.bytes) == 9);
	child_pause(&peer.process);
	start_every_kind_of_operation();
	if (traits.hardware_rma)
		expect_completion(&client, OPERATIONS, CCI_SUCCESS);
	child_kill(&peer.process);
	if (traits.hardware_rma) {
		expect_hardware_write_that_may_have_finished(death);
	} else {
		expect_write_that_may_have_finished(OPERATIONS, 9, death);
		expect_completion(&client, 0, death);
	}
	expect_failures_from(1, death);
	expect_no_event(&client);

	expect_no_wake_ups(SHORT_TIMEOUT_MS);
	server = node_open();
	expect_delivery(pair_open(&server, &client, CCI_CONN_ATTR_RO).client, &client);
}
END_TEST

START_TEST(sender_whose_peer_is_paused_uses_no_cpu)
{
	child_pause(&peer.process);
	start_every_kind_of_operation();
	expect_no_cpu_use(500);
	EXPECT_STATUS(node_abandon(&client), CCI_ETIMEDOUT);
	child_kill(&peer.process);
}
END_TEST

/* The peer is paused, dies before the option is set, or dies after. Some transports see it die. */
START_TEST(silent_or_dead_peer_raises_one_keepalive_event)
{
	if (_i == 0)
		child_pause(&peer.process);
	if (_i == 1) {
		child_kill(&peer.process);
		expect_no_event(&client);
	}
	option_set(pair.client, CCI_OPT_CONN_KEEPALIVE_TIMEOUT, SHORT_TIMEOUT_MS * 1000);
	if (_i == 2)
		child_kill(&peer.process);
	cci_event_t *event = expect_event(&client, CCI_EVENT_KEEPALIVE_TIMEDOUT);

	ck_assert_ptr_eq(event->keepalive.connection, pair.client);
	EXPECT_OK(cci_return_event(event));
	ck_assert_uint_eq(option_get(pair.client, CCI_OPT_CONN_KEEPALIVE_TIMEOUT), 0);
	sleep_ms(SHORT_TIMEOUT_MS);
	expect_no_event(&client);
	EXPECT_OK(cci_disconnect(pair.client));
	if (_i == 0)
		child_kill(&peer.process);
}
END_TEST

START_TEST(keepalive_is_off_at_zero)
{
	option_set(pair.client, CCI_OPT_CONN_KEEPALIVE_TIMEOUT, SAFE_TIMEOUT_MS * 1000);
	option_set(pair.client, CCI_OPT_CONN_KEEPALIVE_TIMEOUT, 0);
	child_pause(&peer.process);
	sleep_ms(SAFE_TIMEOUT_MS + QUIET_MS);
	expect_no_event(&client);
	child_kill(&peer.process);
}
END_TEST

START_TEST(peer_that_is_merely_not_polling_is_alive)
{
	server = node_open();
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	struct pair unreliable = pair_open(&client, &server, CCI_CONN_ATTR_UU);

	option_set(client.endpoint, CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT, SAFE_TIMEOUT_MS * 1000);
	sleep_ms(SAFE_TIMEOUT_MS * 3 / 2);
	expect_no_event(&client);
	expect_delivery(pair.client, &server);
	expect_delivery(unreliable.client, &server);
	peer_stop(&peer);
}
END_TEST

START_TEST(server_paused_past_the_connect_timeout_gives_one_event_and_recovers)
{
	child_pause(&peer.process);
	connect_start(&client, peer.uri, CCI_CONN_ATTR_RO, 7, SHORT_TIMEOUT_MS);
	expect_connect(&client, 7, CCI_ETIMEDOUT);
	child_resume(&peer.process);
	expect_no_event(&client);
	expect_echoes(&client, connect_to(&client, peer.uri, CCI_CONN_ATTR_RO));
	peer_stop(&peer);
}
END_TEST

START_TEST(destroy_gives_up_on_a_paused_peer_and_leaves_nothing)
{
	child_pause(&peer.process);
	set_send_timeout_ms(0);
	start_every_kind_of_operation();
	connect_start(&client, peer.uri, CCI_CONN_ATTR_RO, 1, 0);
	option_set(client.endpoint, CCI_OPT_ENDPT_LINGER, SHORT_TIMEOUT_MS * 1000);
	EXPECT_STATUS(cci_destroy_endpoint(client.endpoint), CCI_ETIMEDOUT);
	expect_nothing_left_open();
	child_kill(&peer.process);
}
END_TEST

START_TEST(disconnect_does_not_wait_and_its_sends_still_time_out)
{
	set_send_timeout_ms(SAFE_TIMEOUT_MS);
	child_pause(&peer.process);
	send_series(pair.client, 10, 64, 0);
	EXPECT_OK(cci_disconnect(pair.client));
	expect_completions(&client, 10, CCI_ETIMEDOUT);
	child_kill(&peer.process);
}
END_TEST

void add_failure_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "failure", setup_peer, teardown_library);

	tcase_add_test(topic, timeout_fails_what_is_outstanding_in_order_and_breaks_the_connection);
	tcase_add_test(topic, blocking_send_returns_the_timeout);
	tcase_add_test(topic, send_timeout_of_zero_means_none);
	tcase_add_test(topic, pending_bytes_are_all_that_a_paused_peer_has_not_confirmed);
	tcase_add_test(topic, pending_bytes_include_a_long_send_and_can_be_read_after_a_break);
	tcase_add_test(topic, idle_time_does_not_count_against_the_send_timeout);
	tcase_add_test(topic, unreliable_send_succeeds_without_the_peer);
	tcase_add_test(topic, messages_already_received_outlive_the_peer);
	tcase_add_test(topic, peer_death_in_mid_transfer_completes_each_operation_once);
	tcase_add_test(topic, sender_whose_peer_is_paused_uses_no_cpu);
	tcase_add_loop_test(topic, silent_or_dead_peer_raises_one_keepalive_event, 0, 3);
	tcase_add_test(topic, keepalive_is_off_at_zero);
	tcase_add_test(topic, peer_that_is_merely_not_polling_is_alive);
	tcase_add_test(topic, server_paused_past_the_connect_timeout_gives_one_event_and_recovers);
	tcase_add_test(topic, destroy_gives_up_on_a_paused_peer_and_leaves_nothing);
	tcase_add_test(topic, disconnect_does_not_wait_and_its_sends_still_time_out);
}
