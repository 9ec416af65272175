#include "sock/wire.h"

#include "unit.h"

static uint8_t datagram[WIRE_SMALLEST_DATAGRAM];

static struct wire_ack any_ack(void)
{
	struct wire_ack ack = {.window = (uint32_t)chance_u64()};
	uint64_t above = chance_u64() | UINT64_C(1) << 40;

	ack.marks = (uint8_t)chance_below(256);
	ack.lanes = (uint8_t)chance_below(1 << CCI_CTP_LANES);
	ack.range_count = chance_below(WIRE_MAX_ACK_RANGES + 1);
	for (uint32_t i = 0; i < ack.range_count; i++) {
		ack.ranges[i] = (struct range){above - 1 - chance_below(1 << 30), above};
		above = ack.ranges[i].start - 1 - chance_below(1 << 30);
	}
	for (uint32_t lane = 0; lane < CCI_CTP_LANES; lane++) {
		ack.reports[lane].consumed = chance_u64();
		ack.reports[lane].credit = (uint32_t)chance_u64();
		ack.reports[lane].stalled = chance_below(2);
	}
	return ack;
}

static bool same_ack(const struct wire_ack *a, const struct wire_ack *b)
{
	for (uint32_t lane = 0; lane < CCI_CTP_LANES; lane++)
		if (a->lanes >> lane & 1 &&
		    (a->reports[lane].consumed != b->reports[lane].consumed ||
		     a->reports[lane].credit != b->reports[lane].credit ||
		     a->reports[lane].stalled != b->reports[lane].stalled))
			return false;
	return a->window == b->window && a->marks == b->marks && a->lanes == b->lanes &&
	       a->range_count == b->range_count &&
	       memcmp(a->ranges, b->ranges, a->range_count * sizeof(*a->ranges)) == 0;
}

/* Packet 7. Its data, if any, is one byte at offset 9. */
static size_t write_packet(uint8_t flags, uint8_t lane, const struct wire_ack *ack)
{
	struct writer writer = wire_begin(datagram, sizeof(datagram),
					  (struct wire_header){.kind = WIRE_PACKET,
							       .flags = flags,
							       .detail = lane,
							       .id = 0x0102030405060708});

	write_u64(&writer, 7);
	if (ack)
		wire_write_ack(&writer, ack);
	if (flags & WIRE_DATA) {
		write_u64(&writer, 9);
		write_u8(&writer, 'x');
	}
	REQUIRE(!writer.overrun, "the packet does not fit the smallest datagram");
	return wire_seal(datagram, &writer);
}

/* The cut is made after the checksum has passed, as if the sender had made it. */
static bool read_packet(size_t length, size_t cut, struct wire_packet *packet)
{
	struct wire_header header;
	struct reader body;

	if (!wire_open(datagram, length, &header, &body))
		return false;
	body.left -= cut;
	return wire_read_packet(&body, &header, packet);
}

START_TEST(packet_has_the_documented_layout)
{
	static const char expected[] = "\2\6\2\1"
				       "\1\2\3\4\5\6\7\10"
				       "\0\43"
				       "\0\0\0\0\0\0\0\7"
				       "\0\0\0\0\0\0\0\11x";

	ck_assert_uint_eq(write_packet(WIRE_DATA, 1, NULL), WIRE_DATA_OVERHEAD + 1);
	ck_assert_mem_eq(datagram, expected, sizeof(expected) - 1);
}
END_TEST

START_TEST(packet_survives_a_round_trip_but_no_truncation)
{
	chance_seed(_i);
	for (int round = 0; round < 200; round++) {
		struct wire_ack ack = any_ack();
		struct wire_packet packet;
		bool has_data = round % 2;
		size_t length = write_packet(WIRE_ACK | (has_data ? WIRE_DATA : 0), 0, &ack);

		REQUIRE(read_packet(length, 0, &packet) && packet.number == 7 &&
				same_ack(&ack, &packet.ack) && packet.data_length == has_data,
			"packet %d changed", round);
		REQUIRE(!has_data || (packet.offset == 9 && packet.data[0] == 'x'), "wrong data");
		for (size_t cut = 1; cut <= length - WIRE_HEADER_BYTES - WIRE_TRAILER_BYTES; cut++)
			REQUIRE(!read_packet(length, cut, &packet), "passed %zu bytes short", cut);
	}
}
END_TEST

