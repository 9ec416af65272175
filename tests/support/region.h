/* Registered memory. */
#ifndef SUPPORT_REGION_H
#define SUPPORT_REGION_H

#include "support/node.h"

enum {
	READ_AND_WRITE = CCI_FLAG_READ | CCI_FLAG_WRITE
};

struct region {
	uint8_t *bytes; /* shared with children, and mapped until the test's process ends */
	size_t length;
	struct cci_rma_handle handle; /* a byte copy, such as a peer would hold */
};

struct region region_allocate(size_t length, uint32_t seed);
void region_register(struct region *region, const struct node *node, int flags);
/* Both of those. */
struct region region_open(const struct node *node, size_t length, uint32_t seed, int flags);
bool region_holds(const struct region *region, uint32_t seed);

/* Moves the whole of the local region to or from the start of the remote one. */
int region_transfer(cci_connection_t *connection, const struct region *local,
		    const struct region *remote, uint32_t number, int flags);

/* Writes all of the remote region and reads it back, comparing each time. */
void expect_exact_rma(const struct node *node, cci_connection_t *connection,
		      const struct region *remote);

#endif
