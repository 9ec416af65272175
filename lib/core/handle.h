/* What the 32 bytes of an RMA handle say. */
#ifndef CORE_HANDLE_H
#define CORE_HANDLE_H

#include <cci.h>
#include <stdbool.h>

#define HANDLE_MAX_OWNER UINT32_C(0xffff)
#define HANDLE_MAX_PINNED_BYTES ((UINT64_C(1) << 48) - 1)

struct handle_fields {
	uint64_t key; /* 0 finds nothing */

	/* For a peer's hardware. The length is 0 if the region is not pinned. */
	uint64_t address, length;
	uint32_t remote_key;
	uint32_t owner; /* tells endpoints apart, so that hardware never gets another's key */
	int rights;
};

void handle_write(struct cci_rma_handle *handle, const struct handle_fields *fields);
/* The handle may be unaligned. One that no library made gives the key 0. */
struct handle_fields handle_read(const void *handle);

#endif
