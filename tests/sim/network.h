/* What happens to datagrams between hosts. */
#ifndef SIM_NETWORK_H
#define SIM_NETWORK_H

#include "host.h"
#include "sock/wire.h"

/* Zeroed is a perfect network. Probabilities are per datagram. */
struct network {
	double loss;
	double burst_start, burst_end; /* everything is lost during a burst */
	double duplication, corruption, reordering;
	double full_socket, refused_send;
	uint64_t delay_ns;
	uint64_t disorder_ns;	   /* the most that a duplicate or a reordered datagram is late */
	uint64_t bytes_per_second; /* into each host; 0 for no bottleneck */
	uint64_t queue_ns;	   /* the bottleneck drops beyond this */
	uint64_t marking_ns;	   /* and marks beyond this, unless it is 0 */
	uint32_t mtu;		   /* larger packets vanish, unless it is 0 */
	bool bounces;		   /* a closed port answers with ICMP */

	/* Sees each datagram as it is sent, and returns whether it may go on. May be NULL. */
	bool (*filter)(const struct datagram *datagram);

	bool in_burst;
	uint64_t burst_limit_ns;
	uint64_t queue_drops;
};

extern struct network network;

struct datagram *datagram_new(struct host *from, struct host *to, const void *bytes, size_t length);
/* As wire_open, but a sealed datagram passes on its header alone. */
bool datagram_open(const struct datagram *datagram, struct wire_header *header,
		   struct reader *body);
void network_carry(struct datagram *datagram);

#endif
