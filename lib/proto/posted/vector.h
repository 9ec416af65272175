/* What inserting and removing an address do to its peers. Lock held, and not from an upcall. */
#ifndef PROTO_POSTED_VECTOR_H
#define PROTO_POSTED_VECTOR_H

#include "proto/posted/office.h"

/* The URI may be one from details. It may wait for the resolver, so no lock is held. */
cci_status_t vector_resolve(struct endpoint *endpoint, const char *uri, struct name *name);
cci_status_t vector_insert(struct office *office, const struct name *name, cci_address_t *address);
cci_status_t vector_remove(struct office *office, cci_address_t address);

#endif
