/* Datagrams that are dropped or marked on the way. */
#include "testbed.h"

static const unsigned loss_percents[] = {1, 5, 20};

static void lose_each_way(unsigned percent)
{
	char rule[64];

	snprintf(rule, sizeof(rule), "numgen random mod 100 < %u counter drop", percent);
	offload_off();
	filter_arrivals(&near, rule);
	filter_arrivals(&far, rule);
}

static void run_full_window(cci_connection_t *through)
{
	stream_run(&(struct stream){&client, &client, through, .count = 8000, .window = 4096,
				    .max_length = 1024});
}

START_TEST(nothing_is_lost_on_a_clean_path_with_offload_on_or_off)
{
	testbed_connect(_i);
	expect_exact_traffic();
	offload_off();
	expect_exact_traffic();
	run_full_window(connection);
	peer_stop(&peer);
}
END_TEST

START_TEST(four_thousand_sends_in_flight_arrive_once_and_in_order_despite_loss)
{
	lose_each_way(loss_percents[_i]);
	testbed_connect(IPV4);
	run_full_window(connection);
	ck_assert_uint_eq(peer_report(&peer).messages, 8000);
	ck_assert_uint_gt(connection_stats(connection).packets_resent, 0);
	expect_filter_was_hit(&far);
	peer_stop(&peer);
}
END_TEST

START_TEST(unordered_sends_arrive_once_despite_loss)
{
	lose_each_way(5);
	testbed_connect(IPV6);
	run_full_window(connect_to(&client, peer.uri, CCI_CONN_ATTR_RU));
	expect_filter_was_hit(&far);
	peer_stop(&peer);
}
END_TEST

START_TEST(large_messages_and_rma_are_exact_despite_loss)
{
	lose_each_way(loss_percents[_i]);
	testbed_connect(IPV4);
	expect_exact_traffic();
	expect_filter_was_hit(&near);
	peer_stop(&peer);
}
END_TEST

START_TEST(unreliable_sends_are_never_resent)
{
	testbed_connect(IPV4);
	cci_connection_t *unreliable = connect_to(&client, peer.uri, CCI_CONN_ATTR_UU);

	expect_delivery(unreliable, &client);
	filter_arrivals(&far, "counter drop");
	send_series(unreliable, 20, 64, 0);
	expect_completions(&client, 20, CCI_SUCCESS);
	expect_filter_was_hit(&far);
	filter_clear(&far);

	expect_no_event(&client);
	expect_delivery(unreliable, &client);
	ck_assert_uint_eq(peer_report(&peer).messages, 2);
	peer_stop(&peer);
}
END_TEST

START_TEST(each_connect_gets_its_own_answer_although_answers_are_lost)
{
	enum {
		CONNECTS = 100
	};
	bool ended[CONNECTS] = {false};

	testbed_connect(IPV4);
	offload_off();
	filter_arrivals(&near, "numgen random mod 100 < 20 counter drop");
	for (uint32_t number = 0; number < CONNECTS; number += 2) {
		connect_start(&client, peer.uri, CCI_CONN_ATTR_RO, number, 0);
		connect_start_unwelcome(&client, &peer, number + 1);
	}
	for (uint32_t i = 0; i < CONNECTS; i++) {
		cci_event_t *event = expect_event(&client, CCI_EVENT_CONNECT);
		uintptr_t number = (uintptr_t)event->connect.context;

		REQUIRE(number < CONNECTS && !ended[number], "a connect ended twice");
		ended[number] = true;
		EXPECT_STATUS(event->connect.status, number % 2 ? CCI_ECONNREFUSED : CCI_SUCCESS);
		EXPECT_OK(cci_return_event(event));
	}
	expect_no_event(&client);
	ck_assert_uint_eq(peer_report(&peer).requests, 1 + CONNECTS);
	expect_filter_was_hit(&near);
	peer_stop(&peer);
}
END_TEST

START_TEST(transfer_finishes_although_every_ack_was_lost_for_a_while)
{
	testbed_connect(IPV4);
	filter_arrivals(&near, "drop");
	struct stream_state *stream = stream_begin(&(struct stream){
		&client, &client, connection, .count = 2000, .window = 500, .max_length = 200});

	WAIT_UNTIL(peer_report(&peer).messages > 0);
	sleep_ms(200);
	expect_no_event(&client);
	filter_clear(&near);
	stream_finish(stream);
	ck_assert_uint_eq(peer_report(&peer).messages, 2000);
	peer_stop(&peer);
}
END_TEST

START_TEST(datagrams_that_the_own_firewall_refuses_are_resent)
{
	testbed_connect(IPV4);
	netns_run(near.netns,
		  "nft 'add table inet faults;"
		  "add chain inet faults departures { type filter hook output priority 0; };"
		  "add rule inet faults departures meta l4proto udp numgen inc mod 50 < 8 drop'");
	expect_exact_traffic();
	ck_assert_uint_gt(node_stats(&client).send_errors, 0);
	peer_stop(&peer);
}
END_TEST

START_TEST(congestion_marks_are_counted)
{
	testbed_connect(_i);
	expect_echoes(&client, connection);
	ck_assert_uint_eq(peer_report(&peer).stats.congestion_marks, 0);

	/* A router marks only packets whose sender has said that it understands marks. */
	offload_off();
	/* Linux 7 ignores "ip6 ecn set ce", a write that starts inside the header's first word. */
	filter_arrivals(&far,
			_i == IPV4 ? "ip ecn != not-ect numgen inc mod 20 0 ip ecn set ce"
				   : "ip6 ecn != not-ect numgen inc mod 20 0 @nh,0,16 set 0x6030");
	expect_exact_traffic();
	ck_assert_uint_gt(peer_report(&peer).stats.congestion_marks, 0);
	ck_assert_uint_eq(node_stats(&client).congestion_marks, 0);
	peer_stop(&peer);
}
END_TEST

void add_loss_tests(Suite *suite)
{
	TCase *topic = testbed_add_topic(suite, "loss");

	tcase_add_loop_test(topic, nothing_is_lost_on_a_clean_path_with_offload_on_or_off, 0,
			    FAMILIES);
	tcase_add_loop_test(topic,
			    four_thousand_sends_in_flight_arrive_once_and_in_order_despite_loss, 0,
			    COUNT_OF(loss_percents));
	tcase_add_test(topic, unordered_sends_arrive_once_despite_loss);
	tcase_add_loop_test(topic, large_messages_and_rma_are_exact_despite_loss, 0,
			    COUNT_OF(loss_percents));
	tcase_add_test(topic, unreliable_sends_are_never_resent);
	tcase_add_test(topic, each_connect_gets_its_own_answer_although_answers_are_lost);
	tcase_add_test(topic, transfer_finishes_although_every_ack_was_lost_for_a_while);
	tcase_add_test(topic, datagrams_that_the_own_firewall_refuses_are_resent);
	tcase_add_loop_test(topic, congestion_marks_are_counted, 0, FAMILIES);
}
