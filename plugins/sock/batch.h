/* Outgoing datagrams, gathered into trains so that one system call carries many. */
#ifndef SOCK_BATCH_H
#define SOCK_BATCH_H

#include "sock/udp.h"
#include "sock/wire.h"

enum {
	BATCH_BYTES = 2 * 65536
};

struct batch {
	struct udp *udp;
	cci_stats_t *stats;
	uint32_t first, count; /* trains before the first have gone */
	uint32_t used;
	uint32_t last_segments;
	bool blocked; /* the socket was full at the last flush */
	bool device_gone;
	struct train trains[UDP_MAX_TRAINS];
	_Alignas(16) uint8_t bytes[BATCH_BYTES];
};

/* Room for one datagram, or NULL while the socket is full. */
uint8_t *batch_reserve(struct batch *batch, size_t room);
void batch_commit(struct batch *batch, const struct path *path, size_t length);
/* The next datagram starts a new train. */
static inline void batch_end_train(struct batch *batch)
{
	batch->last_segments = UDP_MAX_SEGMENTS;
}

void batch_flush(struct batch *batch);

#endif
