/*
 * What a shim holds of a peer on the same host, so that the peer's end loses nothing. One part is
 * its TCP socket, to which the bytes that are unread here can be written ahead of its FIN. The
 * other is shared memory, with how much each program has read and its *spill*: a copy of what it
 * has written that was still in its own memory. Guard held.
 */
#ifndef PRELOAD_PEER_H
#define PRELOAD_PEER_H

#include "preload/queue.h"

#include <stdatomic.h>

/* One end writes it, and the other reads it only when the link has ended. */
struct peer_record {
	_Atomic uint64_t consumed;
	_Atomic uint64_t spill_start, spill_end; /* offsets in what it has sent on the link */
	_Alignas(64) uint8_t spill[];		 /* a ring */
};

struct peer {
	int fd;				/* or -1 */
	struct peer_record *ours, *its; /* or NULL */
	size_t record_bytes;
	struct queue echo; /* what its socket has yet to take */
};

static inline void peer_publish_consumed(const struct peer *peer, uint64_t consumed)
{
	if (peer->ours)
		atomic_store_explicit(&peer->ours->consumed, consumed, memory_order_relaxed);
}

/* No window may be larger. */
static inline size_t peer_spill_bytes(const struct peer *peer)
{
	return peer->record_bytes - sizeof(struct peer_record);
}

/* One end creates the memory, and gets a descriptor for the other end to map, or -1. */
int peer_create_records(struct peer *peer, size_t window);
bool peer_map_records(struct peer *peer, int fd);

/* The view has been sent at that offset. */
void peer_spill(struct peer *peer, uint64_t offset, const struct view *view);
/* Adds what the peer has spilled beyond the bytes received. False if some of that is missing. */
bool peer_take_spill(const struct peer *peer, uint64_t received, struct queue *queue);

/* Has the bytes written to its socket, as they are now. */
void peer_start_echo(struct peer *peer, const struct queue *bytes);
/* Writes more of the echo, and lets go of the peer once that is done. */
void peer_finish(struct peer *peer);
/* Lets go now. The connection is reset if some of the echo is left. */
void peer_release(struct peer *peer);

#endif