START_TEST(damaged_or_short_datagram_does_not_open)
{
	struct wire_ack ack = any_ack();
	struct wire_header header;
	struct reader body;
	size_t length = write_packet(WIRE_ACK | WIRE_DATA, 0, &ack);

	for (size_t bit = 0; bit < 8 * length; bit++) {
		REQUIRE(!wire_open(datagram, bit / 8, &header, &body), "%zu bytes opened", bit / 8);
		datagram[bit / 8] ^= 1 << bit % 8;
		REQUIRE(!wire_open(datagram, length, &header, &body), "bit %zu is unchecked", bit);
		datagram[bit / 8] ^= 1 << bit % 8;
	}
	ck_assert(wire_open(datagram, length, &header, &body));
}
END_TEST

START_TEST(packet_against_the_rules_is_refused)
{
	const struct wire_ack empty_range = {.range_count = 1, .ranges = {{5, 5}}};
	const struct wire_ack below_zero = {.range_count = 1, .ranges = {{UINT64_MAX, 5}}};
	struct wire_packet packet;

	ck_assert(read_packet(write_packet(0, 0, NULL), 0, &packet));
	ck_assert(!read_packet(write_packet(WIRE_ALL_FLAGS + 1, 0, NULL), 0, &packet));
	ck_assert(!read_packet(write_packet(WIRE_DATA, CCI_CTP_LANES, NULL), 0, &packet));
	ck_assert(!read_packet(write_packet(WIRE_ACK, 0, &empty_range), 0, &packet));
	ck_assert(!read_packet(write_packet(WIRE_ACK, 0, &below_zero), 0, &packet));
	/* Without the flag, the ack is bytes left over. */
	ck_assert(!read_packet(write_packet(0, 0, &empty_range), 0, &packet));
}
END_TEST

static bool request_passes(struct wire_request sent, uint32_t piece, size_t piece_bytes)
{
	struct writer writer = writer_of(datagram, sizeof(datagram));
	struct wire_request got;

	wire_write_request(&writer, &sent);

	struct reader reader = reader_of(datagram, sizeof(datagram) - writer.left + piece_bytes);

	if (!wire_read_request(&reader, piece, &got))
		return false;
	REQUIRE(got.cookie.serial == sent.cookie.serial && got.cookie.tag == sent.cookie.tag &&
			memcmp(&got.ticket, &sent.ticket, sizeof(got.ticket)) == 0 &&
			got.limits.max_message == sent.limits.max_message &&
			got.limits.max_datagram == sent.limits.max_datagram &&
			got.attribute == sent.attribute && got.data_len == sent.data_len,
		"the request changed");
	return true;
}

START_TEST(request_pieces_add_up_and_pass_only_at_their_exact_size)
{
	struct wire_request request = {{11, 12}, {65536, 1472}, CCI_CONN_ATTR_RU, 0, {13, 14, 15}};

	for (; request.data_len <= CCI_CONN_REQ_LEN; request.data_len++) {
		uint32_t pieces = wire_request_pieces(request.data_len);
		uint32_t total = 0;

		for (uint32_t piece = 0; piece < pieces; piece++) {
			size_t bytes = wire_piece_bytes(request.data_len, piece);

			REQUIRE(request_passes(request, piece, bytes) &&
					!request_passes(request, piece, bytes - 1) &&
					!request_passes(request, piece, bytes + 1) &&
					!request_passes(request, pieces, bytes),
				"piece %u of %u bytes", piece, request.data_len);
			total += bytes;
		}
		REQUIRE(total == request.data_len, "%u bytes became %u", request.data_len, total);
	}
	ck_assert(!request_passes(request, 0, WIRE_REQUEST_PIECE_BYTES));
}
END_TEST

START_TEST(request_for_multicast_or_tiny_datagrams_is_refused)
{
	struct wire_request request = {.limits = {1, WIRE_SMALLEST_DATAGRAM}};

	ck_assert(request_passes(request, 0, 0));
	request.attribute = CCI_CONN_ATTR_UU_MC_TX;
	ck_assert(!request_passes(request, 0, 0));
	request.attribute = CCI_CONN_ATTR_UU;
	request.limits.max_datagram--;
	ck_assert(!request_passes(request, 0, 0));
}
END_TEST

void add_wire_tests(TCase *topic)
{
	tcase_add_test(topic, packet_has_the_documented_layout);
	tcase_add_loop_test(topic, packet_survives_a_round_trip_but_no_truncation, 0, SEEDS);
	tcase_add_test(topic, damaged_or_short_datagram_does_not_open);
	tcase_add_test(topic, packet_against_the_rules_is_refused);
	tcase_add_test(topic, request_pieces_add_up_and_pass_only_at_their_exact_size);
	tcase_add_test(topic, request_for_multicast_or_tiny_datagrams_is_refused);
}
