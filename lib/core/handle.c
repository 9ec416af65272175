#include "core/handle.h"

#include "util/bytes.h"
#include "util/crc32c.h"

enum {
	RIGHTS_SHIFT = 56,
	OWNER_SHIFT = 48,
	SUMMED_BYTES = 28
};

void handle_write(struct cci_rma_handle *handle, const struct handle_fields *fields)
{
	struct writer writer = writer_of(handle, sizeof(*handle));

	*handle = (struct cci_rma_handle){0};
	write_u64(&writer, fields->key);
	if (!fields->length)
		return;
	write_u64(&writer, (uint64_t)fields->rights << RIGHTS_SHIFT | fields->address);
	write_u64(&writer, (uint64_t)fields->owner << OWNER_SHIFT | fields->length);
	write_u32(&writer, fields->remote_key);
	write_u32(&writer, crc32c(handle, SUMMED_BYTES));
}

struct handle_fields handle_read(const void *handle)
{
	struct reader reader = reader_of(handle, sizeof(cci_rma_handle_t));
	uint64_t key = read_u64(&reader);
	uint64_t place = read_u64(&reader);
	uint64_t extent = read_u64(&reader);
	uint32_t remote_key = read_u32(&reader);
	uint32_t sum = read_u32(&reader);

	if ((place || extent || remote_key || sum) &&
	    (!extent || sum != crc32c(handle, SUMMED_BYTES)))
		return (struct handle_fields){0};
	return (struct handle_fields){.key = key,
				      .address = place & ((UINT64_C(1) << RIGHTS_SHIFT) - 1),
				      .length = extent & HANDLE_MAX_PINNED_BYTES,
				      .remote_key = remote_key,
				      .owner = (uint32_t)(extent >> OWNER_SHIFT),
				      .rights = (int)(place >> RIGHTS_SHIFT)};
}
