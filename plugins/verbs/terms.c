#include "verbs/terms.h"

#include "verbs/datagrams.h"
#include "verbs/peer.h"

enum {
	MOST_RETRIES = 7
};

struct rdma_conn_param terms_propose(const struct peer *peer, uint8_t bytes[OFFER_BYTES])
{
	struct offer offer = {.segment_bytes = peer->verbs->segment_bytes,
			      .scratch_address = (uintptr_t)peer->verbs->scratch.bytes,
			      .scratch_key = peer->verbs->scratch.region->rkey};

	datagrams_offer(peer, &offer);
	offer_write(bytes, &offer);
	return (struct rdma_conn_param){.private_data = bytes,
					.private_data_len = OFFER_BYTES,
					.responder_resources = peer->verbs->max_reads_in,
					.initiator_depth = peer->verbs->max_reads_out,
					.retry_count = MOST_RETRIES,
					.rnr_retry_count = MOST_RETRIES,
					.srq = 1,
					.qp_num = peer->queue_pair->qp_num};
}

enum offer_reading terms_read(const struct rdma_cm_event *event, struct offer *offer)
{
	return offer_read(event->param.conn.private_data, event->param.conn.private_data_len,
			  offer);
}

void terms_agree(struct peer *peer, const struct offer *theirs)
{
	peer->segment_bytes = min_u32(peer->verbs->segment_bytes, theirs->segment_bytes);
	peer->scratch_address = theirs->scratch_address;
	peer->scratch_key = theirs->scratch_key;
	datagrams_agree(peer, theirs);
}

/* An event gives the depths of reads as they apply to this side. */
int terms_start(struct peer *peer, const struct rdma_conn_param *theirs,
		struct rdma_conn_param *ours)
{
	ours->responder_resources =
		(uint8_t)min_u32(peer->verbs->max_reads_in, theirs->responder_resources);
	ours->initiator_depth =
		(uint8_t)min_u32(peer->verbs->max_reads_out, theirs->initiator_depth);
	return peer_start_queue_pair(peer, ours->responder_resources, ours->initiator_depth);
}
