/* Unreliable frames over the endpoint's one UD queue pair. */
#ifndef VERBS_DATAGRAMS_H
#define VERBS_DATAGRAMS_H

#include "verbs/state.h"

struct datagrams {
	struct ibv_qp *queue_pair;
	struct slab slab; /* the send buffers, then the receive buffers */
	uint32_t bytes;	  /* of a datagram */
	uint32_t inline_bytes;
	uint64_t posted, completed;
	uint32_t awaited;
	uint16_t epoch; /* of the queue pair, which starts afresh after an error */
	bool is_broken;
	uint32_t unposted_count;
	uint32_t unposted[POLL_BATCH];
	struct table by_id;
	struct list waiting; /* for room to send */
};

/* Makes the queue pair, unless it exists. */
cci_status_t datagrams_open(struct verbs *verbs);
void datagrams_close(struct verbs *verbs);

/* The steps of a connection. If the first fails or either side offers none, the pipe serves. */
void datagrams_enrol(struct peer *peer);
void datagrams_offer(const struct peer *peer, struct offer *offer);
void datagrams_agree(struct peer *peer, const struct offer *theirs);
void datagrams_start(struct peer *peer);
void datagrams_forget(struct peer *peer);
/* Whether a send that names its address handle is under way. */
bool datagrams_are_using(const struct peer *peer);

void datagrams_transmit(struct peer *peer);
/* Makes no upcall. */
void datagrams_take_sent(struct verbs *verbs, const struct ibv_wc *completion);
void datagrams_take_arrival(struct verbs *verbs, const struct ibv_wc *completion);
/* Recovers from an error, and wakes those who wait for room. */
void datagrams_attend(struct verbs *verbs);

/* Whether that has anything to do. */
static inline bool datagrams_need_attention(const struct datagrams *datagrams)
{
	return datagrams && (datagrams->is_broken ||
			     (!list_is_empty(&datagrams->waiting) &&
			      datagrams->posted - datagrams->completed < DATAGRAM_SENDS));
}

/* For the files of the datagram path. */

enum {
	/* Every UD receive starts with room for a global route header. */
	ROUTE_HEADER_BYTES = 40
};

/* Has a receive buffer posted again, as part of a batch. */
void datagrams_recycle(struct verbs *verbs, uint32_t index);

static inline uint8_t *datagrams_buffer(const struct datagrams *datagrams, uint32_t index)
{
	return datagrams->slab.bytes + (size_t)index * (ROUTE_HEADER_BYTES + datagrams->bytes);
}

static inline uint64_t datagrams_mark(const struct datagrams *datagrams, uint32_t number)
{
	return (uint64_t)number << 32 | (uint32_t)datagrams->epoch << 16 | MARK_DATAGRAM;
}

#endif
