/* Address vectors. Both types give indexes. Each port that uses one has its entries inserted. */
#ifndef LIBFABRIC_AV_H
#define LIBFABRIC_AV_H

#include "libfabric/port.h"

/* Under the domain's lock. */
struct av {
	struct fid_av fid;
	struct domain *domain;
	atomic_uint users;
	uint32_t context_bits;
	uint8_t *names; /* all zeros where an index is free */
	size_t count, capacity;
	size_t lowest_free; /* no index before it is */
};

struct destination {
	cci_address_t address; /* 0 if the index is free */
	uint16_t slot;
};

/* Endpoints that share a receive context have one address between them. */
struct origin {
	uint32_t index;
	uint32_t users;
};

/* A port's copy of its vector, under the port's lock. */
struct directory {
	struct av *av;
	size_t capacity;
	struct destination *destinations; /* by index */
	struct origin *origins;		  /* by the library's address, less 1 */
};

int av_open(struct fid_domain *domain, struct fi_av_attr *attr, struct fid_av **made,
	    void *context);

/* The domain's lock is held for these. A port has at most one vector. */
int av_join(struct av *av, struct port *port);
void av_leave(struct port *port);
int directory_enter(struct port *port, size_t index, const union name *name);
void directory_strike(struct port *port, size_t index);
/* False if the index is free. */
bool av_read(const struct av *av, size_t index, union name *name);

/* Like realloc, but the new elements are zeros. */
void *av_extend(void *array, size_t old_count, size_t count, size_t size);

/* Splits an address into its entry, which is NULL if there is none, and its receive context. */
static inline const struct destination *directory_find(const struct directory *directory,
						       fi_addr_t address, uint32_t *context)
{
	uint32_t bits = directory->av->context_bits;
	uint64_t index = address << bits >> bits;

	*context = bits ? (uint32_t)(address >> (64 - bits)) : 0;
	return index < directory->capacity && directory->destinations[index].address
		       ? &directory->destinations[index]
		       : NULL;
}

static inline fi_addr_t directory_origin(const struct directory *directory, cci_address_t address)
{
	return directory && address && address <= directory->capacity &&
			       directory->origins[address - 1].users
		       ? directory->origins[address - 1].index
		       : FI_ADDR_NOTAVAIL;
}

#endif
