#include "sock/wire.h"

#include "util/crc32c.h"
#include "util/numbers.h"

enum {
	STALLED_SHIFT = 4,
	ALL_LANES = (1 << CCI_CTP_LANES) - 1
};

static inline size_t seal(uint8_t *datagram, const struct writer *writer, const uint8_t *data,
			  size_t data_length)
{
	size_t written = (size_t)(writer->at - datagram);
	size_t length = written + data_length + WIRE_TRAILER_BYTES;
	struct writer field = writer_of(datagram + WIRE_LENGTH_AT, sizeof(uint16_t));
	struct writer trailer = writer_of(writer->at + data_length, WIRE_TRAILER_BYTES);

	write_u16(&field, (uint16_t)length);
	write_u32(&trailer, data ? crc32c_append(datagram, written, data, data_length)
				 : crc32c(datagram, written));
	return length;
}

size_t wire_seal(uint8_t *datagram, const struct writer *writer)
{
	return seal(datagram, writer, NULL, 0);
}

size_t wire_fill_and_seal(uint8_t *datagram, const struct writer *writer, const uint8_t *data)
{
	return seal(datagram, writer, data, writer->left);
}

bool wire_read_header(struct reader *reader, struct wire_header *header)
{
	header->version = read_u8(reader);
	header->kind = read_u8(reader);
	header->flags = read_u8(reader);
	header->detail = read_u8(reader);
	header->id = read_u64(reader);
	(void)read_u16(reader);
	return !reader->overrun;
}

static size_t length_field(const uint8_t *datagram)
{
	struct reader field = reader_of(datagram + WIRE_LENGTH_AT, sizeof(uint16_t));

	return read_u16(&field);
}

size_t wire_claimed_length(const uint8_t *bytes, size_t available)
{
	size_t length = available >= WIRE_HEADER_BYTES ? length_field(bytes) : 0;

	return length >= WIRE_HEADER_BYTES + WIRE_TRAILER_BYTES && length <= available ? length
										       : available;
}

bool wire_open(const uint8_t *datagram, size_t length, struct wire_header *header,
	       struct reader *body)
{
	if (length < WIRE_HEADER_BYTES + WIRE_TRAILER_BYTES || length != length_field(datagram))
		return false;
	length -= WIRE_TRAILER_BYTES;

	struct reader trailer = reader_of(datagram + length, WIRE_TRAILER_BYTES);

	*body = reader_of(datagram, length);
	return read_u32(&trailer) == crc32c(datagram, length) && wire_read_header(body, header);
}

void wire_write_cookie(struct writer *writer, struct wire_cookie cookie)
{
	write_u64(writer, cookie.serial);
	write_u64(writer, cookie.tag);
}

struct wire_cookie wire_read_cookie(struct reader *reader)
{
	uint64_t serial = read_u64(reader);

	return (struct wire_cookie){serial, read_u64(reader)};
}

void wire_write_grant(struct writer *writer, const struct wire_grant *grant)
{
	ticket_write(writer, grant->ticket);
	write_u64(writer, grant->cookie.tag);
	write_u64(writer, grant->replaced_tag);
}

bool wire_read_grant(struct reader *reader, struct wire_grant *grant)
{
	grant->ticket = ticket_read(reader);
	grant->cookie = (struct wire_cookie){grant->ticket.serial, read_u64(reader)};
	grant->replaced_tag = read_u64(reader);
	return !reader->overrun && !reader->left;
}

void wire_write_limits(struct writer *writer, struct wire_limits limits)
{
	write_u32(writer, limits.max_message);
	write_u16(writer, limits.max_datagram);
}

bool wire_read_limits(struct reader *reader, struct wire_limits *limits)
{
	limits->max_message = read_u32(reader);
	limits->max_datagram = read_u16(reader);
	return !reader->overrun && limits->max_datagram >= WIRE_SMALLEST_DATAGRAM;
}

uint32_t wire_request_pieces(uint32_t data_len)
{
	return data_len ? (data_len - 1) / WIRE_REQUEST_PIECE_BYTES + 1 : 1;
}

uint32_t wire_piece_bytes(uint32_t data_len, uint32_t piece)
{
	return min_u32(data_len - piece * WIRE_REQUEST_PIECE_BYTES, WIRE_REQUEST_PIECE_BYTES);
}

