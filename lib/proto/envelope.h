/* What a tagged message says about itself. */
#ifndef PROTO_ENVELOPE_H
#define PROTO_ENVELOPE_H

#include "util/bytes.h"

#include <cci/ext.h>

struct envelope {
	uint64_t tag;
	uint64_t data;
	uint64_t length;
	uint32_t channel;
	uint16_t label;
	bool has_data;
};

static inline struct envelope envelope_of(const cci_op_t *op, uint64_t length)
{
	bool has_data = op->flags & CCI_FLAG_DATA;

	return (struct envelope){op->tag, has_data ? op->data : 0, length, op->channel, op->label,
				 has_data};
}

/* These leave the length to the frame. */
static inline void envelope_write(struct writer *writer, const struct envelope *envelope)
{
	write_u32(writer, envelope->channel);
	write_u64(writer, envelope->tag);
	write_u64(writer, envelope->data);
	write_u8(writer, envelope->has_data);
	write_u16(writer, envelope->label);
}

static inline struct envelope envelope_read(struct reader *reader)
{
	struct envelope envelope = {.channel = read_u32(reader)};

	envelope.tag = read_u64(reader);
	envelope.data = read_u64(reader);
	envelope.has_data = read_u8(reader);
	envelope.label = read_u16(reader);
	return envelope;
}

#endif
