#include "relay.h"

#include "support/child.h"

#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum {
	CAPTURE_BYTES = 4 << 20
};

enum side {
	CLIENT,
	SERVER,
	SIDES
};

static struct {
	int type;
	int front;
	int sockets[SIDES];
	int stop[2];
	pthread_t thread;
	char uri[NODE_URI_BYTES];

	pthread_mutex_t lock; /* for the rest */
	uint8_t *captures[SIDES];
	size_t captured[SIDES];
	size_t shortest, longest; /* the longest is 0 unless it holds */
	struct datagram held;
	size_t altered_at; /* in the client's capture, or SIZE_MAX */
} relay = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Gives whether the bytes go on. Lock held. */
static bool inspect(enum side from, uint8_t *bytes, size_t length)
{
	const size_t start = relay.captured[from];

	REQUIRE(length <= CAPTURE_BYTES - start, "the capture is full");
	memcpy(relay.captures[from] + start, bytes, length);
	relay.captured[from] += length;
	if (from == SERVER)
		return true;
	if (relay.altered_at >= start && relay.altered_at < start + length)
		bytes[relay.altered_at - start] ^= 1;
	if (!relay.held.length && length >= relay.shortest && length <= relay.longest) {
		memcpy(relay.held.bytes, bytes, length);
		relay.held.length = length;
	}
	return !relay.longest;
}

/* False at the end of a stream. For datagrams, an error is a loss. */
static bool forward(enum side from)
{
	static uint8_t bytes[RELAY_DATAGRAM_BYTES];
	ssize_t length = recv(relay.sockets[from], bytes, sizeof(bytes), MSG_DONTWAIT);

	if (length <= 0)
		return relay.type == SOCK_DGRAM;
	pthread_mutex_lock(&relay.lock);
	bool passes = inspect(from, bytes, length);

	pthread_mutex_unlock(&relay.lock);
	if (passes)
		send(relay.sockets[from == CLIENT ? SERVER : CLIENT], bytes, length, MSG_NOSIGNAL);
	return true;
}

static int meet_client(void)
{
	struct sockaddr_in client;
	socklen_t length = sizeof(client);

	if (relay.type == SOCK_STREAM)
		return accept4(relay.front, NULL, NULL, SOCK_CLOEXEC);
	EXPECT_SYSCALL(
		recvfrom(relay.front, NULL, 0, MSG_PEEK, (struct sockaddr *)&client, &length));
	EXPECT_SYSCALL(connect(relay.front, (struct sockaddr *)&client, length));
	return relay.front;
}

static void *relay_main(void *unused)
{
	relay.sockets[CLIENT] = meet_client();
	struct pollfd sources[] = {{.fd = relay.sockets[CLIENT], .events = POLLIN},
				   {.fd = relay.sockets[SERVER], .events = POLLIN},
				   {.fd = relay.stop[0], .events = POLLIN}};
	bool is_open = true;

	while (is_open && poll(sources, COUNT_OF(sources), -1) > 0 && !sources[SIDES].revents)
		for (enum side from = CLIENT; from < SIDES; from++)
			is_open &= !sources[from].revents || forward(from);
	for (enum side side = CLIENT; side < SIDES; side++)
		shutdown(relay.sockets[side], SHUT_RDWR);
	return unused;
}

const char *relay_start(int type, const struct node *server)
{
	struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	socklen_t length = sizeof(address);
	const char *port = uri_port(server->uri);

	relay.type = type;
	relay.altered_at = SIZE_MAX;
	for (enum side side = CLIENT; side < SIDES; side++)
		relay.captures[side] = shared_memory(CAPTURE_BYTES);
	relay.front = socket(AF_INET, type | SOCK_CLOEXEC, 0);
	EXPECT_SYSCALL(bind(relay.front, (struct sockaddr *)&address, length));
	EXPECT_SYSCALL(getsockname(relay.front, (struct sockaddr *)&address, &length));
	if (type == SOCK_STREAM)
		EXPECT_SYSCALL(listen(relay.front, 1));
	snprintf(relay.uri, sizeof(relay.uri), "%.*s%u", (int)(port - server->uri), server->uri,
		 ntohs(address.sin_port));

	address.sin_port = htons((uint16_t)strtoul(port, NULL, 10));
	relay.sockets[SERVER] = socket(AF_INET, type | SOCK_CLOEXEC, 0);
	EXPECT_SYSCALL(connect(relay.sockets[SERVER], (struct sockaddr *)&address, length));
	EXPECT_SYSCALL(pipe(relay.stop));
	ck_assert_int_eq(pthread_create(&relay.thread, NULL, relay_main, NULL), 0);
	return relay.uri;
}

void relay_stop(void)
{
	close(relay.stop[1]);
	ck_assert_int_eq(pthread_join(relay.thread, NULL), 0);
}

bool relay_saw(const void *bytes, size_t length)
{
	pthread_mutex_lock(&relay.lock);
	bool has_passed = memmem(relay.captures[CLIENT], relay.captured[CLIENT], bytes, length) ||
			  memmem(relay.captures[SERVER], relay.captured[SERVER], bytes, length);

	pthread_mutex_unlock(&relay.lock);
	return has_passed;
}

const uint8_t *relay_first_bytes(void)
{
	return relay.captures[CLIENT];
}

void relay_hold(size_t shortest, size_t longest)
{
	pthread_mutex_lock(&relay.lock);
	relay.shortest = shortest;
	relay.longest = longest;
	pthread_mutex_unlock(&relay.lock);
}

static bool has_held(void)
{
	pthread_mutex_lock(&relay.lock);
	size_t length = relay.held.length;

	pthread_mutex_unlock(&relay.lock);
	return length > 0;
}

const struct datagram *relay_await_held(void)
{
	WAIT_UNTIL(has_held());
	return &relay.held;
}

void relay_release(void)
{
	relay_hold(0, 0);
}

void relay_send(const void *bytes, size_t length)
{
	EXPECT_SYSCALL(send(relay.sockets[SERVER], bytes, length, 0));
}

void relay_alter(size_t offset)
{
	pthread_mutex_lock(&relay.lock);
	relay.altered_at = relay.captured[CLIENT] + offset;
	pthread_mutex_unlock(&relay.lock);
}
