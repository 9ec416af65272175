/* Many connections on one endpoint, and the limit to them. */
#include "verbs.h"

enum {
	FEW = 3
};

/* More than there are shared receive buffers, so that each must get by on its own. */
START_TEST(hundreds_of_connections_all_carry_messages_at_once)
{
	const uint32_t count = scaled(1000, 150);
	bool *echoed = calloc(count, sizeof(bool));
	cci_connection_t **connections = calloc(count, sizeof(cci_connection_t *));

	open_client_and_peer("receive_segments = 32\nsend_segments = 32");
	for (uint32_t i = 0; i < count; i++)
		connect_start(&client, peer.uri, CCI_CONN_ATTR_RO, 1, 0);
	for (uint32_t i = 0; i < count; i++)
		connections[i] = expect_connect(&client, 1, CCI_SUCCESS);
	for (uint32_t i = 0; i < count; i++)
		EXPECT_OK(send_numbered(connections[i], i, 5000, CCI_FLAG_SILENT));
	for (uint32_t i = 0; i < count; i++) {
		cci_event_t *event = expect_event(&client, CCI_EVENT_RECV);
		uint32_t number = pattern_seed(event->recv.ptr) % count;

		check_message(event, number, 5000);
		REQUIRE(event->recv.connection == connections[number] && !echoed[number],
			"message %u came twice, or on another connection", number);
		echoed[number] = true;
		EXPECT_OK(cci_return_event(event));
	}
	peer_stop(&peer);
	free(connections);
	free(echoed);
}
END_TEST

static bool connect_succeeds(const struct node *node)
{
	connect_start(node, peer.uri, CCI_CONN_ATTR_RO, 1, 0);
	cci_event_t *event = expect_event(node, CCI_EVENT_CONNECT);
	bool succeeded = event->connect.status == CCI_SUCCESS;

	EXPECT_OK(cci_return_event(event));
	return succeeded;
}

START_TEST(max_peers_holds_at_both_ends_until_a_connection_closes)
{
	cci_connection_t *connections[FEW];

	open_client_and_peer("max_peers = 3");
	for (int i = 0; i < FEW; i++)
		connections[i] = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	EXPECT_STATUS(
		cci_connect(client.endpoint, peer.uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL),
		CCI_ENOBUFS);
	expect_last_error("raise max_peers");

	struct node other = node_open();

	connect_start(&other, peer.uri, CCI_CONN_ATTR_RO, 1, 0);
	expect_connect(&other, 1, CCI_ECONNREFUSED);
	expect_echoes(&client, connections[0]);

	/* The peer learns of the close some time after the call. */
	EXPECT_OK(cci_disconnect(connections[1]));
	WAIT_UNTIL(connect_succeeds(&other));
	peer_stop(&peer);
}
END_TEST

void add_connection_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "connections", NULL, teardown_library);

	tcase_add_test(topic, hundreds_of_connections_all_carry_messages_at_once);
	tcase_add_test(topic, max_peers_holds_at_both_ends_until_a_connection_closes);
}
