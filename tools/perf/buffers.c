#include "buffers.h"

#include <stdlib.h>

#include "port.h"

int buffers_open(struct buffers *buffers, cci_endpoint_t *endpoint, size_t block_size,
		 enum bulk_role role)
{
	*buffers = (struct buffers){0};
	pattern_init(&buffers->pattern, block_size);
	if (role == BULK_NONE)
		return CCI_SUCCESS;
	if (role == BULK_SOURCE)
		return cci_rma_register(endpoint, buffers->pattern.bytes, buffers->pattern.length,
					CCI_FLAG_READ, &buffers->region);
	buffers->slots = allocate_resident(BULK_SLOTS * block_size);
	return cci_rma_register(endpoint, buffers->slots, BULK_SLOTS * block_size, CCI_FLAG_WRITE,
				&buffers->region);
}

void buffers_close(struct buffers *buffers, cci_endpoint_t *endpoint)
{
	if (buffers->region)
		require(cci_rma_deregister(endpoint, buffers->region), "deregister a buffer");
	free(buffers->slots);
	pattern_free(&buffers->pattern);
}

bool buffers_hold_block(const struct buffers *buffers, uint64_t index)
{
	size_t size = buffers->pattern.block_size;

	return pattern_matches(&buffers->pattern, index, buffers->slots + slot_offset(index, size),
			       size);
}
