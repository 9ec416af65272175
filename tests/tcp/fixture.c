#include "fixture.h"

#include <netinet/in.h>

const struct device_spec device = {.transport = "tcp", .ip = "127.0.0.1"};
struct node client, server;
struct pair pair;
int client_socket, server_socket;

static void finalize(void)
{
	EXPECT_OK(cci_finalize());
}

TCase *add_topic(Suite *suite, const char *name)
{
	return runner_add_topic(suite, name, usage_mark, finalize);
}

static in_port_t port_of(const struct node *node)
{
	return htons((uint16_t)strtoul(uri_port(node->uri), NULL, 10));
}

static void find_sockets(void)
{
	struct id_list descriptors = usage_new_descriptors();

	for (size_t i = 0; i < descriptors.count; i++) {
		struct sockaddr_in other = {0};
		int fd = descriptors.ids[i];

		if (getpeername(fd, (struct sockaddr *)&other, &(socklen_t){sizeof(other)}) == 0 &&
		    other.sin_family == AF_INET)
			*(other.sin_port == port_of(&server) ? &client_socket : &server_socket) =
				fd;
	}
	REQUIRE(client_socket && server_socket, "the pair's sockets were not found");
}

void start_pair(const char *settings)
{
	library_start(&device, settings);
	client = node_open();
	server = node_open();
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	find_sockets();
}

void expect_exact_traffic(void)
{
	struct region remote = region_open(&server, KIB(300), 0, READ_AND_WRITE);

	stream_run(&(struct stream){&client, &server, pair.client, .count = 30, .window = 10,
				    .max_length = MAX_MESSAGE_BYTES});
	expect_exact_rma(&client, pair.client, &remote);
}

size_t open_descriptors(void)
{
	return usage_new_descriptors().count;
}

int raw_socket(void)
{
	const struct timeval patience = timeval_from_ms(PATIENCE_MS);
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	EXPECT_SYSCALL(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)));
	return fd;
}

void raw_connect(int fd, const struct node *node)
{
	struct sockaddr_in address = {AF_INET, port_of(node), {htonl(INADDR_LOOPBACK)}, {0}};

	EXPECT_SYSCALL(connect(fd, (struct sockaddr *)&address, sizeof(address)));
}

/* These use write and read, which the spy does not see. */
void raw_send(int fd, const void *bytes, size_t length)
{
	REQUIRE(write(fd, bytes, length) == (ssize_t)length, "write: %s", strerror(errno));
}

size_t raw_read_all(int fd, uint8_t *bytes, size_t room)
{
	size_t length = 0;

	for (ssize_t count = 1; count; length += (size_t)count) {
		count = read(fd, bytes + length, room - length);
		EXPECT_SYSCALL(count);
	}
	return length;
}

void raw_greet(int fd, const struct stream_greeting *greeting, size_t length)
{
	uint8_t bytes[GREETING_BYTES];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	greeting_write(&writer, greeting);
	raw_send(fd, bytes, length);
}

void raw_say_hello(int fd)
{
	raw_connect(fd, &server);
	raw_greet(fd, &(struct stream_greeting){.verdict = VERDICT_HELLO}, GREETING_BYTES);
}

void raw_show_ticket(int fd)
{
	uint8_t bytes[GREETING_BYTES];
	struct reader reader = reader_of(bytes, sizeof(bytes));

	ck_assert_int_eq(recv(fd, bytes, sizeof(bytes), MSG_WAITALL), sizeof(bytes));
	(void)read_u32(&reader);
	raw_greet(fd,
		  &(struct stream_greeting){.verdict = VERDICT_REQUEST,
					    .attribute = CCI_CONN_ATTR_RO,
					    .max_message = MAX_MESSAGE_BYTES,
					    .ticket = greeting_read(&reader).ticket},
		  GREETING_BYTES);
}

int raw_request(void)
{
	int fd = raw_socket();

	raw_say_hello(fd);
	raw_show_ticket(fd);
	return fd;
}
