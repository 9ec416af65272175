/* Registered memory and its keys. Lock held. */
#ifndef CORE_REGION_H
#define CORE_REGION_H

#include "core/handle.h"
#include "util/list.h"
#include "util/table.h"

#include <cci/ctp.h>

struct endpoint;

/* An RMA that hardware is doing on a region. */
struct region_use {
	struct list member;
	struct connection *connection;
};

struct region {
	struct cci_rma_handle handle;
	uint64_t key; /* an index, a generation and random bits; 0 while the slot is free */
	struct table_entry alias;    /* the key that the program chose, or 0 */
	struct cci_counter *counter; /* of remote writes, or NULL */
	uint8_t *start;
	uint64_t length;
	int rights;	   /* CCI_FLAG_READ and CCI_FLAG_WRITE */
	struct list loans; /* outbox segments that read it in place */
	struct list uses;
	struct list grants; /* the protocol's: one for each peer whose hardware may be using it */
	struct list member; /* of those that are being pinned, or of the retired */
	struct link *pinned_by; /* or NULL */
	struct cci_ctp_pin pin;
	struct region *next_free;
	uint32_t index;
	uint8_t generation;
};

/* Zeroed is empty. A slot is never freed, so a stale handle stays readable. */
struct regions {
	struct region **slots;
	uint32_t count, capacity;
	struct region *first_free, *last_free;
	struct table aliases;	   /* made for the first */
	struct link *pinning_link; /* NULL if no transport pins memory */
	struct list pinning;
	struct list retired; /* deregistered, with grants that have not come back */
	uint32_t owner;
};

void regions_pin_with(struct regions *regions, struct link *link);

/* Takes the lock itself, since pinning is slow. */
cci_status_t region_register(struct endpoint *endpoint, void *start, uint64_t length, int rights,
			     cci_rma_handle_t **handle);
cci_status_t region_expose(struct endpoint *endpoint, const cci_region_t *request,
			   cci_rma_handle_t **handle);
/* Drops the lock while hardware, its own or a peer's, finishes with the region. */
cci_status_t region_deregister(struct endpoint *endpoint, cci_rma_handle_t *handle);
/* One of its grants has left the list. */
void region_note_return(struct endpoint *endpoint, struct region *region);
void regions_destroy(struct regions *regions);

struct region *region_find(const struct regions *regions, uint64_t key);

static inline bool region_holds(const struct region *region, uint64_t offset, uint64_t length)
{
	return offset <= region->length && length <= region->length - offset;
}

#endif
