/* cci-crowd PEERS: that many simulated peers connect to one endpoint and send to it at once. */
#include "flow.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum {
	MAX_PEERS = 50000,
	MESSAGES_EACH = 50,
	MESSAGE_BYTES = 1024
};

int main(int argc, char **argv)
{
	char *end = NULL;
	unsigned long peers = argc == 2 ? strtoul(argv[1], &end, 10) : 0;

	if (!peers || *end || peers > MAX_PEERS) {
		fprintf(stderr, "usage: cci-crowd PEERS (1 to %d)\n", MAX_PEERS);
		return 2;
	}

	struct network conditions = {.delay_ns = 50 * MICROSECOND,
				     .loss = 0.01,
				     .bytes_per_second = 1250000000,
				     .queue_ns = MILLISECOND};
	struct host *hosts = stage_open((uint32_t)peers + 1, conditions);
	struct flow *flows = world_alloc(peers * sizeof(*flows));
	uint64_t idle_bytes = world.live_bytes;
	uint64_t start_ns = world.now_ns;
	clock_t start = clock();
	uint64_t received = 0;

	/* The hosts share one clock, which the time that each one spends would wrongly add up on.
	 */
	world.clock_read_ns = 1;
	for (unsigned long i = 0; i < peers; i++)
		flow_start(&flows[i], &hosts[i], &hosts[peers], MESSAGE_BYTES, MESSAGES_EACH);
	for (uint64_t tick = 0; received < peers * MESSAGES_EACH; tick++) {
		REQUIRE(world.now_ns - start_ns < 60 * SECOND, "the crowd did not finish");
		flow_serve(&hosts[peers]);
		world_run_for(100 * MICROSECOND);
		if (tick % 100)
			continue;
		received = 0;
		for (unsigned long i = 0; i < peers; i++) {
			flow_serve(&hosts[i]);
			REQUIRE(flows[i].failure == CCI_SUCCESS, "peer %lu failed", i);
			received += min_u64(flows[i].received, flows[i].completed);
		}
	}
	printf("{\"peers\": %lu, \"messages\": %" PRIu64 ", \"cpu_seconds\": %.3f, "
	       "\"virtual_seconds\": %.3f, \"peak_bytes\": %" PRIu64 "}\n",
	       peers, received, (double)(clock() - start) / CLOCKS_PER_SEC,
	       (double)(world.now_ns - start_ns) / SECOND, world.peak_bytes - idle_bytes);
	world.clock_read_ns = WORLD_CLOCK_READ_NS;
	stage_close();
	world_free(flows);
	return 0;
}
