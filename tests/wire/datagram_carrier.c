/* The old peer's sock. */
#include "old_peer.h"

enum {
	VERSION = 2,

	KIND_AT = 1,
	FLAGS_AT = 2,
	DETAIL_AT = 3,
	LENGTH_AT = 12,
	HEADER_BYTES = 14,
	CHECKSUM_BYTES = 4,

	KIND_PACKET = 6,
	KIND_SEALED = 10,
	FLAG_ACK = 1,
	FLAG_DATA = 2,

	ACK_LANES_AT = 13,
	ACK_COUNT_AT = 14,
	ACK_FIXED_BYTES = 15,
	RANGE_BYTES = 8,
	REPORT_BYTES = 12,
	ROOM = 1 << 20
};

static struct sockaddr_in target;
/* Above those in the recordings. */
static uint64_t next_number = UINT64_C(0x200000000);
static uint64_t lane_offsets[LANES];
static uint64_t top;

static uint32_t crc32c(const uint8_t *at, size_t length)
{
	uint32_t crc = UINT32_MAX;

	while (length--) {
		crc ^= *at++;
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
	}
	return ~crc;
}

void datagram_aim_at(struct sockaddr_in address)
{
	target = address;
}

static void transmit(const struct bytes *datagram)
{
	EXPECT_SYSCALL(sendto(old_peer.socket, datagram->at, datagram->length, 0,
			      (struct sockaddr *)&target, sizeof(target)));
}

void datagram_play_verbatim(const char *entry)
{
	struct bytes datagram = recording_make(entry);

	transmit(&datagram);
}

static void send_datagram(struct bytes *datagram)
{
	bool is_sealed = datagram->at[KIND_AT] == KIND_SEALED;
	size_t length = datagram->length + (is_sealed ? SEAL_BYTES : CHECKSUM_BYTES);

	datagram->at[LENGTH_AT] = (uint8_t)(length >> 8);
	datagram->at[LENGTH_AT + 1] = (uint8_t)length;
	if (is_sealed)
		old_peer.sealer->seal(datagram, HEADER_BYTES);
	else
		bytes_append_number(datagram, crc32c(datagram->at, datagram->length),
				    CHECKSUM_BYTES);
	transmit(datagram);
}

static void take_packet(const struct bytes *packet)
{
	const uint8_t *at = packet->at + HEADER_BYTES;
	const uint8_t *end = packet->at + packet->length;
	uint64_t number = number_at(at, sizeof(number));
	struct bytes field = {0};

	at += sizeof(number);
	top = number >= top ? number + 1 : top;
	bytes_append_number(&field, top, sizeof(top));
	recording_remember("top", field.at, field.length);
	if (packet->at[FLAGS_AT] & FLAG_ACK)
		at += ACK_FIXED_BYTES + RANGE_BYTES * at[ACK_COUNT_AT] +
		      REPORT_BYTES * __builtin_popcount(at[ACK_LANES_AT] & ((1U << LANES) - 1));
	if (packet->at[FLAGS_AT] & FLAG_DATA) {
		const uint8_t *data = at + sizeof(uint64_t);

		REQUIRE(data < end, "a packet is too short for its flags");
		old_peer_take_lane(packet->at[DETAIL_AT], number_at(at, sizeof(uint64_t)), data,
				   (size_t)(end - data));
	}
}

static void receive_datagram(void)
{
	struct bytes datagram = {0};
	struct sockaddr_in source = {0};
	socklen_t source_length = sizeof(source);
	ssize_t length = recvfrom(old_peer.socket, datagram.at, sizeof(datagram.at), 0,
				  (struct sockaddr *)&source, &source_length);

	REQUIRE(length >= HEADER_BYTES + CHECKSUM_BYTES, "a datagram has %zd bytes", length);
	datagram.length = (size_t)length;
	REQUIRE(number_at(datagram.at + LENGTH_AT, sizeof(uint16_t)) == datagram.length,
		"a datagram's length field is wrong");
	if (datagram.at[KIND_AT] == KIND_SEALED) {
		REQUIRE(old_peer.sealer, "a datagram is sealed before any handshake");
		old_peer.sealer->unseal(&datagram, HEADER_BYTES);
	} else {
		datagram.length -= CHECKSUM_BYTES;
		REQUIRE(number_at(datagram.at + datagram.length, CHECKSUM_BYTES) ==
				crc32c(datagram.at, datagram.length),
			"a datagram's checksum is wrong");
	}
	if (datagram.at[KIND_AT] == KIND_PACKET)
		take_packet(&datagram);
	old_peer_take_unit(datagram.at, datagram.length);
}

static struct bytes packet_begin(uint8_t flags, uint8_t lane)
{
	const struct bytes *id = recording_recall("id");
	struct bytes packet = {4, {VERSION, KIND_PACKET, flags, lane}};

	bytes_append(&packet, id->at, id->length);
	bytes_append_number(&packet, 0, sizeof(uint16_t));
	bytes_append_number(&packet, next_number++, sizeof(next_number));
	return packet;
}

static void send_lane(uint8_t lane, const struct bytes *bytes)
{
	struct bytes packet = packet_begin(FLAG_DATA, lane);

	bytes_append_number(&packet, lane_offsets[lane], sizeof(uint64_t));
	bytes_append(&packet, bytes->at, bytes->length);
	lane_offsets[lane] += bytes->length;
	send_datagram(&packet);
}

static void report(uint8_t lane, uint64_t consumed)
{
	struct bytes packet = packet_begin(FLAG_ACK, 0);

	bytes_append_number(&packet, top, sizeof(top));
	bytes_append_number(&packet, ROOM, sizeof(uint32_t));
	bytes_append(&packet, (uint8_t[]){0, (uint8_t)(1U << lane), 1}, 3);
	bytes_append_number(&packet, 0, sizeof(uint32_t));
	bytes_append_number(&packet, 1, sizeof(uint32_t));
	bytes_append_number(&packet, consumed, sizeof(consumed));
	bytes_append_number(&packet, ROOM, sizeof(uint32_t));
	send_datagram(&packet);
}

static void open_socket(void)
{
	old_peer_open_socket(SOCK_DGRAM);
	target = library_address();
}

static void fetch_cookie(void)
{
	open_socket();
	datagram_play_verbatim("hello-with-checksum");
	expect("cookie");
}

const struct carrier datagram_carrier = {
	.transport = "sock",
	.recording = "sock.txt",
	.settings = "mtu = 1500",
	.approach = fetch_cookie,
	.listen = open_socket,
	.send = send_datagram,
	.receive = receive_datagram,
	.send_lane = send_lane,
	.report = report,
};
