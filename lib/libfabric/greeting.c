#include "libfabric/greeting.h"

#include "util/bytes.h"

/* "fi", and the version. */
#define GREETING_MARK UINT32_C(0x66690002)

static bool has_name(enum greeting_kind kind)
{
	return kind == GREETING_ASK || kind == GREETING_INVITE;
}

uint32_t greeting_write(const struct naming *naming, const struct greeting *greeting,
			uint8_t bytes[GREETING_MAX_BYTES])
{
	struct writer writer = writer_of(bytes, GREETING_MAX_BYTES);

	write_u32(&writer, GREETING_MARK);
	write_u8(&writer, (uint8_t)greeting->kind);
	write_u32(&writer, greeting->queue);
	write_u64(&writer, greeting->id);
	write_u64(&writer, greeting->secret);
	write_u64(&writer, greeting->countersign);
	if (has_name(greeting->kind))
		write_bytes(&writer, &greeting->name, naming->bytes);
	if (greeting->data && greeting->data_length)
		write_bytes(&writer, greeting->data, min_u64(greeting->data_length, CM_DATA_BYTES));
	return (uint32_t)(GREETING_MAX_BYTES - writer.left);
}

bool greeting_read(const struct naming *naming, const void *bytes, size_t length,
		   struct greeting *greeting)
{
	struct reader reader = reader_of(bytes, length);
	uint32_t mark = read_u32(&reader);

	greeting->kind = (enum greeting_kind)read_u8(&reader);
	greeting->queue = read_u32(&reader);
	greeting->id = read_u64(&reader);
	greeting->secret = read_u64(&reader);
	greeting->countersign = read_u64(&reader);
	if (reader.overrun || mark != GREETING_MARK)
		return false;

	size_t name_bytes = has_name(greeting->kind) ? naming->bytes : 0;

	if (name_bytes && !name_read(naming, reader.at, reader.left, &greeting->name))
		return false;
	greeting->data = reader.at + name_bytes;
	greeting->data_length = reader.left - name_bytes;
	return greeting->data_length <= CM_DATA_BYTES;
}
