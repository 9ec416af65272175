/* Transfers that bypass the ring: the destination reads what the source has lent from its memory.
 */
#ifndef SM_FETCH_H
#define SM_FETCH_H

#include "sm/sm.h"

enum {
	/* Below this, two copies through the ring cost less than the system call. */
	FETCH_LEAST_BYTES = 32 << 10
};

/* Finds out whether the peer's memory can be read, and lets the peer know. */
void fetch_probe(struct pipe *pipe, uint64_t token, uint64_t token_address);
bool fetch_loan(struct pipe *pipe, uint8_t *destination, uint64_t address, uint32_t length,
		uint32_t epoch);
/* No fetch of an earlier loan that ends after this succeeds. */
void fetch_recall(struct pipe *pipe);

#endif
