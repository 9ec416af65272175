/*
 * One direction of a pipe: chunks of bytes in shared memory, each at the start of a cache line.
 * The reader polls the word in front of the next chunk, so news and data come in the same line.
 * Nothing that is read from the ring is trusted.
 */
#ifndef SM_RING_H
#define SM_RING_H

#include "util/numbers.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum {
	RING_LINE_BYTES = 64,
	/* Processors fetch lines in pairs. */
	RING_APART_BYTES = 2 * RING_LINE_BYTES,
	RING_CONTROL_BYTES = 2 * RING_APART_BYTES,
	RING_BYTES = 256 << 10,
	RING_DATA_BYTES = RING_BYTES - RING_CONTROL_BYTES,
	/* A ring stays within this much, control included, until its traffic needs more. */
	RING_FIRST_BYTES = 4096,
	RING_HEADER_BYTES = 4,
	RING_LEAST_ROOM = 256,
	RING_LONGEST_CHUNK = 16 << 10,
	RING_PUBLISH_BYTES = 2048,
	RING_FAREWELL_BYTES = 120
};

/* A position is a lap and an offset. A header is a stamp for the lap, a flag and a length. */
#define RING_LAP UINT32_C(0x100000)
#define RING_OFFSET_MASK (RING_LAP - 1)
#define RING_ENDS_LAP UINT32_C(0x80000)
#define RING_LENGTH_MASK (RING_ENDS_LAP - 1)
#define RING_STAMP_SALT UINT32_C(0xc5a00000)

/* How to tell a ring's reader that it has input, or room in the other ring. */
enum ring_wake {
	WAKE_NONE, /* it is looking, or has been told */
	WAKE_BOARD,
	WAKE_SOCKET
};

/* The control words are the reader's. The writer only reads them, and resets wake. */
struct ring {
	_Alignas(RING_APART_BYTES) _Atomic uint32_t wake;
	_Atomic uint32_t wants_room; /* in the other ring */
	_Atomic uint32_t fetches;    /* it can read the writer's memory */
	_Atomic uint32_t epoch;	     /* of what it has lent to the writer */
	_Alignas(RING_APART_BYTES) _Atomic uint32_t consumed;
	/* The last of its output, if it has closed while the other ring was full. */
	_Atomic uint32_t farewell_length;
	uint8_t farewell[RING_FAREWELL_BYTES];
	_Alignas(RING_APART_BYTES) uint8_t data[RING_DATA_BYTES];
};

_Static_assert(sizeof(struct ring) == RING_BYTES, "a ring is whole pages");

struct ring_reader {
	struct ring *ring;
	uint32_t position, published;
};

struct ring_writer {
	struct ring *ring;
	uint32_t position;
	uint32_t limit;	 /* the offset up to which this lap is known to be free */
	uint32_t extent; /* the offset at which laps end; it only grows */
};

static inline _Atomic uint32_t *ring_header(struct ring *ring, uint32_t position)
{
	return (_Atomic uint32_t *)(void *)(ring->data + (position & RING_OFFSET_MASK));
}

static inline uint8_t *ring_payload(struct ring *ring, uint32_t position)
{
	return ring->data + (position & RING_OFFSET_MASK) + RING_HEADER_BYTES;
}

static inline uint32_t ring_stamp(uint32_t position)
{
	return (position & ~RING_OFFSET_MASK) ^ RING_STAMP_SALT;
}

static inline bool ring_is_stamped(uint32_t header, uint32_t position)
{
	return (header & ~RING_OFFSET_MASK) == ring_stamp(position);
}

static inline uint32_t ring_chunk_end(uint32_t position, uint32_t length)
{
	return (position + RING_HEADER_BYTES + length + RING_LINE_BYTES - 1) &
	       ~(uint32_t)(RING_LINE_BYTES - 1);
}

static inline uint32_t ring_next_lap(uint32_t position)
{
	return (position | RING_OFFSET_MASK) + 1;
}

static inline bool ring_peek(const struct ring_reader *reader, uint32_t *header)
{
	/* Most chunks reach into the next line, which can be on its way at the same time. */
	__builtin_prefetch(ring_payload(reader->ring, reader->position) + RING_LINE_BYTES);
	*header = atomic_load_explicit(ring_header(reader->ring, reader->position),
				       memory_order_acquire);
	return ring_is_stamped(*header, reader->position);
}

/* Moves past the chunk and gives its length, or 0 if the header is impossible. */
static inline uint32_t ring_take(struct ring_reader *reader, uint32_t header)
{
	uint32_t length = header & RING_LENGTH_MASK;
	uint32_t end = ring_chunk_end(reader->position & RING_OFFSET_MASK, length);

	if (length > RING_LONGEST_CHUNK || end > RING_DATA_BYTES ||
	    (end == RING_DATA_BYTES && !(header & RING_ENDS_LAP)))
		return 0;
	reader->position = header & RING_ENDS_LAP ? ring_next_lap(reader->position)
						  : ring_chunk_end(reader->position, length);
	return length;
}

/* Gives back what was taken, now and then and at the end of each lap. Returns whether it did. */
static inline bool ring_publish(struct ring_reader *reader)
{
	if (reader->position - reader->published < RING_PUBLISH_BYTES)
		return false;
	reader->published = reader->position;
	atomic_store_explicit(&reader->ring->consumed, reader->position, memory_order_release);
	return true;
}

/* The longest chunk that is known to fit, or 0 if that is too little to bother. */
static inline uint32_t ring_room(const struct ring_writer *writer)
{
	uint32_t offset = writer->position & RING_OFFSET_MASK;

	if (writer->limit < offset + RING_LEAST_ROOM)
		return 0;
	return min_u32(writer->limit - offset, RING_LONGEST_CHUNK) - RING_HEADER_BYTES;
}

/* Learns how far the reader is. Returns false if it claims the impossible. */
static inline bool ring_refresh(struct ring_writer *writer)
{
	uint32_t consumed = atomic_load_explicit(&writer->ring->consumed, memory_order_acquire);
	uint32_t offset = consumed & RING_OFFSET_MASK;

	if (writer->position - consumed > RING_LAP || offset % RING_LINE_BYTES ||
	    offset >= writer->extent)
		return false;
	writer->limit =
		ring_stamp(consumed) == ring_stamp(writer->position) ? writer->extent : offset;
	return true;
}

/* Hands over the bytes that were put at ring_payload. */
static inline void ring_commit(struct ring_writer *writer, uint32_t length)
{
	uint32_t position = writer->position;
	uint32_t next = ring_chunk_end(position, length);
	uint32_t header = ring_stamp(position) | length;
	_Atomic uint32_t *following = ring_header(writer->ring, next);

	if ((next & RING_OFFSET_MASK) + RING_LEAST_ROOM > writer->extent) {
		header |= RING_ENDS_LAP;
		next = ring_next_lap(position);
		writer->limit = 0;
	} else if (ring_is_stamped(atomic_load_explicit(following, memory_order_relaxed), next)) {
		/* Old data looks like the next header. Always clearing it would cost a line. */
		atomic_store_explicit(following, ~ring_stamp(next), memory_order_relaxed);
	}
	atomic_store_explicit(ring_header(writer->ring, position), header, memory_order_release);
	writer->position = next;
}

#endif
