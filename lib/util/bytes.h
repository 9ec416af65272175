/*
 * Bounds-checked readers and writers of big-endian fields. Running past the end sets `overrun`
 * and yields zeros, so a caller checks once, after the last field.
 */
#ifndef UTIL_BYTES_H
#define UTIL_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct reader {
	const uint8_t *at;
	size_t left;
	bool overrun;
};

struct writer {
	uint8_t *at;
	size_t left;
	bool overrun;
};

static inline struct reader reader_of(const void *bytes, size_t length)
{
	return (struct reader){.at = bytes, .left = length};
}

static inline struct writer writer_of(void *bytes, size_t length)
{
	return (struct writer){.at = bytes, .left = length};
}

static inline void read_bytes(struct reader *reader, void *bytes, size_t length)
{
	if (length > reader->left) {
		reader->overrun = true;
		memset(bytes, 0, length);
		return;
	}
	memcpy(bytes, reader->at, length);
	reader->at += length;
	reader->left -= length;
}

static inline void write_bytes(struct writer *writer, const void *bytes, size_t length)
{
	if (length > writer->left) {
		writer->overrun = true;
		return;
	}
	memcpy(writer->at, bytes, length);
	writer->at += length;
	writer->left -= length;
}

static inline uint8_t read_u8(struct reader *reader)
{
	uint8_t value;

	read_bytes(reader, &value, sizeof(value));
	return value;
}

static inline void write_u8(struct writer *writer, uint8_t value)
{
	write_bytes(writer, &value, sizeof(value));
}

#define DEFINE_FIELD(bits)                                                                         \
	static inline uint##bits##_t read_u##bits(struct reader *reader)                           \
	{                                                                                          \
		uint##bits##_t value;                                                              \
                                                                                                   \
		read_bytes(reader, &value, sizeof(value));                                         \
		return be##bits##toh(value);                                                       \
	}                                                                                          \
	static inline void write_u##bits(struct writer *writer, uint##bits##_t value)              \
	{                                                                                          \
		value = htobe##bits(value);                                                        \
		write_bytes(writer, &value, sizeof(value));                                        \
	}

DEFINE_FIELD(16)
DEFINE_FIELD(32)
DEFINE_FIELD(64)
#undef DEFINE_FIELD

#endif
