/* Which transport a connection takes. */
#include "auto.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

static void filter_tcp(const struct host *host)
{
	netns_run(host->netns,
		  "nft 'add table inet wall;"
		  "add chain inet wall arrivals { type filter hook input priority 0; };"
		  "add rule inet wall arrivals meta l4proto tcp drop'");
}

static void expect_one_request_by(const char *transport)
{
	EXPECT_CARRIED_BY(connection, transport);
	expect_exact_traffic();
	ck_assert_uint_eq(peer_report(&peer).requests, 1);
	peer_stop(&peer);
}

START_TEST(neighbours_share_memory_with_or_without_the_query)
{
	prepare_ends(&near, _i / 2, "auto");
	peer_launch(&peer, NULL);
	connection = connect_to(&client, _i % 2 ? peer.uri : plain_uri("cci", peer.uri),
				CCI_CONN_ATTR_RO);
	expect_one_request_by("sm");
}
END_TEST

/* The far host has the same kernel and the same files, as a container might. */
START_TEST(another_network_namespace_is_another_host)
{
	prepare_ends(&far, _i / 2, "auto");
	peer_launch(&peer, NULL);
	/* Or a server that a loaded machine is slow to run could be reached by tcp. */
	filter_tcp(&far);
	connection = connect_to(&client, _i % 2 ? peer.uri : plain_uri("cci", peer.uri),
				CCI_CONN_ATTR_RO);
	expect_one_request_by("sock");
}
END_TEST

START_TEST(tcp_carries_on_where_udp_gets_no_answer)
{
	static const char *const rules[] = {"counter drop", "counter reject", "counter drop"};
	const struct host *filtered = _i == 2 ? &near : &far;

	prepare_ends(&far, IPV4, "auto");
	peer_launch(&peer, NULL);
	filter_arrivals(filtered, rules[_i]);
	connection = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	expect_filter_was_hit(filtered);
	filter_clear(filtered);
	expect_one_request_by("tcp");
}
END_TEST

/* The server starts at different points of the client's round. */
START_TEST(a_late_neighbour_is_still_reached_by_sm)
{
	prepare_ends(&near, IPV4, "auto");
	connect_start(&client, "cci://192.0.2.1:7000", CCI_CONN_ATTR_RO, 1, 0);
	sleep_ms(20 + 70 * _i);
	peer_launch(&peer, "7000");
	connection = expect_connect(&client, 1, CCI_SUCCESS);
	expect_one_request_by("sm");
}
END_TEST

/* Two processes play one server, so that its sock can answer while its sm does not. */
START_TEST(a_late_neighbour_has_as_long_to_answer_as_an_early_one)
{
	struct peer by_sock = peer_prepare(&(struct peer_spec){
		.device = {"sock", near.addresses[IPV4], NULL}, .netns = &near.netns});
	char service[NODE_URI_BYTES];

	peer = peer_prepare(
		&(struct peer_spec){.device = {"sm", NULL, NULL}, .netns = &near.netns});
	library_start(&(struct device_spec){"auto", near.addresses[IPV4], NULL}, NULL);
	client = node_open();
	snprintf(service, sizeof(service), "%.16s-192.0.2.1-7000",
		 strstr(client.uri, "host=") + strlen("host="));
	connect_start(&client, "cci://192.0.2.1:7000", CCI_CONN_ATTR_RO, 1, 0);
	peer_launch(&peer, service);
	child_pause(&peer.process);
	sleep_ms(5);
	peer_launch(&by_sock, "7000");
	sleep_ms(500);
	child_resume(&peer.process);
	EXPECT_CARRIED_BY(expect_connect(&client, 1, CCI_SUCCESS), "sm");
	peer_stop(&peer);
	peer_stop(&by_sock);
}
END_TEST

START_TEST(a_server_that_is_slow_to_decide_sees_one_request)
{
	library_start(&(struct device_spec){"auto", near.addresses[IPV4], NULL}, NULL);
	client = node_open();

	struct node server = node_open();
	char uri[2 * NODE_URI_BYTES];

	/* Another host's id leaves sm out. */
	snprintf(uri, sizeof(uri), "%s?host=0123456789abcdef", plain_uri("cci", server.uri));
	connect_start(&client, uri, CCI_CONN_ATTR_RO, 1, 0);

	cci_event_t *request = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);

	sleep_ms(600);
	expect_no_event(&server);
	EXPECT_OK(cci_accept(request, CONTEXT(2)));
	EXPECT_OK(cci_return_event(request));
	ck_assert_str_ne(transport_of(expect_connect(&client, 1, CCI_SUCCESS)), "sm");
	expect_accept(&server, 2);
}
END_TEST

/* Both ends of it are in this process. */
static void end_a_pipe(void)
{
	for (int fd = 0; fd < FD_SETSIZE; fd++) {
		struct tcp_info info;

		if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof(info)}) == 0 &&
		    info.tcpi_state == TCP_ESTABLISHED) {
			EXPECT_SYSCALL(shutdown(fd, SHUT_RDWR));
			return;
		}
	}
	ck_abort_msg("there is no pipe");
}

START_TEST(a_request_whose_pipe_is_lost_is_not_raised_again_by_a_better_route)
{
	library_start(&(struct device_spec){"auto", near.addresses[IPV4], NULL}, NULL);
	client = node_open();

	struct node server = node_open();
	char uri[2 * NODE_URI_BYTES];

	snprintf(uri, sizeof(uri), "%s?host=0123456789abcdef", plain_uri("cci", server.uri));
	filter_arrivals(&near, "drop");
	connect_start(&client, uri, CCI_CONN_ATTR_RO, 1, 0);

	cci_event_t *request = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);

	filter_clear(&near);
	end_a_pipe();
	expect_connect(&client, 1, CCI_ECONNREFUSED);
	expect_no_event(&server);
	EXPECT_OK(cci_reject(request));
}
END_TEST

