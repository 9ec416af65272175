/* What the send completion queue says. */
#include "verbs/buffers.h"
#include "verbs/datagrams.h"
#include "verbs/events.h"
#include "verbs/peer.h"
#include "verbs/sends.h"

#include <sched.h>

#define RMA_FLUSH_NS (20 * MILLISECOND)

/* Frees what the requests up to this one held. It may already have been overtaken. */
static void retire(struct peer *peer, uint32_t request)
{
	struct send_queue *queue = &peer->queue;
	uint32_t count = request - queue->retired;

	if (count > queue->posted - queue->retired)
		return;
	while (queue->oldest && queue->oldest->request - queue->retired <= count) {
		struct buffer *buffer = queue->oldest;

		queue->oldest = buffer->next;
		buffers_give_back(peer, buffer);
	}
	queue->retired = request;
	peer->verbs->requests -= count;
}

static void take_failure(struct peer *peer, enum ibv_wc_status status)
{
	if (status == IBV_WC_REM_ACCESS_ERR)
		peer->queue.was_refused = true;
	peer->queue.is_broken = true;
	peer_fail(peer, ibv_wc_status_str(status));
}

static void take(struct peer *peer, const struct ibv_wc *completion)
{
	struct send_queue *queue = &peer->queue;

	retire(peer, (uint32_t)(completion->wr_id >> 32));
	if (completion->status != IBV_WC_SUCCESS)
		take_failure(peer, completion->status);
	if (completion->wr_id & MARK_SIGNALLED && queue->awaited) {
		queue->awaited--;
		peer->verbs->awaited--;
	}
	if (completion->wr_id & MARK_ENDS_RMA && queue->rmas) {
		queue->rmas--;
		peer->verbs->requests--;
		queue->rmas_done += !queue->is_broken;
		queue->rmas_failed += queue->is_broken;
	}
	peer_stir(peer);
}

bool sends_poll(struct verbs *verbs)
{
	struct ibv_wc completions[POLL_BATCH];
	bool any = false;
	int count = POLL_BATCH;

	while (count == POLL_BATCH) {
		count = ibv_poll_cq(verbs->sends.cq, POLL_BATCH, completions);
		for (int i = 0; i < count; i++) {
			struct peer *peer = peer_find(verbs, completions[i].qp_num);

			if (completions[i].wr_id & MARK_DATAGRAM)
				datagrams_take_sent(verbs, &completions[i]);
			else if (peer)
				take(peer, &completions[i]);
		}
		any |= count > 0;
	}
	if (count < 0)
		events_fail_device(verbs, "a completion queue cannot be read");
	return any;
}

void sends_stop_rma(struct peer *peer)
{
	struct verbs *verbs = peer->verbs;

	if (!peer->queue.rmas)
		return;

	uint64_t end_ns = core->now_ns(verbs->endpoint) + RMA_FLUSH_NS;

	while (peer->queue.rmas && !verbs->is_dead && core->now_ns(verbs->endpoint) < end_ns)
		if (!sends_poll(verbs))
			(void)sched_yield();
	/* That is certain, but may cost the shared queue some receives. */
	if (peer->queue.rmas)
		peer_destroy_queue_pair(peer);
}

void sends_forget(struct peer *peer)
{
	retire(peer, peer->queue.posted);
	peer->verbs->requests -= peer->queue.rmas;
	peer->verbs->awaited -= peer->queue.awaited;
}
