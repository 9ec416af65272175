/* For sock alone: what else can arrive on a UDP port, and what one datagram holds. */
#include "conformance.h"

#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum {
	MAX_RECORDED = 64,
	MAX_DATAGRAM_BYTES = 65536
};

/* Stands between the client and the server, and records the first datagrams of the client. */
static struct {
	int front; /* the client sends here */
	int back;  /* connected to the server */
	int stop[2];
	pthread_t thread;
	char uri[NODE_URI_BYTES];
	size_t recorded;
	size_t lengths[MAX_RECORDED];
	/* Not static, or LeakSanitizer would read it all at the end of every test. */
	uint8_t (*datagrams)[MAX_DATAGRAM_BYTES];
} relay;

static int open_socket(const char *port, int (*attach)(int, const struct sockaddr *, socklen_t))
{
	struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
	struct addrinfo *address = NULL;

	ck_assert_int_eq(getaddrinfo(device.ip, port, &hints, &address), 0);
	int descriptor = socket(address->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	EXPECT_SYSCALL(attach(descriptor, address->ai_addr, address->ai_addrlen));
	freeaddrinfo(address);
	return descriptor;
}

/* Errors count as loss: they come while the server is away. */
static void *relay_main(void *unused)
{
	static uint8_t datagram[MAX_DATAGRAM_BYTES];
	struct pollfd sources[] = {{.fd = relay.front, .events = POLLIN},
				   {.fd = relay.back, .events = POLLIN},
				   {.fd = relay.stop[0], .events = POLLIN}};
	struct sockaddr_storage from;
	socklen_t from_length = sizeof(from);

	while (poll(sources, COUNT_OF(sources), -1) > 0 && sources[2].revents == 0) {
		ssize_t length = recvfrom(relay.front, datagram, sizeof(datagram), MSG_DONTWAIT,
					  (struct sockaddr *)&from, &from_length);

		if (length >= 0 && relay.recorded < MAX_RECORDED) {
			memcpy(relay.datagrams[relay.recorded], datagram, length);
			relay.lengths[relay.recorded++] = length;
		}
		if (length >= 0)
			send(relay.back, datagram, length, 0);
		length = recv(relay.back, datagram, sizeof(datagram), MSG_DONTWAIT);
		if (length >= 0)
			sendto(relay.front, datagram, length, 0, (struct sockaddr *)&from,
			       from_length);
	}
	return unused;
}

static void relay_open(void)
{
	struct sockaddr_storage address;
	socklen_t length = sizeof(address);
	char port[NI_MAXSERV];

	relay.datagrams = shared_memory(MAX_RECORDED * sizeof(*relay.datagrams));
	relay.front = open_socket("0", bind);
	relay.back = open_socket(uri_port(server.uri), connect);
	EXPECT_SYSCALL(getsockname(relay.front, (struct sockaddr *)&address, &length));
	ck_assert_int_eq(getnameinfo((struct sockaddr *)&address, length, NULL, 0, port,
				     sizeof(port), NI_NUMERICSERV),
			 0);
	snprintf(relay.uri, sizeof(relay.uri), "%.*s%s", (int)(uri_port(server.uri) - server.uri),
		 server.uri, port);
}

static void connect_through_relay(cci_conn_attribute_t attribute)
{
	relay_open();
	EXPECT_SYSCALL(pipe(relay.stop));
	ck_assert_int_eq(pthread_create(&relay.thread, NULL, relay_main, NULL), 0);
	connect_start(&client, relay.uri, attribute, 1, 0);
	pair = pair_accept(&client, &server, 1);
}

static void relay_stop(void)
{
	close(relay.stop[1]);
	pthread_join(relay.thread, NULL);
}

static void record_ten_messages(void)
{
	connect_through_relay(CCI_CONN_ATTR_RO);
	send_series(pair.client, 10, 64, CCI_FLAG_BLOCKING);
	expect_messages(&server, 10, 64);
	relay_stop();
}

static void replay(void)
{
	for (size_t i = 0; i < relay.recorded; i++)
		EXPECT_SYSCALL(send(relay.back, relay.datagrams[i], relay.lengths[i], 0));
}

static uint64_t junk_dropped(void)
{
	cci_stats_t stats = node_stats(&server);

	return stats.dropped_malformed + stats.dropped_stray;
}

START_TEST(empty_and_random_datagrams_are_counted_and_dropped)
{
	int stranger = open_socket(uri_port(server.uri), connect);
	uint8_t junk[1500];

	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	for (uint32_t count = 0; count < 256; count++) {
		size_t length = count < 64 ? count : count * 37 % sizeof(junk);
		uint64_t before = junk_dropped();

		for (size_t i = 0; i < length; i++)
			junk[i] = (uint8_t)random();
		EXPECT_SYSCALL(send(stranger, junk, length, 0));
		expect_delivery(pair.client, &server);
		WAIT_UNTIL(junk_dropped() > before);
	}
	expect_no_event(&server);
}
END_TEST

START_TEST(replayed_datagrams_deliver_nothing_twice)
{
	record_ten_messages();
	replay();
	WAIT_UNTIL((traits.seals_datagrams ? node_stats(&server).dropped_replayed
					   : node_stats(&server).dropped_duplicate) >= 10);
	expect_no_event(&server);
}
END_TEST

START_TEST(restarted_peer_never_gets_old_messages)
{
	record_ten_messages();
	node_close(&server);
	server = node_open_at(NULL, uri_port(server.uri));
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	replay();
	WAIT_UNTIL(junk_dropped() >= 10);
	expect_no_event(&server);
	expect_delivery(pair.client, &server);
}
END_TEST

static unsigned long configured_mtu(void)
{
	for (const char *const *line = client.endpoint->device->conf_argv; *line; line++)
		if (strncmp(*line, "mtu=", 4) == 0)
			return strtoul(*line + 4, NULL, 10);
	return UINT16_MAX;
}

START_TEST(unreliable_limit_is_what_one_datagram_holds)
{
	enum {
		IP_AND_UDP_HEADER_BYTES = 28
	};
	size_t longest = 0;

	connect_through_relay(CCI_CONN_ATTR_UU);
	EXPECT_OK(send_numbered(pair.client, 1, pair.client->max_send_size, 0));
	expect_message(&server, 1, pair.client->max_send_size);
	relay_stop();

	for (size_t i = 0; i < relay.recorded; i++)
		if (relay.lengths[i] > longest)
			longest = relay.lengths[i];
	ck_assert_uint_gt(longest, pair.client->max_send_size);
	ck_assert_uint_le(longest + IP_AND_UDP_HEADER_BYTES, configured_mtu());
}
END_TEST

void add_datagram_tests(Suite *suite)
{
	TCase *topic =
		size_sensitive(runner_add_topic(suite, "datagrams", setup_nodes, teardown_library));

	tcase_add_test(topic, empty_and_random_datagrams_are_counted_and_dropped);
	tcase_add_test(topic, replayed_datagrams_deliver_nothing_twice);
	tcase_add_test(topic, restarted_peer_never_gets_old_messages);
	tcase_add_test(topic, unreliable_limit_is_what_one_datagram_holds);
}
