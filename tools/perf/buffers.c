#include "buffers.h"

#include <stdlib.h>

#include "port.h"
#include "sums.h"

static int expose_sums(struct buffers *buffers, cci_endpoint_t *endpoint, size_t size)
{
	int status = cci_counter_open(endpoint, &buffers->counter);
	const cci_region_t region = {
		.size = sizeof(region),
		.flags = CCI_FLAG_READ | CCI_FLAG_WRITE,
		.start = buffers->sums,
		.length = size,
		.counter = buffers->counter,
	};

	return status == CCI_SUCCESS ? cci_rma_expose(endpoint, &region, &buffers->region) : status;
}

int buffers_open(struct buffers *buffers, cci_endpoint_t *endpoint, size_t block_size,
		 enum role role)
{
	*buffers = (struct buffers){0};
	pattern_init(&buffers->pattern, block_size);
	switch (role) {
	case ROLE_SENDER:
		break;
	case ROLE_SOURCE:
		return cci_rma_register(endpoint, buffers->pattern.bytes, buffers->pattern.length,
					CCI_FLAG_READ, &buffers->region);
	case ROLE_SINK:
		buffers->slots = allocate_resident(BULK_SLOTS * block_size);
		return cci_rma_register(endpoint, buffers->slots, BULK_SLOTS * block_size,
					CCI_FLAG_WRITE, &buffers->region);
	case ROLE_RECEIVER:
		buffers->slots = allocate_resident(BULK_SLOTS * block_size);
		break;
	case ROLE_ADDER:
		buffers->sums = allocate_resident(block_size);
		buffers->addends = allocate_resident(block_size);
		for (size_t i = 0; i < block_size / sizeof(uint64_t); i++)
			buffers->addends[i] = sums_addend(i);
		break;
	case ROLE_TALLY:
		buffers->sums = allocate_resident(block_size);
		return expose_sums(buffers, endpoint, block_size);
	}
	return CCI_SUCCESS;
}

void buffers_withdraw(struct buffers *buffers, cci_endpoint_t *endpoint)
{
	if (buffers->region)
		require(cci_rma_deregister(endpoint, buffers->region), "deregister a buffer");
	if (buffers->counter)
		require(cci_counter_close(buffers->counter), "close a counter");
}

void buffers_free(struct buffers *buffers)
{
	free(buffers->slots);
	free(buffers->addends);
	free(buffers->sums);
	pattern_free(&buffers->pattern);
}

bool buffers_hold_block(const struct buffers *buffers, uint64_t index)
{
	size_t size = buffers->pattern.block_size;

	return pattern_matches(&buffers->pattern, index, buffers->slots + slot_offset(index, size),
			       size);
}
