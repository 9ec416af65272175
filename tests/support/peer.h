/*
 * A server in a process of its own, which a test can pause or kill. It accepts every request that
 * has no data, rejects the rest, echoes every message and offers one region for RMA.
 */
#ifndef SUPPORT_PEER_H
#define SUPPORT_PEER_H

#include "support/child.h"
#include "support/netns.h"
#include "support/region.h"

struct peer_spec {
	struct device_spec device;
	const struct netns *netns; /* or NULL for the test's own */
	size_t region_bytes;	   /* or 0 for a small one */
};

struct peer {
	struct child process;
	char uri[NODE_URI_BYTES];
	struct region region;
};

struct peer_report {
	uint32_t requests;
	uint32_t messages;
	cci_stats_t stats;
};

/* Forks it, which must come before cci_init. It opens nothing until it is launched. */
struct peer peer_prepare(const struct peer_spec *spec);
/* A NULL service is any. */
void peer_launch(struct peer *peer, const char *service);
/* Both of those. */
struct peer peer_start(const struct peer_spec *spec);

struct peer_report peer_report(const struct peer *peer);
void peer_stop(const struct peer *peer);

/* Starts a connect that the peer will reject. */
void connect_start_unwelcome(const struct node *node, const struct peer *peer, uint32_t number);
/* A short stream comes back whole. */
void expect_echoes(const struct node *node, cci_connection_t *connection);

#endif
