/* The round-trip estimate. Samples include the time that the peer held its ack. Zeroed is new. */
#ifndef SOCK_RTT_H
#define SOCK_RTT_H

#include "util/numbers.h"

#define RTT_UNMEASURED_PROBE_NS (5 * MILLISECOND)
/* Stands in for RFC 9002's millisecond: about what a peer's batch of work takes. */
#define RTT_GRANULARITY_NS (40 * MICROSECOND)

struct rtt {
	uint64_t latest_ns, smoothed_ns, deviation_ns;
};

static inline void rtt_add_sample(struct rtt *rtt, uint64_t sample_ns)
{
	/* A peer that was paused, or an ack that was lost, says little about the next round trip.
	 */
	if (sample_ns + MILLISECOND < rtt->smoothed_ns / 16)
		*rtt = (struct rtt){0};
	if (rtt->latest_ns)
		sample_ns = min_u64(sample_ns, 4 * rtt->smoothed_ns + 2 * RTT_GRANULARITY_NS);

	uint64_t error_ns =
		max_u64(sample_ns, rtt->smoothed_ns) - min_u64(sample_ns, rtt->smoothed_ns);

	rtt->deviation_ns = rtt->latest_ns ? (3 * rtt->deviation_ns + error_ns) / 4 : sample_ns / 2;
	rtt->smoothed_ns = rtt->latest_ns ? (7 * rtt->smoothed_ns + sample_ns) / 8 : sample_ns;
	rtt->latest_ns = sample_ns;
}

/* How long to wait for an ack before probing. */
static inline uint64_t rtt_probe_ns(const struct rtt *rtt)
{
	if (!rtt->latest_ns)
		return RTT_UNMEASURED_PROBE_NS;
	return rtt->smoothed_ns + max_u64(4 * rtt->deviation_ns, rtt->smoothed_ns / 4) +
	       RTT_GRANULARITY_NS;
}

#endif
