/* Long exchanges of requests and replies, which transports put on their fastest paths. */
#include "conformance.h"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#define ROUND_TRIPS scaled(300, 20)

static bool is_readable(const struct node *node, int timeout_ms)
{
	return poll(&(struct pollfd){.fd = node->handle, .events = POLLIN}, 1, timeout_ms) == 1;
}

/* Takes a message and, unless it is the first, a completion, in either order. */
static void take_turn(const struct node *node, uint32_t number, bool with_completion)
{
	uint32_t kinds = 0;

	for (int i = 0; i < 1 + with_completion; i++) {
		cci_event_t *event = next_event(node);

		kinds |= 1U << event->type;
		if (event->type == CCI_EVENT_RECV)
			check_message(event, number, 64);
		else
			EXPECT_OK(event->send.status);
		EXPECT_OK(cci_return_event(event));
	}
	REQUIRE(kinds == (1U << CCI_EVENT_RECV | (uint32_t)with_completion << CCI_EVENT_SEND),
		"wrong events");
}

static void converse(const struct node *caller, struct pair ends)
{
	for (uint32_t number = 0; number < ROUND_TRIPS; number++) {
		EXPECT_OK(send_numbered(ends.client, number, 64, 0));
		take_turn(&server, number, false);
		EXPECT_OK(send_numbered(ends.server, number, 64, CCI_FLAG_SILENT));
		take_turn(caller, number, true);
	}
}

START_TEST(peers_take_turns_at_being_the_busiest_and_lose_nothing)
{
	struct node other = node_open();
	struct pair second = pair_open(&other, &server, CCI_CONN_ATTR_RO);

	for (int round = 0; round < 3; round++) {
		converse(&client, pair);
		expect_delivery(second.client, &server);
		sleep_ms(QUIET_MS);
		converse(&other, second);
		expect_delivery(pair.client, &server);
		sleep_ms(QUIET_MS);
	}
}
END_TEST

START_TEST(the_handle_shows_a_completion_that_came_with_a_reply)
{
	converse(&client, pair);
	for (uint32_t number = 0; number < ROUND_TRIPS; number++) {
		cci_event_t *event = NULL;

		EXPECT_OK(send_numbered(pair.client, number, 64, 0));
		expect_message(&server, number, 64);
		EXPECT_OK(send_numbered(pair.server, number, 64, CCI_FLAG_SILENT));
		event = next_event(&client);

		/* The reply's packet acks the request, so the completion is here once the reply is.
		 */
		bool completion_is_next = traits.is_udp && event->type == CCI_EVENT_RECV;

		EXPECT_OK(cci_return_event(event));
		REQUIRE(is_readable(&client, completion_is_next ? 0 : PATIENCE_MS),
			"the handle is quiet");
		EXPECT_OK(cci_return_event(next_event(&client)));
	}
	WAIT_UNTIL(!is_readable(&client, QUIET_MS));
}
END_TEST

START_TEST(traffic_that_raises_no_event_does_not_hide_a_message_behind_it)
{
	struct region local = region_open(&client, 8, 1, 0);
	struct region remote = region_open(&server, 8, 2, CCI_FLAG_WRITE);
	uint32_t missed = 0;

	for (uint32_t number = 0; number < 20; number++) {
		cci_event_t *event = NULL;

		sleep_ms(2);
		EXPECT_STATUS(cci_get_event(server.endpoint, &event), CCI_EAGAIN);
		EXPECT_OK(region_transfer(pair.client, &local, &remote, 0,
					  CCI_FLAG_WRITE | CCI_FLAG_SILENT));

		uint64_t sent = connection_stats(pair.client).bytes_sent;

		EXPECT_OK(send_numbered(pair.client, number, 500, CCI_FLAG_SILENT));

		/* Over loopback, what has been sent has arrived, unless the kernel is very busy. */
		bool has_arrived = connection_stats(pair.client).bytes_sent >= sent + 500;
		int status = cci_get_event(server.endpoint, &event);

		missed += has_arrived && status == CCI_EAGAIN;
		EXPECT_OK(cci_return_event(event ? event : next_event(&server)));
	}
	ck_assert_uint_lt(missed, 10);
}
END_TEST

START_TEST(no_socket_can_join_the_port_of_a_busy_endpoint)
{
	const int yes = 1;
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons((uint16_t)strtoul(uri_port(server.uri), NULL, 10))};
	struct sockaddr_in6 address6 = {.sin6_family = AF_INET6, .sin6_port = address.sin_port};
	bool is_v4 = inet_pton(AF_INET, device.ip, &address.sin_addr) == 1;
	int fd = socket(is_v4 ? AF_INET : AF_INET6, SOCK_DGRAM, 0);

	converse(&client, pair);
	REQUIRE(is_v4 || inet_pton(AF_INET6, device.ip, &address6.sin6_addr) == 1, "no address");
	EXPECT_SYSCALL(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)));
	ck_assert_int_eq(is_v4 ? bind(fd, (struct sockaddr *)&address, sizeof(address))
			       : bind(fd, (struct sockaddr *)&address6, sizeof(address6)),
			 -1);
	ck_assert_int_eq(errno, EADDRINUSE);
	close(fd);
}
END_TEST

START_TEST(the_death_of_the_busiest_peer_is_noticed)
{
	for (uint32_t number = 0; number < ROUND_TRIPS; number++) {
		EXPECT_OK(send_numbered(pair.client, number, 64, CCI_FLAG_SILENT));
		expect_message(&client, number, 64);
	}
	child_kill(&peer.process);
	if (prepare_for_death(pair.client) == CCI_ETIMEDOUT)
		EXPECT_STATUS(send_numbered(pair.client, 0, 8, CCI_FLAG_BLOCKING), CCI_ETIMEDOUT);
	expect_disconnected(pair.client);
}
END_TEST

void add_conversation_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "conversations", setup_pair, teardown_library);

	tcase_add_test(topic, peers_take_turns_at_being_the_busiest_and_lose_nothing);
	tcase_add_test(topic, the_handle_shows_a_completion_that_came_with_a_reply);
	if (!traits.hardware_rma)
		tcase_add_test(topic,
			       traffic_that_raises_no_event_does_not_hide_a_message_behind_it);
	if (traits.is_udp)
		tcase_add_test(topic, no_socket_can_join_the_port_of_a_busy_endpoint);
	topic = runner_add_topic(suite, "last-words", setup_peer, teardown_library);
	tcase_add_test(topic, the_death_of_the_busiest_peer_is_noticed);
}
