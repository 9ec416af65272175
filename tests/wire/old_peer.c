#include "old_peer.h"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

enum {
	MAX_UNITS = 1024,
	SHOWN_BYTES = 96
};

struct old_peer old_peer;
struct node library;

/* What has come and has not been expected. */
static struct bytes units[MAX_UNITS];
static size_t unit_count;

static struct lane {
	struct bytes bytes;
	size_t expected;
} lanes[LANES];

void old_peer_start(const struct carrier *carrier, const char *lines, int endpoint_flags)
{
	old_peer = (struct old_peer){.carrier = carrier, .socket = -1};
	recording_load(carrier->recording);
	recording_load("frames.txt");
	library_start(&(struct device_spec){carrier->transport, "127.0.0.1", carrier->settings},
		      lines);
	library = endpoint_flags ? node_open_addressed(NULL) : node_open();
}

/* With the socket closed first, the library need not wait for anyone. */
void old_peer_stop(void)
{
	close(old_peer.socket);
	EXPECT_OK(cci_finalize());
}

static struct sockaddr_in loopback_at(uint16_t port)
{
	return (struct sockaddr_in){.sin_family = AF_INET,
				    .sin_port = htons(port),
				    .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

struct sockaddr_in library_address(void)
{
	return loopback_at((uint16_t)strtoul(uri_port(library.uri), NULL, 10));
}

void old_peer_open_socket(int type)
{
	struct sockaddr_in address = loopback_at(0);

	old_peer.socket = socket(AF_INET, type | SOCK_CLOEXEC, 0);
	EXPECT_SYSCALL(old_peer.socket);
	EXPECT_SYSCALL(bind(old_peer.socket, (struct sockaddr *)&address, sizeof(address)));
}

const char *old_peer_uri(void)
{
	static char uri[NODE_URI_BYTES];
	struct sockaddr_in address = {0};
	socklen_t length = sizeof(address);

	EXPECT_SYSCALL(getsockname(old_peer.socket, (struct sockaddr *)&address, &length));
	snprintf(uri, sizeof(uri), "%s://127.0.0.1:%u", old_peer.carrier->transport,
		 ntohs(address.sin_port));
	return uri;
}

void old_peer_take_unit(const uint8_t *at, size_t length)
{
	REQUIRE(unit_count < MAX_UNITS, "the library sends much that nothing expects");
	units[unit_count].length = 0;
	bytes_append(&units[unit_count++], at, length);
}

/* What follows a gap is dropped, and comes again. */
void old_peer_take_lane(uint8_t lane, uint64_t offset, const uint8_t *at, size_t length)
{
	REQUIRE(lane < LANES, "there is no lane %u", lane);
	struct bytes *bytes = &lanes[lane].bytes;

	if (offset <= bytes->length && offset + length > bytes->length)
		bytes_append(bytes, at + (bytes->length - offset), offset + length - bytes->length);
}

static void show(const uint8_t *at, size_t length)
{
	fprintf(stderr, "  came:");
	for (size_t i = 0; i < length && i < SHOWN_BYTES; i++)
		fprintf(stderr, " %02x", at[i]);
	fputc('\n', stderr);
}

static void receive_for(const char *entry, uint64_t give_up_ms)
{
	struct pollfd wanted = {.fd = old_peer.socket, .events = POLLIN};
	uint64_t time_ms = now_ms();

	if (time_ms < give_up_ms && poll(&wanted, 1, (int)(give_up_ms - time_ms)) == 1) {
		old_peer.carrier->receive();
		return;
	}
	for (size_t i = 0; i < unit_count; i++)
		show(units[i].at, units[i].length);
	fail_at(__FILE__, __LINE__, "the library never sent %s", entry);
}

void play(const char *entry)
{
	struct bytes unit = recording_make(entry);

	old_peer.carrier->send(&unit);
}

void expect(const char *entry)
{
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;

	for (size_t i = 0;; i++) {
		while (i == unit_count)
			receive_for(entry, give_up_ms);
		if (recording_matches(entry, units[i].at, units[i].length)) {
			units[i].length = 0;
			return;
		}
	}
}

void play_frame(uint8_t lane, const char *entry)
{
	struct bytes frame = recording_make(entry);

	old_peer.carrier->send_lane(lane, &frame);
}

void expect_frame(uint8_t lane, const char *entry)
{
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;
	struct lane *state = &lanes[lane];
	const uint8_t *start = state->bytes.at + state->expected;
	size_t length = recording_length(entry);

	while (state->bytes.length < state->expected + length)
		receive_for(entry, give_up_ms);
	if (!recording_matches(entry, start, length)) {
		show(start, state->bytes.length - state->expected);
		fail_at(__FILE__, __LINE__, "lane %u does not go on with %s", lane, entry);
	}
	state->expected += length;
}

void consume_frames(uint8_t lane)
{
	old_peer.carrier->report(lane, lanes[lane].expected);
}

cci_connection_t *connect_with(const char *request)
{
	old_peer.carrier->approach();
	play(request);
	accept_next(&library, 1);
	expect("accept");
	play("ping");
	return expect_accept(&library, 1);
}
