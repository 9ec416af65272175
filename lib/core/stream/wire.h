/* What travels in a stream transport's pipe. docs/protocol.md describes it. */
#ifndef CORE_STREAM_WIRE_H
#define CORE_STREAM_WIRE_H

#include "util/tickets.h"

enum {
	STREAM_MAGIC = 'C' << 16 | 'C' << 8 | 'I',
	STREAM_VERSION = 2,
	/* Added to the version by an end that has a key. */
	STREAM_KEYED = 0x80,
	/* The magic and the version, which keep their place in every version. */
	GREETING_PREAMBLE_BYTES = 4,
	GREETING_BYTES = 32,
	RECORD_WORD_BYTES = 4,
	RECORD_MAX_HEADER_BYTES = 16,
	RECORD_MAX_VALUE = (1 << 24) - 1
};

_Static_assert(GREETING_BYTES >= RECORD_MAX_HEADER_BYTES, "a greeting is the longest header");

enum stream_verdict {
	VERDICT_REQUEST, /* from the client */
	VERDICT_ACCEPTED,
	VERDICT_REJECTED,
	VERDICT_AT_LIMIT,
	VERDICT_HELLO, /* from the client, before its request */
	VERDICT_TICKET
};

static inline bool verdict_refuses(uint8_t verdict)
{
	return verdict == VERDICT_REJECTED || verdict == VERDICT_AT_LIMIT;
}

/* These come before any record. The connect data follows the request. */
struct stream_greeting {
	uint8_t verdict;
	uint8_t attribute;
	uint16_t data_len;
	uint32_t max_message;
	uint32_t owner;	      /* as in the sender's RMA handles */
	struct ticket ticket; /* given by the server, and shown in the request */
};

enum record_type {
	RECORD_DATA = 1, /* value: the lane's bytes that follow; flag: report at once */
	RECORD_REPORT,	 /* value: credit in KiB; flag: stalled; then the consumed offset */
	RECORD_REWIND,	 /* then the offset from which the lane was dropped */
	RECORD_REWOUND,	 /* the lane goes on from there */
	RECORD_PING,	 /* flag: answer it */
	RECORD_CLOSE,	 /* the last one */
	RECORD_REFERENCE /* like DATA, but then the address and epoch at which to fetch them */
};

/* The word that every record starts with. */
struct stream_record {
	uint8_t type;
	uint8_t lane;
	bool flag;
	uint32_t value;
};

static inline void record_write(struct writer *writer, struct stream_record record)
{
	write_u32(writer, (uint32_t)(record.type << 4 | record.lane << 1 | record.flag) << 24 |
				  record.value);
}

static inline struct stream_record record_read(struct reader *reader)
{
	uint32_t word = read_u32(reader);

	return (struct stream_record){(uint8_t)(word >> 28), word >> 25 & 7, word >> 24 & 1,
				      word & RECORD_MAX_VALUE};
}

/* The length of the header that starts with this byte. */
static inline uint8_t record_header_bytes(uint8_t first)
{
	static const uint8_t extra[16] = {
		[RECORD_REPORT] = 8, [RECORD_REWIND] = 8, [RECORD_REFERENCE] = 12};

	return (uint8_t)(RECORD_WORD_BYTES + extra[first >> 4]);
}

static inline void greeting_write(struct writer *writer, const struct stream_greeting *greeting)
{
	write_u32(writer, (uint32_t)STREAM_MAGIC << 8 | STREAM_VERSION);
	write_u8(writer, greeting->verdict);
	write_u8(writer, greeting->attribute);
	write_u16(writer, greeting->data_len);
	write_u32(writer, greeting->max_message);
	write_u32(writer, greeting->owner);
	ticket_write(writer, greeting->ticket);
}

/* Reads what follows the preamble. */
static inline struct stream_greeting greeting_read(struct reader *reader)
{
	struct stream_greeting greeting;

	greeting.verdict = read_u8(reader);
	greeting.attribute = read_u8(reader);
	greeting.data_len = read_u16(reader);
	greeting.max_message = read_u32(reader);
	greeting.owner = read_u32(reader);
	greeting.ticket = ticket_read(reader);
	return greeting;
}

#endif