START_TEST(a_rejection_is_final)
{
	prepare_ends(_i ? &far : &near, IPV4, "auto");
	peer_launch(&peer, NULL);
	connect_start_unwelcome(&client, &peer, 1);
	expect_connect(&client, 1, CCI_ECONNREFUSED);
	ck_assert_uint_eq(peer_report(&peer).requests, 1);
	peer_stop(&peer);
}
END_TEST

START_TEST(with_no_way_through_the_connect_times_out_once)
{
	prepare_ends(&far, IPV4, "auto");
	peer_launch(&peer, NULL);
	filter_arrivals(&far, "drop");
	if (_i)
		filter_tcp(&far);
	connect_start(&client, _i ? peer.uri : "cci://192.0.2.2:1", CCI_CONN_ATTR_RO, 1, 600);
	expect_connect(&client, 1, CCI_ETIMEDOUT);
	expect_no_event(&client);
	ck_assert_uint_eq(peer_report(&peer).requests, 0);
	peer_stop(&peer);
}
END_TEST

START_TEST(one_queue_handle_and_region_serve_every_transport)
{
	static const char *const schemes[] = {"cci", "sock", "tcp"};
	cci_connection_t *connections[COUNT_OF(schemes)];

	prepare_ends(&near, IPV4, "auto");
	peer_launch(&peer, NULL);
	for (size_t i = 0; i < COUNT_OF(schemes); i++) {
		connections[i] =
			connect_to(&client, plain_uri(schemes[i], peer.uri), CCI_CONN_ATTR_RO);
		EXPECT_CARRIED_BY(connections[i], i ? schemes[i] : "sm");
	}
	for (uint32_t round = 0; round < 30; round++) {
		struct pollfd handle = {client.handle, POLLIN, 0};
		cci_event_t *event = NULL;

		EXPECT_OK(send_numbered(connections[round % 3], round, 100, CCI_FLAG_SILENT));
		while (cci_get_event(client.endpoint, &event) != CCI_SUCCESS)
			ck_assert_int_eq(poll(&handle, 1, PATIENCE_MS), 1);
		ck_assert_ptr_eq(event->recv.connection, connections[round % 3]);
		check_message(event, round, 100);
		EXPECT_OK(cci_return_event(event));
	}
	for (size_t i = 0; i < COUNT_OF(schemes); i++)
		expect_exact_rma(&client, connections[i], &peer.region);
	peer_stop(&peer);
}
END_TEST

START_TEST(a_busy_transport_does_not_starve_a_quiet_one)
{
	prepare_ends(&near, IPV4, "auto");
	peer_launch(&peer, NULL);

	cci_connection_t *busy = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	cci_connection_t *quiet =
		connect_to(&client, plain_uri(_i ? "tcp" : "sock", peer.uri), CCI_CONN_ATTR_RO);
	cci_connection_t *answered = NULL;

	EXPECT_OK(send_numbered(busy, 0, 8, CCI_FLAG_SILENT));
	for (uint32_t echoes = 0; answered != quiet; echoes++) {
		cci_event_t *event = next_event(&client);

		answered = event->recv.connection;
		EXPECT_OK(cci_return_event(event));
		EXPECT_OK(send_numbered(busy, 0, 8, CCI_FLAG_SILENT));
		if (echoes == 2000)
			EXPECT_OK(send_numbered(quiet, 0, 8, CCI_FLAG_SILENT));
	}
	peer_stop(&peer);
}
END_TEST

START_TEST(multicast_goes_by_sock)
{
	library_start(&(struct device_spec){"auto", near.addresses[IPV4], NULL}, NULL);
	client = node_open();

	struct node member = node_open();

	connect_to(&member, "sock://239.1.2.3:7000", CCI_CONN_ATTR_UU_MC_RX);
	connection = connect_to(&client, "cci://239.1.2.3:7000", CCI_CONN_ATTR_UU_MC_TX);
	EXPECT_CARRIED_BY(connection, "sock");
	expect_delivery(connection, &member);
}
END_TEST

void add_choice_tests(Suite *suite)
{
	TCase *topic = testbed_add_topic(suite, "choice");

	tcase_add_loop_test(topic, neighbours_share_memory_with_or_without_the_query, 0,
			    2 * FAMILIES);
	tcase_add_loop_test(topic, another_network_namespace_is_another_host, 0, 2 * FAMILIES);
	tcase_add_loop_test(topic, tcp_carries_on_where_udp_gets_no_answer, 0, 3);
	tcase_add_loop_test(topic, a_late_neighbour_is_still_reached_by_sm, 0, 5);
	tcase_add_test(topic, a_late_neighbour_has_as_long_to_answer_as_an_early_one);
	tcase_add_test(topic, a_server_that_is_slow_to_decide_sees_one_request);
	tcase_add_test(topic, a_request_whose_pipe_is_lost_is_not_raised_again_by_a_better_route);
	tcase_add_loop_test(topic, a_rejection_is_final, 0, 2);
	tcase_add_loop_test(topic, with_no_way_through_the_connect_times_out_once, 0, 2);
	tcase_add_test(topic, one_queue_handle_and_region_serve_every_transport);
	tcase_add_loop_test(topic, a_busy_transport_does_not_starve_a_quiet_one, 0, 2);
	tcase_add_test(topic, multicast_goes_by_sock);
}
