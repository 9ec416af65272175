/* What only sock has. */
#include "suite.h"

#include <arpa/inet.h>
#include <netinet/ip.h>

#define GROUP "239.1.2.3"

enum {
	GROUP_PORT = 7000,
	UU_OVERHEAD = 38
};

static void start(void)
{
	old_peer_start(&datagram_carrier, NULL, 0);
}

static cci_connection_t *connect_and_settle(const char *request)
{
	cci_connection_t *connection = connect_with(request);

	expect("ack-of-ping");
	return connection;
}

START_TEST(foreign_cookie_is_replaced)
{
	datagram_carrier.listen();
	play("request-stale");
	expect("cookie-replacement");
	play("request-ro");
	accept_next(&library, 1);
	expect("accept");
}
END_TEST

START_TEST(data_is_put_in_order_and_acked_in_ranges)
{
	connect_and_settle("request-ro");
	play("data-tail");
	play("data-head");
	expect_text("hello");
	expect("ack-of-data");
}
END_TEST

START_TEST(library_reports_a_stall)
{
	option_set(library.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	connect_and_settle("request-ro");
	play("data-tail");
	play("data-head");
	cci_event_t *held = hold_text("hello");

	play("data-unwanted");
	expect("ack-of-stall");
	EXPECT_OK(cci_return_event(held));
	expect_text("more");
}
END_TEST

START_TEST(send_is_stalled_and_then_completed_by_reports)
{
	cci_connection_t *connection = connect_and_settle("request-ro");

	send_text(connection, "hello", 2);
	expect_frame(0, "message");
	play("ack-with-stall");
	WAIT_UNTIL(connection_stats(connection).rnr_received == 1);
	expect_no_event(&library);
	play("ack-with-data");
	EXPECT_SOON(&library, SEND, 2, CCI_SUCCESS);
	EXPECT_SOON(&library, RECV, 0, CCI_SUCCESS);
}
END_TEST

START_TEST(padding_is_acked)
{
	connect_and_settle("request-ro");
	play("padded");
	expect("ack-of-padded");
}
END_TEST

START_TEST(marks_are_counted_in_acks)
{
	connect_and_settle("request-ro");
	EXPECT_SYSCALL(
		setsockopt(old_peer.socket, IPPROTO_IP, IP_TOS, &(int){IPTOS_ECN_CE}, sizeof(int)));
	play("marked");
	expect("ack-of-marked");
}
END_TEST

START_TEST(uu_packet_holds_whole_messages_and_counts_once)
{
	cci_connection_t *connection = connect_and_settle("request-uu");

	ck_assert_uint_eq(connection->max_send_size, OLD_MAX_DATAGRAM - UU_OVERHEAD);
	play("uu-two-messages");
	play("uu-two-messages");
	play("uu-last-message");
	expect_text("hello");
	expect_text("more");
	expect_text("last");
	send_text(connection, "hello", 2);
	expect("uu-from-library");
}
END_TEST

START_TEST(reset_ends_a_connection)
{
	ask_for_notices();
	connect_and_settle("request-ro");
	play("reset");
	EXPECT_NEXT(&library, CLOSED, 1, CCI_ERR_DISCONNECTED);
}
END_TEST

START_TEST(unknown_id_is_reset)
{
	datagram_carrier.listen();
	play("stray-packet");
	expect("reset-of-stray");
}
END_TEST

static struct sockaddr_in group_address(void)
{
	return (struct sockaddr_in){.sin_family = AF_INET,
				    .sin_port = htons(GROUP_PORT),
				    .sin_addr.s_addr = inet_addr(GROUP)};
}

static cci_connection_t *connect_to_group(cci_conn_attribute_t attribute)
{
	char uri[NODE_URI_BYTES];

	snprintf(uri, sizeof(uri), "sock://%s:%d", GROUP, GROUP_PORT);
	return connect_to(&library, uri, attribute);
}

START_TEST(library_hears_a_group)
{
	connect_to_group(CCI_CONN_ATTR_UU_MC_RX);
	datagram_carrier.listen();
	datagram_aim_at(group_address());
	play("group");
	expect_text("hello");
}
END_TEST

START_TEST(library_sends_to_a_group)
{
	struct sockaddr_in group = group_address();
	struct ip_mreq membership = {group.sin_addr, {htonl(INADDR_LOOPBACK)}};

	old_peer.socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	EXPECT_SYSCALL(bind(old_peer.socket, (struct sockaddr *)&group, sizeof(group)));
	EXPECT_SYSCALL(setsockopt(old_peer.socket, IPPROTO_IP, IP_ADD_MEMBERSHIP, &membership,
				  sizeof(membership)));
	send_text(connect_to_group(CCI_CONN_ATTR_UU_MC_TX), "hello", 2);
	expect("group-from-library");
}
END_TEST

void add_datagram_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "datagrams", start, old_peer_stop);

	tcase_add_test(topic, foreign_cookie_is_replaced);
	tcase_add_test(topic, data_is_put_in_order_and_acked_in_ranges);
	tcase_add_test(topic, library_reports_a_stall);
	tcase_add_test(topic, send_is_stalled_and_then_completed_by_reports);
	tcase_add_test(topic, padding_is_acked);
	tcase_add_test(topic, marks_are_counted_in_acks);
	tcase_add_test(topic, uu_packet_holds_whole_messages_and_counts_once);
	tcase_add_test(topic, reset_ends_a_connection);
	tcase_add_test(topic, unknown_id_is_reset);
	if (is_isolated) {
		tcase_add_test(topic, library_hears_a_group);
		tcase_add_test(topic, library_sends_to_a_group);
	}
}
