/* Many initiators, and the target's own processor, adding to the same words at once. */
#ifndef SUPPORT_CONTENTION_H
#define SUPPORT_CONTENTION_H

#include "support/node.h"

struct contender {
	cci_connection_t *connection;
	uint64_t key; /* of a region that starts at the memory */
};

/* Each contender gets a thread. No addition may be lost or repeated. The memory has 16 bytes. */
void expect_atomic_additions(const struct contender *contenders, size_t count, void *memory);

#endif
