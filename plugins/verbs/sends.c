#include "verbs/sends.h"

#include "verbs/buffers.h"
#include "verbs/memory.h"
#include "verbs/peer.h"

enum {
	/* The longest message in default segments, with room to spare. */
	MAX_CHAIN = 64,
	MAX_UNSIGNALLED = 32
};

/* The requests of one post. */
struct chain {
	uint32_t count;
	bool holds_buffers;
	struct buffer *inlined; /* free again once it is posted */
	struct ibv_send_wr requests[MAX_CHAIN];
	struct ibv_sge pieces[MAX_CHAIN];
};

static void chain_init(struct chain *chain)
{
	chain->count = 0;
	chain->holds_buffers = false;
	chain->inlined = NULL;
}

/*
 * Any request can leave a completion if its queue pair fails, so their number is bounded. Past the
 * shared ones, a connection gets one turn of its own whenever it has nothing to wait for. One slot
 * stays empty, since Soft-iWARP looks at the slot before a post to see whether its queue is idle.
 */
static bool has_slots(const struct peer *peer, uint32_t chained)
{
	const struct send_queue *queue = &peer->queue;

	return queue->posted - queue->retired + OWN_REQUESTS < peer->verbs->queue_depth &&
	       (peer->verbs->requests + OWN_REQUESTS <= SHARED_REQUESTS ||
		(!queue->awaited && !chained));
}

bool sends_have_room(const struct peer *peer)
{
	return has_slots(peer, 0) && buffers_can_take(peer) && credit_can_send(&peer->credit);
}

static struct ibv_send_wr *add(struct peer *peer, struct chain *chain, enum ibv_wr_opcode opcode,
			       struct ibv_sge piece)
{
	struct ibv_send_wr *request = &chain->requests[chain->count];

	chain->pieces[chain->count] = piece;
	*request = (struct ibv_send_wr){.wr_id = (uint64_t)++peer->queue.posted << 32,
					.next = request + 1,
					.sg_list = &chain->pieces[chain->count],
					.num_sge = 1,
					.opcode = opcode};
	if (opcode != IBV_WR_RDMA_READ && piece.length <= peer->inline_bytes)
		request->send_flags = IBV_SEND_INLINE;
	chain->count++;
	peer->verbs->requests++;
	return request;
}

static void signal_last(struct peer *peer, struct chain *chain)
{
	struct ibv_send_wr *last = &chain->requests[chain->count - 1];

	if (last->send_flags & IBV_SEND_SIGNALED)
		return;
	last->send_flags |= IBV_SEND_SIGNALED;
	last->wr_id |= MARK_SIGNALLED;
	peer->queue.signalled_at = peer->queue.posted;
	peer->queue.awaited++;
	peer->verbs->awaited++;
}

static void add_segment(struct peer *peer, struct chain *chain, struct buffer *buffer,
			size_t length)
{
	struct send_queue *queue = &peer->queue;
	struct ibv_sge piece = {(uintptr_t)buffer->bytes, (uint32_t)(HEADER_BYTES + length),
				buffer->key};

	header_write(buffer->bytes, credit_send(&peer->credit));
	if (add(peer, chain, IBV_WR_SEND, piece)->send_flags & IBV_SEND_INLINE) {
		buffer->next = chain->inlined;
		chain->inlined = buffer;
		return;
	}
	buffer->next = NULL;
	buffer->request = queue->posted;
	*(queue->oldest ? &queue->newest->next : &queue->oldest) = buffer;
	queue->newest = buffer;
	chain->holds_buffers = true;
}

/*
 * A read completes when all before it is in place at the peer, whereas an iWARP write or send
 * completes when it has left. Reads of no bytes now and then break a Soft-iWARP connection.
 */
static void add_marker(struct peer *peer, struct chain *chain)
{
	const struct slab *scratch = &peer->verbs->scratch;
	struct ibv_sge piece = {(uintptr_t)scratch->bytes, 1, scratch->region->lkey};
	struct ibv_send_wr *request = add(peer, chain, IBV_WR_RDMA_READ, piece);

	request->wr.rdma.remote_addr = peer->scratch_address;
	request->wr.rdma.rkey = peer->scratch_key;
}

