/* What verbs adds to the core's stream. docs/verbs.md describes it. */
#ifndef VERBS_WIRE_H
#define VERBS_WIRE_H

#include "util/bytes.h"

enum {
	WIRE_MAGIC = 'C' << 16 | 'C' << 8 | 'V',
	WIRE_VERSION = 1,
	OFFER_BYTES = 36,
	HEADER_BYTES = 8,
	DATAGRAM_HEADER_BYTES = 8,
	MIN_SEGMENT_BYTES = 256,
	MIN_DATAGRAM_BYTES = 256,
	MAX_QUEUE_PAIR_NUMBER = 0xfffffe
};

/* The private data of a connect, an accept or a final reject. */
struct offer {
	uint32_t segment_bytes;
	uint32_t datagram_bytes; /* 0 if the connection has no datagrams */
	uint32_t datagram_queue_pair;
	uint64_t datagram_id;
	uint64_t scratch_address; /* of a byte that the peer may read, to mark its progress */
	uint32_t scratch_key;
};

enum offer_reading {
	OFFER_VALID,
	OFFER_FOREIGN,
	OFFER_UNUSABLE /* of another version, or against the rules */
};

enum header_flag {
	HEADER_ASKS = 1,
	HEADER_ANSWERS = 2
};

/* The start of each send on a connection's queue pair. */
struct header {
	uint16_t flags;
	uint16_t window; /* the most credits that the reader should hold */
	uint16_t granted;
	uint16_t returned;
};

static inline void offer_write(uint8_t bytes[OFFER_BYTES], const struct offer *offer)
{
	struct writer writer = writer_of(bytes, OFFER_BYTES);

	write_u32(&writer, (uint32_t)WIRE_MAGIC << 8 | WIRE_VERSION);
	write_u32(&writer, offer->segment_bytes);
	write_u32(&writer, offer->datagram_bytes);
	write_u32(&writer, offer->datagram_queue_pair);
	write_u64(&writer, offer->datagram_id);
	write_u64(&writer, offer->scratch_address);
	write_u32(&writer, offer->scratch_key);
}

/* InfiniBand pads private data, so more bytes than an offer has are no fault. */
static inline enum offer_reading offer_read(const void *bytes, size_t length, struct offer *offer)
{
	struct reader reader = reader_of(bytes, length);
	uint32_t preamble = read_u32(&reader);

	if (preamble >> 8 != WIRE_MAGIC)
		return OFFER_FOREIGN;
	offer->segment_bytes = read_u32(&reader);
	offer->datagram_bytes = read_u32(&reader);
	offer->datagram_queue_pair = read_u32(&reader);
	offer->datagram_id = read_u64(&reader);
	offer->scratch_address = read_u64(&reader);
	offer->scratch_key = read_u32(&reader);

	/* Queue pairs 0 and 1 manage the fabric. */
	bool datagrams_are_valid = offer->datagram_bytes >= MIN_DATAGRAM_BYTES &&
				   offer->datagram_queue_pair > 1 &&
				   offer->datagram_queue_pair <= MAX_QUEUE_PAIR_NUMBER;

	if (reader.overrun || (preamble & 0xff) != WIRE_VERSION ||
	    offer->segment_bytes < MIN_SEGMENT_BYTES ||
	    (offer->datagram_bytes && !datagrams_are_valid))
		return OFFER_UNUSABLE;
	return OFFER_VALID;
}

static inline void header_write(uint8_t bytes[HEADER_BYTES], struct header header)
{
	struct writer writer = writer_of(bytes, HEADER_BYTES);

	write_u16(&writer, header.flags);
	write_u16(&writer, header.window);
	write_u16(&writer, header.granted);
	write_u16(&writer, header.returned);
}

static inline struct header header_read(struct reader *reader)
{
	struct header header;

	header.flags = read_u16(reader);
	header.window = read_u16(reader);
	header.granted = read_u16(reader);
	header.returned = read_u16(reader);
	return header;
}

#endif
