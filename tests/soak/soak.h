/*
 * Two processes, the sides, that each serve the other and visit it. A visit is the client's end of
 * a connection, and a session is the server's.
 */
#ifndef SOAK_H
#define SOAK_H

#include "support/node.h"

#include <stdatomic.h>

enum {
	LAPS = 10,
	WARM_UP_LAPS = 3,

	CHANNEL_OF_VISITS = 1,
	CHANNEL_OF_POSTCARDS = 2
};

/* A guest on a loaded host runs hundreds of times more slowly. */
#define SEND_TIMEOUT_MS scaled(64000, 256000)
/* Longer, so that the library gives its own verdict first. */
#define STALL_MS (SEND_TIMEOUT_MS * 3 / 2)

/* The first member of whatever a connection has as its context. */
enum role {
	ROLE_VISIT,
	ROLE_SESSION
};

/* What this process has checked. */
struct tally {
	uint64_t messages;
	uint64_t datagrams_sent;
	uint64_t datagrams_received;
	uint64_t rma;
	uint64_t tagged;
	uint64_t atomics;
	uint64_t bytes;
	uint64_t connections;
	uint64_t connections_by_sm;
	uint64_t endpoints;
};

extern struct tally tally;

/* What a side tells the other, in shared memory. */
struct board {
	char uri[NODE_URI_BYTES];
	atomic_uint step;
};

struct side_spec {
	const char *name;
	struct device_spec device;
	uint32_t seconds;
	uint32_t seed;
	bool polls; /* with no OS handle; otherwise it sleeps in a group */
	struct board *own;
	const struct board *other;
};

/* Runs all the laps, prints their figures, and fails the test at the first fault. */
void side_run(const struct side_spec *spec);

#endif
