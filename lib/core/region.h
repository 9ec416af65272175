/* Registered memory and its keys. Lock held. */
#ifndef CORE_REGION_H
#define CORE_REGION_H

#include "util/list.h"

#include <cci.h>

struct endpoint;

struct region {
	struct cci_rma_handle handle;
	uint64_t key; /* an index, a generation and random bits; 0 while the slot is free */
	uint8_t *start;
	uint64_t length;
	int rights;	   /* CCI_FLAG_READ and CCI_FLAG_WRITE */
	struct list loans; /* outbox segments that read it in place */
	struct region *next_free;
	uint32_t index;
	uint8_t generation;
};

/* Zeroed is empty. A slot is never freed, so a stale handle stays readable. */
struct regions {
	struct region **slots;
	uint32_t count, capacity;
	struct region *first_free, *last_free;
};

cci_status_t region_register(struct endpoint *endpoint, void *start, uint64_t length, int rights,
			     cci_rma_handle_t **handle);
cci_status_t region_deregister(struct endpoint *endpoint, cci_rma_handle_t *handle);
void regions_destroy(struct regions *regions);

/* The handle may be unaligned. One that no library made gives a key that finds nothing. */
uint64_t region_key_of(const void *handle);
struct region *region_find(const struct regions *regions, uint64_t key);

static inline bool region_holds(const struct region *region, uint64_t offset, uint64_t length)
{
	return offset <= region->length && length <= region->length - offset;
}

#endif
