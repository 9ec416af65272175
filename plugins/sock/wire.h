/* The datagram formats. docs/protocol.md describes them field by field. */
#ifndef SOCK_WIRE_H
#define SOCK_WIRE_H

#include "util/bytes.h"
#include "util/ranges.h"
#include "util/tickets.h"

#include <cci/ctp.h>

enum {
	WIRE_VERSION = 2,
	/* What an MTU of 576 leaves under IPv6. Every path must carry this much. */
	WIRE_SMALLEST_DATAGRAM = 528,
	WIRE_LARGEST_DATAGRAM = 65507,
	WIRE_HEADER_BYTES = 14,
	WIRE_TRAILER_BYTES = 4,
	/* A SEALED datagram ends in the kind, flags and detail of what it holds, and then the seal.
	 */
	WIRE_INNER_BYTES = 3,
	/* So it is this much longer than what it holds, which has no checksum. */
	WIRE_SEALING_BYTES = WIRE_INNER_BYTES + CCI_CTP_SEAL_BYTES - WIRE_TRAILER_BYTES,
	WIRE_LENGTH_AT = 12,
	/* A packet with data and no ack: the header, number, offset and trailer. */
	WIRE_DATA_OVERHEAD = WIRE_HEADER_BYTES + 16 + WIRE_TRAILER_BYTES,
	WIRE_MAX_ACK_RANGES = 16,
	WIRE_REQUEST_PIECE_BYTES = 432
};

enum wire_kind {
	WIRE_HELLO = 1,
	WIRE_REJECT,
	WIRE_COOKIE,
	WIRE_REQUEST,
	WIRE_ACCEPT,
	WIRE_PACKET,
	WIRE_RESET,
	WIRE_GROUP,
	WIRE_FLIGHT,
	WIRE_SEALED
};

enum wire_flag {
	WIRE_ACK = 1 << 0,
	WIRE_DATA = 1 << 1,
	WIRE_ACK_NOW = 1 << 2,
	WIRE_PADDED = 1 << 3,
	WIRE_CLOSE = 1 << 4,
	WIRE_ALL_FLAGS = (1 << 5) - 1
};

enum wire_refusal {
	WIRE_REFUSED_BY_PROGRAM,
	WIRE_REFUSED_AT_LIMIT,
	WIRE_REFUSED_VERSION,
	WIRE_REFUSED_NO_KEY, /* the client has none */
	WIRE_REFUSED_A_KEY,  /* the server has none */
	WIRE_REFUSED_OTHER_KEY
};

struct wire_header {
	uint8_t version;
	uint8_t kind;
	uint8_t flags;
	uint8_t detail; /* a packet's lane, a request's piece, or a reject's reason */
	uint64_t id;
};

struct wire_cookie {
	uint64_t serial, tag;
};

struct wire_grant {
	struct wire_cookie cookie;
	uint64_t replaced_tag; /* of the cookie that this one replaces, or 0 */
	struct ticket ticket;
};

/* What each end tells the other in the handshake. */
struct wire_limits {
	uint32_t max_message;
	uint16_t max_datagram;
};

struct wire_request {
	struct wire_cookie cookie;
	struct wire_limits limits;
	uint8_t attribute;
	uint16_t data_len; /* of all pieces */
	struct ticket ticket;
};

struct wire_ack {
	uint32_t window; /* the bytes that may wait in the receiver's socket */
	uint8_t marks;	 /* packets received with an ECN mark, modulo 256 */
	uint8_t lanes;	 /* a bit for each report that is present */
	uint32_t range_count;
	struct range ranges[WIRE_MAX_ACK_RANGES]; /* highest first */
	struct cci_ctp_report reports[CCI_CTP_LANES];
};

struct wire_packet {
	uint64_t number;
	uint64_t offset;
	const uint8_t *data;
	size_t data_length;
	struct wire_ack ack;
};

/* Gives a writer for a datagram of at most room bytes, past its header and short of its trailer. */
static inline struct writer wire_begin(uint8_t *datagram, size_t room, struct wire_header header)
{
	struct writer writer = writer_of(datagram, room - WIRE_TRAILER_BYTES);

	write_u32(&writer, (uint32_t)WIRE_VERSION << 24 | (uint32_t)header.kind << 16 |
				   (uint32_t)header.flags << 8 | header.detail);
	write_u64(&writer, header.id);
	write_u16(&writer, 0);
	return writer;
}

/* Adds the trailer, and returns the datagram's length. */
size_t wire_seal(uint8_t *datagram, const struct writer *writer);
/* The same, after filling all the room that the writer has left from the data. */
size_t wire_fill_and_seal(uint8_t *datagram, const struct writer *writer, const uint8_t *data);

/* The length that a datagram claims, or all that is there if the claim cannot be right. */
size_t wire_claimed_length(const uint8_t *bytes, size_t available);
/* Checks the trailer, and gives a reader for the rest. The version is the caller's to check. */
bool wire_open(const uint8_t *datagram, size_t length, struct wire_header *header,
	       struct reader *body);
/* For the start of a datagram of ours, as an ICMP error quotes it. */
bool wire_read_header(struct reader *reader, struct wire_header *header);

void wire_write_cookie(struct writer *writer, struct wire_cookie cookie);
struct wire_cookie wire_read_cookie(struct reader *reader);
/* A COOKIE's body. The ticket has the cookie's serial. */
void wire_write_grant(struct writer *writer, const struct wire_grant *grant);
bool wire_read_grant(struct reader *reader, struct wire_grant *grant);
void wire_write_limits(struct writer *writer, struct wire_limits limits);
bool wire_read_limits(struct reader *reader, struct wire_limits *limits);

/* The number of pieces, and the bytes in one, of a request's data. */
uint32_t wire_request_pieces(uint32_t data_len);
uint32_t wire_piece_bytes(uint32_t data_len, uint32_t piece);
void wire_write_request(struct writer *writer, const struct wire_request *request);
/* Leaves the reader at the piece's bytes, whose number it checks. */
bool wire_read_request(struct reader *reader, uint32_t piece, struct wire_request *request);

void wire_write_ack(struct writer *cursor, const struct wire_ack *ack);
bool wire_read_packet(const struct reader *body, const struct wire_header *header,
		      struct wire_packet *packet);

#endif
