/* UU and multicast, over a UD queue pair where the device has one. */
#include "verbs.h"

enum {
	LARGEST_MTU = 4096,
	FLOOD = 200,
	LENGTH = 500
};

static const char group[] = "verbs://239.1.2.3:7000";
static const char other_group[] = "verbs://239.1.2.4:7000";

/* Sends an empty message, and counts the other echoes until it comes back or all is quiet. */
static bool is_echoed_after(cci_connection_t *connection, uint32_t *others)
{
	struct timeval quiet = timeval_from_ms(QUIET_MS);
	cci_event_t *event = NULL;

	EXPECT_OK(cci_send(connection, NULL, 0, NULL, CCI_FLAG_SILENT));
	while (cci_wait_event(client.endpoint, &event, &quiet) == CCI_SUCCESS) {
		if (event->type == CCI_EVENT_RECV && event->recv.len == 0)
			return true;
		check_message(event, pattern_seed(event->recv.ptr), connection->max_send_size);
		++*others;
		EXPECT_OK(cci_return_event(event));
	}
	return false;
}

/* A pipe would hold these back, and lose none. */
START_TEST(datagrams_beyond_a_paused_peers_receives_leave_and_are_lost)
{
	open_client_and_peer("datagram_receives = 16");
	cci_connection_t *unreliable = connect_to(&client, peer.uri, CCI_CONN_ATTR_UU);

	ck_assert_uint_lt(unreliable->max_send_size, LARGEST_MTU);
	expect_delivery(unreliable, &client);
	child_pause(&peer.process);
	send_series(unreliable, FLOOD, unreliable->max_send_size, 0);
	expect_completions(&client, FLOOD, CCI_SUCCESS);
	child_resume(&peer.process);

	/* Datagrams keep their order here, so none of the flood comes after this. */
	uint32_t echoed = 0;

	WAIT_UNTIL(is_echoed_after(unreliable, &echoed));
	ck_assert_uint_ge(echoed, 16);
	ck_assert_uint_lt(echoed, FLOOD / 2);
	peer_stop(&peer);
}
END_TEST

START_TEST(without_datagram_receives_uu_takes_the_pipe_and_loses_nothing)
{
	open_client_and_peer("datagram_receives = 0");
	cci_connection_t *unreliable = connect_to(&client, peer.uri, CCI_CONN_ATTR_UU);

	expect_delivery(unreliable, &client);
	child_pause(&peer.process);
	send_series(unreliable, FLOOD, LENGTH, CCI_FLAG_SILENT);
	child_resume(&peer.process);
	expect_messages(&client, FLOOD, LENGTH);
	peer_stop(&peer);
}
END_TEST

START_TEST(every_member_of_a_group_gets_each_message_once)
{
	open_nodes(NULL);
	struct node other = node_open();

	connect_to(&server, group, CCI_CONN_ATTR_UU_MC_RX);
	connect_to(&other, group, CCI_CONN_ATTR_UU_MC_RX);
	cci_connection_t *sender = connect_to(&client, group, CCI_CONN_ATTR_UU_MC_TX);

	send_series(sender, 20, sender->max_send_size, 0);
	expect_completions(&client, 20, CCI_SUCCESS);
	expect_messages(&server, 20, sender->max_send_size);
	expect_messages(&other, 20, sender->max_send_size);
	EXPECT_STATUS(send_numbered(sender, 0, sender->max_send_size + 1, 0), CCI_EMSGSIZE);
	expect_no_event(&server);
	expect_no_event(&client);
}
END_TEST

START_TEST(groups_stay_apart_and_can_be_left)
{
	open_nodes(NULL);
	cci_connection_t *first = connect_to(&server, group, CCI_CONN_ATTR_UU_MC_RX);
	cci_connection_t *second = connect_to(&server, other_group, CCI_CONN_ATTR_UU_MC_RX);
	cci_connection_t *to_first = connect_to(&client, group, CCI_CONN_ATTR_UU_MC_TX);
	cci_connection_t *to_second = connect_to(&client, other_group, CCI_CONN_ATTR_UU_MC_TX);

	send_series(to_first, 1, LENGTH, CCI_FLAG_SILENT);
	ck_assert_ptr_eq(expect_event(&server, CCI_EVENT_RECV)->recv.connection, first);
	send_series(to_second, 1, LENGTH, CCI_FLAG_SILENT);
	ck_assert_ptr_eq(expect_event(&server, CCI_EVENT_RECV)->recv.connection, second);
	EXPECT_STATUS(send_numbered(first, 1, 8, 0), CCI_EINVAL);

	EXPECT_OK(cci_disconnect(first));
	send_series(to_first, 1, LENGTH, CCI_FLAG_SILENT);
	expect_delivery(to_second, &server);
	expect_no_event(&server);
}
END_TEST

START_TEST(device_without_multicast_says_so)
{
	open_nodes(NULL);
	EXPECT_STATUS(
		cci_connect(client.endpoint, group, NULL, 0, CCI_CONN_ATTR_UU_MC_RX, NULL, 0, NULL),
		CCI_ERR_NOT_IMPLEMENTED);
	expect_last_error("has no multicast");
}
END_TEST

void add_datagram_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "datagrams", NULL, teardown_library);

	tcase_add_test(topic, without_datagram_receives_uu_takes_the_pipe_and_loses_nothing);
	/* A real network is no place for a test's groups, and a real device may have no UD. */
	if (!guest_device())
		return;
	if (strstr(guest_device(), "siw")) {
		tcase_add_test(topic, device_without_multicast_says_so);
		return;
	}
	tcase_add_test(topic, datagrams_beyond_a_paused_peers_receives_leave_and_are_lost);
	tcase_add_test(topic, every_member_of_a_group_gets_each_message_once);
	tcase_add_test(topic, groups_stay_apart_and_can_be_left);
}
