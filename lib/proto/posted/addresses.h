/* Names by number, and numbers by name, in as little memory as will do. */
#ifndef PROTO_POSTED_ADDRESSES_H
#define PROTO_POSTED_ADDRESSES_H

#include "proto/posted/name.h"

/* Empty if all but the secret is zeroed. The arrays are by address, and all of one capacity. */
struct address_vector {
	struct siphash_key secret;
	uint8_t **names;     /* NULL where the address is free */
	cci_address_t *next; /* in its bucket, or among the free */
	cci_address_t *buckets;
	uint32_t capacity; /* a power of two */
	cci_address_t last, first_free;
};

/* A name with a known key replaces the old one, at its address. */
cci_status_t addresses_insert(struct address_vector *vector, const struct name *name,
			      cci_address_t *address);
/* The address is in use. */
void addresses_remove(struct address_vector *vector, cci_address_t address);
void addresses_free(struct address_vector *vector);

/* Gives EINVAL, and says why. */
cci_status_t addresses_not_in_use(cci_address_t address);

/* 0 if there is none. */
cci_address_t addresses_find(const struct address_vector *vector, const uint8_t *name);

/* NULL if the address is not in use. */
static inline const uint8_t *addresses_name(const struct address_vector *vector,
					    cci_address_t address)
{
	return address && address <= vector->last ? vector->names[address] : NULL;
}

#endif
