#include "support/region.h"

#include "support/child.h"
#include "support/pattern.h"

struct region region_allocate(size_t length, uint32_t seed)
{
	struct region region = {.bytes = shared_memory(length), .length = length};

	pattern_fill(region.bytes, length, seed);
	return region;
}

void region_register(struct region *region, const struct node *node, int flags)
{
	cci_rma_handle_t *handle = NULL;

	EXPECT_OK(cci_rma_register(node->endpoint, region->bytes, region->length, flags, &handle));
	region->handle = *handle;
}

struct region region_open(const struct node *node, size_t length, uint32_t seed, int flags)
{
	struct region region = region_allocate(length, seed);

	region_register(&region, node, flags);
	return region;
}

bool region_holds(const struct region *region, uint32_t seed)
{
	return pattern_holds(region->bytes, region->length, seed);
}

int region_transfer(cci_connection_t *connection, const struct region *local,
		    const struct region *remote, uint32_t number, int flags)
{
	return cci_rma(connection, NULL, 0, &local->handle, 0, &remote->handle, 0, local->length,
		       CONTEXT(number), flags);
}

void expect_exact_rma(const struct node *node, cci_connection_t *connection,
		      const struct region *remote)
{
	uint32_t seed = pattern_seed(remote->bytes) + 1;
	struct region local = region_open(node, remote->length, seed, READ_AND_WRITE);

	EXPECT_OK(region_transfer(connection, &local, remote, 1, CCI_FLAG_WRITE));
	expect_completion(node, 1, CCI_SUCCESS);
	REQUIRE(region_holds(remote, seed), "the write left wrong bytes");

	memset(local.bytes, 0, local.length);
	EXPECT_OK(region_transfer(connection, &local, remote, 2, CCI_FLAG_READ));
	expect_completion(node, 2, CCI_SUCCESS);
	REQUIRE(region_holds(&local, seed), "the read gave wrong bytes");
	EXPECT_OK(cci_rma_deregister(node->endpoint, &local.handle));
}
