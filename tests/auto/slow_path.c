/* A peer behind a relay that carries only UDP, and takes longer than auto's first patience. */
#include "auto.h"

#include <arpa/inet.h>
#include <poll.h>

enum {
	DELAY_MS = 300,
	RELAY_PORT = 7001,
	SERVER_PORT = 7000,
	MAX_HELD = 256
};

struct datagram {
	uint64_t due_ms;
	ssize_t length;
	uint8_t bytes[2048];
};

static struct sockaddr_in near_port(uint16_t port)
{
	return (struct sockaddr_in){.sin_family = AF_INET,
				    .sin_port = htons(port),
				    .sin_addr = {inet_addr(near.addresses[IPV4])}};
}

/* Holds back what goes to the client, and runs until the test says something. */
static void relay(int channel, const void *argument)
{
	static struct datagram held[MAX_HELD];
	struct sockaddr_in own = near_port(RELAY_PORT);
	struct sockaddr_in to_server = near_port(SERVER_PORT);
	struct sockaddr_in to_client = {0};
	struct pollfd fds[] = {{socket(AF_INET, SOCK_DGRAM, 0), POLLIN, 0}, {channel, POLLIN, 0}};
	uint32_t first = 0;
	uint32_t count = 0;

	(void)argument;
	EXPECT_SYSCALL(bind(fds[0].fd, (struct sockaddr *)&own, sizeof(own)));
	while (poll(fds, COUNT_OF(fds), 5) >= 0 && !fds[1].revents) {
		struct datagram next = {.due_ms = now_ms() + DELAY_MS};
		struct sockaddr_in from = {0};
		socklen_t size = sizeof(from);

		next.length = recvfrom(fds[0].fd, next.bytes, sizeof(next.bytes), MSG_DONTWAIT,
				       (struct sockaddr *)&from, &size);
		if (next.length > 0 && from.sin_port != to_server.sin_port) {
			to_client = from;
			sendto(fds[0].fd, next.bytes, next.length, 0, (struct sockaddr *)&to_server,
			       size);
		} else if (next.length > 0 && count < MAX_HELD) {
			held[(first + count++) % MAX_HELD] = next;
		}
		for (; count && held[first].due_ms <= now_ms();
		     count--, first = (first + 1) % MAX_HELD)
			sendto(fds[0].fd, held[first].bytes, held[first].length, 0,
			       (struct sockaddr *)&to_client, sizeof(to_client));
	}
}

START_TEST(a_distant_peer_that_only_udp_reaches_is_waited_for)
{
	struct child relayer = child_start(relay, NULL);

	prepare_ends(&near, IPV4, "auto");
	peer_launch(&peer, "7000");
	connection = connect_to(&client, "cci://192.0.2.1:7001", CCI_CONN_ATTR_RO);
	EXPECT_CARRIED_BY(connection, "sock");
	ck_assert_uint_eq(peer_report(&peer).requests, 1);
	peer_stop(&peer);
	channel_send(relayer.channel, "", 1);
	child_join(&relayer);
}
END_TEST

void add_slow_path_tests(Suite *suite)
{
	tcase_add_test(testbed_add_topic(suite, "slow-path"),
		       a_distant_peer_that_only_udp_reaches_is_waited_for);
}