static void add_rma(struct peer *peer, struct chain *chain, const struct cci_ctp_rma *rma)
{
	const struct pinned *pinned = rma->local_pin;
	const struct ibv_mr *region = pinned->sink ? pinned->sink : pinned->region;
	struct ibv_sge piece = {(uintptr_t)rma->local, rma->length, region->lkey};
	struct ibv_send_wr *request =
		add(peer, chain, rma->is_read ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE, piece);

	request->wr.rdma.remote_addr = rma->remote_address;
	request->wr.rdma.rkey = rma->remote_key;
	if (peer->verbs->is_iwarp && !rma->is_read)
		add_marker(peer, chain);
	signal_last(peer, chain);
	chain->requests[chain->count - 1].wr_id |= MARK_ENDS_RMA;
	peer->queue.rmas++;
	/* Counted again until its own completion, which on iWARP a later send's can overtake. */
	peer->verbs->requests++;
}

/* Whatever could hold the connection up must end in a completion. */
static bool needs_signal(const struct peer *peer, const struct chain *chain)
{
	return chain->holds_buffers || peer->verbs->requests > SHARED_REQUESTS / 2 ||
	       peer->queue.posted - peer->queue.signalled_at >=
		       min_u32(MAX_UNSIGNALLED, peer->verbs->queue_depth / 2);
}

static void post(struct peer *peer, struct chain *chain)
{
	struct ibv_send_wr *refused = NULL;

	if (!chain->count)
		return;
	if (needs_signal(peer, chain))
		signal_last(peer, chain);
	chain->requests[chain->count - 1].next = NULL;
	if (ibv_post_send(peer->queue_pair, chain->requests, &refused) != 0) {
		peer->verbs->endpoint->stats->send_errors++;
		peer_fail(peer, "the device refused a send");
	}
	while (chain->inlined) {
		struct buffer *buffer = chain->inlined;

		chain->inlined = buffer->next;
		buffers_give_back(peer, buffer);
	}
}

/* Returns whether the core had anything. */
static bool add_output(struct peer *peer, struct chain *chain)
{
	struct buffer *buffer = buffers_take(peer);
	size_t length = core->stream_output(peer->connection, buffer->bytes + HEADER_BYTES,
					    peer->segment_bytes - HEADER_BYTES, NULL);
	struct cci_ctp_rma rma;

	if (length) {
		add_segment(peer, chain, buffer, length);
		return true;
	}
	buffers_give_back(peer, buffer);
	if (!core->next_rma(peer->connection, &rma))
		return false;
	add_rma(peer, chain, &rma);
	return true;
}

bool sends_transmit(struct peer *peer)
{
	struct chain chain;
	bool has_more = true;

	chain_init(&chain);
	while (has_more && chain.count + OWN_REQUESTS <= MAX_CHAIN &&
	       has_slots(peer, chain.count) && buffers_can_take(peer) &&
	       credit_can_send(&peer->credit))
		has_more = add_output(peer, &chain);
	post(peer, &chain);
	peer->queue.is_blocked = has_more && !sends_have_room(peer);
	return has_more && !peer->queue.is_blocked;
}

static void send_bytes(struct peer *peer, const uint8_t *bytes, size_t length)
{
	struct buffer *buffer = buffers_take(peer);
	struct chain chain;

	if (length)
		memcpy(buffer->bytes + HEADER_BYTES, bytes, length);
	chain_init(&chain);
	add_segment(peer, &chain, buffer, length);
	post(peer, &chain);
}

/* One that lacks room has a completion coming, which lists it again. */
void sends_settle_credits(struct verbs *verbs)
{
	struct list *owing = &verbs->credits.owing;

	while (!list_is_empty(owing)) {
		struct peer *peer = CONTAINER_OF(owing->next, struct peer, credit.owing);

		list_remove(&peer->credit.owing);
		if (peer->state == PEER_OPEN && credit_needs_send(&peer->credit) &&
		    sends_have_room(peer))
			send_bytes(peer, NULL, 0);
	}
}

void sends_finish(struct peer *peer)
{
	struct send_queue *queue = &peer->queue;
	struct chain chain;

	if (queue->farewell_length && sends_have_room(peer)) {
		send_bytes(peer, queue->farewell, queue->farewell_length);
		queue->farewell_length = 0;
	}
	if (peer->state != PEER_LINGERING || queue->farewell_length)
		return;
	if (queue->is_sealed && !queue->awaited) {
		peer_kill(peer);
	} else if (!queue->is_sealed && has_slots(peer, 0)) {
		queue->is_sealed = true;
		chain_init(&chain);
		add_marker(peer, &chain);
		signal_last(peer, &chain);
		post(peer, &chain);
	}
}