void wire_write_request(struct writer *writer, const struct wire_request *request)
{
	wire_write_cookie(writer, request->cookie);
	ticket_write(writer, request->ticket);
	wire_write_limits(writer, request->limits);
	write_u8(writer, request->attribute);
	write_u16(writer, request->data_len);
}

bool wire_read_request(struct reader *reader, uint32_t piece, struct wire_request *request)
{
	request->cookie = wire_read_cookie(reader);
	request->ticket = ticket_read(reader);

	bool has_limits = wire_read_limits(reader, &request->limits);

	request->attribute = read_u8(reader);
	request->data_len = read_u16(reader);
	return has_limits && !reader->overrun && request->attribute <= CCI_CONN_ATTR_UU &&
	       request->data_len <= CCI_CONN_REQ_LEN &&
	       piece < wire_request_pieces(request->data_len) &&
	       reader->left == wire_piece_bytes(request->data_len, piece);
}

/* Here and below, a local copy of the cursor stays in registers; bytes may alias the caller's. */
void wire_write_ack(struct writer *cursor, const struct wire_ack *ack)
{
	struct writer local = *cursor;
	struct writer *writer = &local;
	uint64_t above = ack->range_count ? ack->ranges[0].end : 0;
	uint32_t lane_bits = ack->lanes;

	for (uint32_t lane = 0; lane < CCI_CTP_LANES; lane++)
		if (ack->lanes >> lane & 1 && ack->reports[lane].stalled)
			lane_bits |= 1U << (lane + STALLED_SHIFT);
	write_u64(writer, above);
	write_u32(writer, ack->window);
	write_u8(writer, ack->marks);
	write_u8(writer, (uint8_t)lane_bits);
	write_u8(writer, (uint8_t)ack->range_count);
	for (uint32_t i = 0; i < ack->range_count; i++) {
		write_u32(writer, (uint32_t)(above - ack->ranges[i].end));
		write_u32(writer, (uint32_t)(ack->ranges[i].end - ack->ranges[i].start));
		above = ack->ranges[i].start;
	}
	for (uint32_t lane = 0; lane < CCI_CTP_LANES; lane++) {
		if (ack->lanes >> lane & 1) {
			write_u64(writer, ack->reports[lane].consumed);
			write_u32(writer, ack->reports[lane].credit);
		}
	}
	*cursor = local;
}

static bool read_ack(struct reader *reader, struct wire_ack *ack)
{
	uint64_t above = read_u64(reader);

	ack->window = read_u32(reader);
	ack->marks = read_u8(reader);

	uint8_t lane_bits = read_u8(reader);

	ack->lanes = lane_bits & ALL_LANES;
	ack->range_count = read_u8(reader);
	if (ack->range_count > WIRE_MAX_ACK_RANGES)
		return false;
	for (uint32_t i = 0; i < ack->range_count; i++) {
		uint64_t gap = read_u32(reader);
		uint64_t length = read_u32(reader);

		if (!length || gap + length > above)
			return false;
		ack->ranges[i] = (struct range){above - gap - length, above - gap};
		above = ack->ranges[i].start;
	}
	for (uint32_t lane = 0; lane < CCI_CTP_LANES; lane++) {
		if (ack->lanes >> lane & 1) {
			ack->reports[lane].consumed = read_u64(reader);
			ack->reports[lane].credit = read_u32(reader);
			ack->reports[lane].stalled = lane_bits >> (lane + STALLED_SHIFT) & 1;
		}
	}
	return true;
}

bool wire_read_packet(const struct reader *body, const struct wire_header *header,
		      struct wire_packet *packet)
{
	struct reader local = *body;
	struct reader *reader = &local;
	packet->number = read_u64(reader);
	if (header->flags & ~WIRE_ALL_FLAGS || header->detail >= CCI_CTP_LANES ||
	    packet->number == UINT64_MAX)
		return false;
	if (header->flags & WIRE_ACK && !read_ack(reader, &packet->ack))
		return false;
	packet->offset = header->flags & WIRE_DATA ? read_u64(reader) : 0;
	packet->data = reader->at;
	packet->data_length = reader->left;
	return !reader->overrun && !(header->flags & (WIRE_DATA | WIRE_PADDED)) == !reader->left;
}
