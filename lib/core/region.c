#include "core/region.h"

#include "core/endpoint.h"
#include "sys/error.h"

enum {
	INDEX_BITS = 20,
	GENERATION_BITS = 8,
	MAX_REGIONS = 1 << INDEX_BITS
};

static bool add_slot(struct regions *regions)
{
	if (regions->count == regions->capacity) {
		uint32_t capacity = regions->capacity ? 2 * regions->capacity : 16;
		struct region **slots = realloc(regions->slots, capacity * sizeof(struct region *));

		if (!slots)
			return false;
		regions->slots = slots;
		regions->capacity = capacity;
	}

	struct region *region = calloc(1, sizeof(*region));

	if (!region)
		return false;
	region->index = regions->count;
	regions->slots[regions->count++] = region;
	regions->first_free = region;
	regions->last_free = region;
	return true;
}

cci_status_t region_register(struct endpoint *endpoint, void *start, uint64_t length, int rights,
			     cci_rma_handle_t **handle)
{
	struct regions *regions = &endpoint->regions;

	if (!regions->first_free && regions->count == MAX_REGIONS)
		return error_set(CCI_ENOBUFS,
				 "an endpoint holds at most %d regions; deregister some",
				 MAX_REGIONS);
	if (!regions->first_free && !add_slot(regions))
		return error_set(CCI_ENOMEM, "out of memory for a region");

	struct region *region = regions->first_free;
	struct writer writer = writer_of(&region->handle, sizeof(region->handle));

	regions->first_free = region->next_free;
	region->generation++;
	region->key = (endpoint_random(endpoint) | 1) << (INDEX_BITS + GENERATION_BITS) |
		      (uint64_t)region->generation << INDEX_BITS | region->index;
	region->start = start;
	region->length = length;
	region->rights = rights;
	list_init(&region->loans);
	write_u64(&writer, region->key);
	*handle = &region->handle;
	return CCI_SUCCESS;
}

cci_status_t region_deregister(struct endpoint *endpoint, cci_rma_handle_t *handle)
{
	struct regions *regions = &endpoint->regions;
	struct region *region = region_find(regions, region_key_of(handle));

	if (!region)
		return error_set(CCI_EINVAL, "the handle is not registered on this endpoint");
	region->key = 0;
	outbox_recall(&region->loans);
	region->next_free = NULL;
	if (regions->first_free)
		regions->last_free->next_free = region;
	else
		regions->first_free = region;
	regions->last_free = region;
	return CCI_SUCCESS;
}

void regions_destroy(struct regions *regions)
{
	for (uint32_t i = 0; i < regions->count; i++)
		free(regions->slots[i]);
	free(regions->slots);
}

uint64_t region_key_of(const void *handle)
{
	struct reader reader = reader_of(handle, sizeof(cci_rma_handle_t));
	uint64_t key = read_u64(&reader);
	uint64_t reserved = 0;

	while (reader.left)
		reserved |= read_u64(&reader);
	return reserved ? 0 : key;
}

struct region *region_find(const struct regions *regions, uint64_t key)
{
	uint64_t index = key & (MAX_REGIONS - 1);

	if (!key || index >= regions->count || regions->slots[index]->key != key)
		return NULL;
	return regions->slots[index];
}
