/* The old peer's stream, over TCP. sm and verbs carry the same bytes. */
#include "old_peer.h"

#include <netinet/tcp.h>
#include <unistd.h>

enum {
	PREAMBLE_BYTES = 4,
	DATA_LENGTH_AT = 6,
	GREETING_BYTES = 32,
	VERDICT_HELLO = 4,
	WORD_BYTES = 4,
	PARCEL_LENGTH_BYTES = 2,

	TYPE_DATA = 1,
	TYPE_REPORT = 2,
	TYPE_REWIND = 3,
	CREDIT_KIB = 1024
};

static bool is_listening;
static bool is_greeted;
static struct bytes parcels;
static struct bytes stream;
static uint64_t lane_offsets[LANES];

static void send_bytes(struct bytes *bytes)
{
	struct bytes parcel = {0};

	if (old_peer.sealer) {
		bytes_append_number(&parcel, bytes->length + SEAL_BYTES, PARCEL_LENGTH_BYTES);
		bytes_append(&parcel, bytes->at, bytes->length);
		old_peer.sealer->seal(&parcel, PARCEL_LENGTH_BYTES);
		bytes = &parcel;
	}
	REQUIRE(send(old_peer.socket, bytes->at, bytes->length, MSG_NOSIGNAL) ==
			(ssize_t)bytes->length,
		"send: %s", strerror(errno));
}

/* The length of the stream's next unit, or more than is there if that does not tell yet. */
static size_t unit_length(void)
{
	if (!is_greeted)
		return GREETING_BYTES + number_at(stream.at + DATA_LENGTH_AT, sizeof(uint16_t));
	switch (stream.at[0] >> 4) {
	case TYPE_DATA:
		return WORD_BYTES + number_at(stream.at + 1, WORD_BYTES - 1);
	case TYPE_REPORT:
	case TYPE_REWIND:
		return WORD_BYTES + sizeof(uint64_t);
	default:
		return WORD_BYTES;
	}
}

static void take_units(void)
{
	for (size_t length; (length = unit_length()) <= stream.length;) {
		uint8_t lane = stream.at[0] >> 1 & 7;

		if (is_greeted && stream.at[0] >> 4 == TYPE_DATA) {
			REQUIRE(lane < LANES, "there is no lane %u", lane);
			old_peer_take_lane(lane, lane_offsets[lane], stream.at + WORD_BYTES,
					   length - WORD_BYTES);
			lane_offsets[lane] += length - WORD_BYTES;
		}
		old_peer_take_unit(stream.at, length);
		is_greeted = is_greeted || stream.at[PREAMBLE_BYTES] < VERDICT_HELLO;
		bytes_drop(&stream, length);
	}
}

/* The library's only flight is a unit, with the preamble. The later parcels hold the stream. */
static void take_parcels(void)
{
	size_t start = old_peer.sealer ? 0 : PREAMBLE_BYTES;

	for (;;) {
		size_t length = start + PARCEL_LENGTH_BYTES +
				number_at(parcels.at + start, PARCEL_LENGTH_BYTES);
		struct bytes parcel = {0};

		if (length > parcels.length)
			return;
		bytes_append(&parcel, parcels.at, length);
		bytes_drop(&parcels, length);
		if (!old_peer.sealer) {
			old_peer_take_unit(parcel.at, parcel.length);
			return;
		}
		old_peer.sealer->unseal(&parcel, PARCEL_LENGTH_BYTES);
		bytes_drop(&parcel, PARCEL_LENGTH_BYTES);
		bytes_append(&stream, parcel.at, parcel.length);
	}
}

static void send_at_once(void)
{
	EXPECT_SYSCALL(
		setsockopt(old_peer.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
}

static void take_call(void)
{
	int listener = old_peer.socket;

	old_peer.socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	EXPECT_SYSCALL(old_peer.socket);
	close(listener);
	is_listening = false;
	send_at_once();
}

static void receive_bytes(void)
{
	struct bytes *input = old_peer.is_keyed ? &parcels : &stream;

	if (is_listening) {
		take_call();
		return;
	}
	ssize_t length =
		recv(old_peer.socket, input->at + input->length, MAX_BYTES - input->length, 0);

	REQUIRE(length > 0, "the library has closed the pipe");
	input->length += (size_t)length;
	if (old_peer.is_keyed)
		take_parcels();
	take_units();
}

static struct bytes record_begin(uint8_t type, uint8_t lane, size_t value)
{
	struct bytes record = {1, {(uint8_t)(type << 4 | lane << 1)}};

	bytes_append_number(&record, value, WORD_BYTES - 1);
	return record;
}

static void send_lane(uint8_t lane, const struct bytes *bytes)
{
	struct bytes record = record_begin(TYPE_DATA, lane, bytes->length);

	bytes_append(&record, bytes->at, bytes->length);
	send_bytes(&record);
}

static void report(uint8_t lane, uint64_t consumed)
{
	struct bytes record = record_begin(TYPE_REPORT, lane, CREDIT_KIB);

	bytes_append_number(&record, consumed, sizeof(consumed));
	send_bytes(&record);
}

void pipe_call_library(void)
{
	struct sockaddr_in address = library_address();

	old_peer_open_socket(SOCK_STREAM);
	send_at_once();
	EXPECT_SYSCALL(connect(old_peer.socket, (struct sockaddr *)&address, sizeof(address)));
}

static void fetch_ticket(void)
{
	pipe_call_library();
	play("hello");
	expect("ticket");
}

static void await_call(void)
{
	old_peer_open_socket(SOCK_STREAM);
	EXPECT_SYSCALL(listen(old_peer.socket, 1));
	is_listening = true;
}

const struct carrier pipe_carrier = {
	.transport = "tcp",
	.recording = "stream.txt",
	.approach = fetch_ticket,
	.listen = await_call,
	.send = send_bytes,
	.receive = receive_bytes,
	.send_lane = send_lane,
	.report = report,
};
