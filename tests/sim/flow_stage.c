/* The part of flow.h that needs a network of datagrams. */
#include "flow.h"

struct host *stage_open(uint32_t host_count, struct network conditions)
{
	world_reset(1);
	network = conditions;

	struct host *hosts = hosts_create(host_count);

	for (uint32_t i = 0; i < host_count; i++)
		REQUIRE(host_open(&hosts[i]) == CCI_SUCCESS, "%s", cci_last_error());
	return hosts;
}

void stage_close(void)
{
	network.filter = NULL;
	hosts_destroy();
}
