/* Peers that die, and endpoints that are destroyed in the middle of everything. */
#include "verbs.h"

START_TEST(death_fails_a_send_that_had_left_although_nothing_follows_it)
{
	open_client_and_peer(NULL);
	pair.client = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	option_set(pair.client, CCI_OPT_CONN_SEND_TIMEOUT, 0);
	expect_delivery(pair.client, &client);
	child_pause(&peer.process);
	EXPECT_OK(send_numbered(pair.client, 1, 64, 0));
	expect_no_event(&client);
	child_kill(&peer.process);
	expect_completion(&client, 1, CCI_ERR_DISCONNECTED);
	expect_no_wake_ups(200);
}
END_TEST

START_TEST(restarted_peer_gets_new_connections_and_nothing_of_the_old)
{
	struct peer successor = peer_prepare(&(struct peer_spec){.device = device});

	open_client_and_peer(NULL);
	cci_connection_t *reliable = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	cci_connection_t *unreliable = connect_to(&client, peer.uri, CCI_CONN_ATTR_UU);
	struct region local = region_open(&client, 64, 7, 0);

	child_kill(&peer.process);
	peer_launch(&successor, uri_port(peer.uri));
	expect_disconnected(reliable);
	expect_disconnected(unreliable);

	pair.client = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	EXPECT_STATUS(region_transfer(pair.client, &local, &peer.region, 0,
				      CCI_FLAG_WRITE | CCI_FLAG_BLOCKING),
		      CCI_ERR_RMA_HANDLE);
	ck_assert(region_holds(&successor.region, 0));
	expect_delivery(pair.client, &client);
	ck_assert_uint_eq(peer_report(&successor).messages, 1);
	peer_stop(&successor);
}
END_TEST

/* The peer runs, is paused or is dead. */
START_TEST(destroy_ends_whatever_is_under_way_and_memory_is_left_alone)
{
	peer = peer_start(&(struct peer_spec){.device = device, .region_bytes = MIB(16)});
	library_start(&device, NULL);
	usage_mark();
	client = node_open();
	cci_connection_t *reading = connect_to(&client, peer.uri, CCI_CONN_ATTR_RU);
	cci_connection_t *sending = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	cci_connection_t *unreliable = connect_to(&client, peer.uri, CCI_CONN_ATTR_UU);
	struct region sink = region_open(&client, peer.region.length, 1, 0);

	if (_i > 0)
		child_pause(&peer.process);
	send_series(sending, 10, MAX_MESSAGE_BYTES, 0);
	send_series(unreliable, 10, 64, 0);
	connect_start(&client, peer.uri, CCI_CONN_ATTR_RO, 1, 0);
	connect_start(&client, client.uri, CCI_CONN_ATTR_RO, 2, 0);
	for (uint32_t number = 0; number < 4; number++)
		EXPECT_OK(region_transfer(reading, &sink, &peer.region, number, CCI_FLAG_READ));
	if (_i == 2)
		child_kill(&peer.process);
	node_abandon(&client);
	pattern_fill(sink.bytes, sink.length, 2);
	sleep_ms(QUIET_MS);
	ck_assert(region_holds(&sink, 2));
	expect_nothing_left_open();
	if (_i == 1)
		child_resume(&peer.process);
	if (_i < 2)
		peer_stop(&peer);
}
END_TEST

void add_ending_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "endings", NULL, teardown_library);

	tcase_add_test(topic, death_fails_a_send_that_had_left_although_nothing_follows_it);
	tcase_add_test(topic, restarted_peer_gets_new_connections_and_nothing_of_the_old);
	tcase_add_loop_test(topic, destroy_ends_whatever_is_under_way_and_memory_is_left_alone, 0,
			    3);
}
