#include "verbs/progress.h"

#include "sys/clock.h"
#include "verbs/buffers.h"
#include "verbs/datagrams.h"
#include "verbs/events.h"
#include "verbs/peer.h"
#include "verbs/sends.h"

#include <time.h>

/* Fits in what the core leaves of the second that destroying an endpoint may take. */
#define WIND_UP_NS (50 * MILLISECOND)
#define NAP_NS (50 * MICROSECOND)

enum {
	BATCHES_PER_TURN = 4,
	MAX_FREED_PER_TURN = 16
};

static void take_segment(struct peer *peer, const uint8_t *bytes, uint32_t length)
{
	struct verbs *verbs = peer->verbs;
	struct reader reader = reader_of(bytes, min_u32(length, verbs->segment_bytes));
	struct header header = header_read(&reader);

	if (reader.overrun ||
	    !credit_receive(&verbs->credits, &peer->credit, header, reader.left, verbs->now_ns)) {
		verbs->endpoint->stats->dropped_malformed++;
		peer->is_deaf = true;
		peer_fail(peer, "the peer broke the rules of credit");
		return;
	}
	if (peer->state == PEER_ACCEPTED)
		peer->state = PEER_OPEN;
	if (peer->queue.is_blocked || peer->state == PEER_LINGERING)
		peer_stir(peer);
	if (!peer->connection)
		return;
	peer->connection->heard_ns = verbs->now_ns;
	if (reader.left)
		core->stream_input(peer->connection, reader.at, reader.left);
}

static void take_arrival(struct verbs *verbs, const struct ibv_wc *completion)
{
	if (completion->wr_id & MARK_DATAGRAM) {
		datagrams_take_arrival(verbs, completion);
		return;
	}

	struct buffer *buffer = (struct buffer *)(uintptr_t)completion->wr_id;
	struct peer *peer = peer_find(verbs, completion->qp_num);

	if (peer && !peer->is_deaf && peer->state != PEER_DYING) {
		/* No peer of ours sends before it has heard from us, or sends immediate data. */
		peer->is_deaf = completion->status != IBV_WC_SUCCESS ||
				completion->opcode != IBV_WC_RECV || peer->state < PEER_ACCEPTED;
		if (peer->is_deaf)
			peer_fail(peer, "a receive failed");
		else
			take_segment(peer, buffer->bytes, completion->byte_len);
	}
	buffers_recycle(verbs, buffer);
}

static void poll_arrivals(struct verbs *verbs)
{
	struct arrivals *arrivals = &verbs->arrivals;
	int count = ibv_poll_cq(verbs->receives.cq, (int)(POLL_BATCH - arrivals->count),
				arrivals->completions + arrivals->count);

	if (count < 0)
		events_fail_device(verbs, "a completion queue cannot be read");
	else
		arrivals->count += (uint32_t)count;
}

/* Stops when the queue is empty or it has taken the most. Returns how many it took. */
static uint32_t receive(struct verbs *verbs, uint32_t most)
{
	struct arrivals *arrivals = &verbs->arrivals;
	uint32_t total = 0;
	uint32_t count = POLL_BATCH;

	while (count == POLL_BATCH && total < most) {
		if (arrivals->count < POLL_BATCH)
			poll_arrivals(verbs);
		count = arrivals->count;
		arrivals->count = 0;
		for (uint32_t i = 0; i < count; i++)
			take_arrival(verbs, &arrivals->completions[i]);
		total += count;
	}
	return total;
}

static void attend(struct peer *peer)
{
	struct send_queue *queue = &peer->queue;

	for (; queue->rmas_done && peer->connection; queue->rmas_done--)
		core->rma_done(peer->connection, true);
	if (peer->state == PEER_LINGERING)
		sends_finish(peer);
	if (peer->state != PEER_OPEN || !sends_have_room(peer))
		return;
	credit_note_if_owing(&peer->verbs->credits, &peer->credit);
	if (queue->is_blocked)
		core->stream_writable(peer->connection);
	queue->is_blocked = false;
}

static void attend_stirred(struct verbs *verbs)
{
	while (!list_is_empty(&verbs->stirred)) {
		struct peer *peer = CONTAINER_OF(verbs->stirred.next, struct peer, stirred);

		list_remove(&peer->stirred);
		attend(peer);
	}
}

/* The completion queue has room for the flushed receives of one restart, not of a series. */
static void attend_datagrams(struct verbs *verbs)
{
	if (verbs->datagrams->is_broken)
		(void)receive(verbs, verbs->receives.size);
	datagrams_attend(verbs);
}

static void report_loss(struct peer *peer)
{
	struct cci_ctp_connection *connection = peer->connection;
	const struct send_queue *queue = &peer->queue;

	if ((queue->rmas || queue->rmas_failed) && queue->was_refused)
		core->rma_done(connection, false);
	peer_kill(peer);
	sends_stop_rma(peer);
	if (peer->verdict != CCI_SUCCESS)
		core->ended(connection, peer->verdict);
	else
		core->stream_lost(connection);
}

static bool is_due(const struct list *list, uint64_t now_ns)
{
	return !list_is_empty(list) && peer_first(list)->deadline_ns <= now_ns;
}

/* What ends here has had all its completions taken, since it was due before they were. */
static void end_what_is_due(struct verbs *verbs)
{
	const struct list *last_failed = verbs->failed.previous;
	bool more = !list_is_empty(&verbs->failed);

	(void)receive(verbs, verbs->receives.size);
	(void)sends_poll(verbs);
	attend_stirred(verbs);
	while (more) {
		more = verbs->failed.next != last_failed;
		report_loss(peer_first(&verbs->failed));
	}
	for (int i = 0; i < MAX_FREED_PER_TURN && is_due(&verbs->dying, verbs->now_ns); i++) {
		struct peer *peer = peer_first(&verbs->dying);

		if (peer->awaits_reply)
			list_remove(&peer->in_state);
		else if (datagrams_are_using(peer))
			peer_kill(peer);
		else
			peer_free(peer);
	}
	while (is_due(&verbs->lingering, verbs->now_ns))
		peer_kill(peer_first(&verbs->lingering));
}

static uint64_t next_deadline_ns(const struct verbs *verbs)
{
	uint64_t deadline_ns = list_is_empty(&verbs->failed) ? NEVER : verbs->now_ns;

	if (!list_is_empty(&verbs->lingering))
		deadline_ns = min_u64(deadline_ns, peer_first(&verbs->lingering)->deadline_ns);
	if (!list_is_empty(&verbs->dying))
		deadline_ns = min_u64(deadline_ns, peer_first(&verbs->dying)->deadline_ns);
	return deadline_ns;
}

bool progress_run(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, enum cci_ctp_haste haste)
{
	struct verbs *verbs = endpoint->state;

	(void)haste;
	verbs->now_ns = now_ns;

	bool is_thorough = endpoint->watched || now_ns >= verbs->next_look_ns;
	bool arrived = events_look(verbs);

	if (!verbs->is_dead) {
		arrived |= receive(verbs, BATCHES_PER_TURN * POLL_BATCH) > 0;
		/* An unsignalled request that fails completes too, but that can wait. */
		if (verbs->awaited || (verbs->requests && is_thorough))
			arrived |= sends_poll(verbs);
		attend_stirred(verbs);
		if (verbs->datagrams)
			attend_datagrams(verbs);
	}
	if (!verbs->is_dead && next_deadline_ns(verbs) <= now_ns)
		end_what_is_due(verbs);
	if (verbs->is_dead) {
		verbs->is_mourned = true;
		core->device_failed(endpoint);
	}
	return arrived;
}

void progress_flush(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, bool idle)
{
	struct verbs *verbs = endpoint->state;

	(void)idle;
	verbs->now_ns = now_ns;
	if (verbs->is_dead) {
		endpoint->deadline_ns = verbs->is_mourned ? NEVER : now_ns;
		return;
	}
	sends_settle_credits(verbs);
	endpoint->deadline_ns = verbs->arrivals.count || !list_is_empty(&verbs->stirred) ||
						datagrams_need_attention(verbs->datagrams)
					? now_ns
					: next_deadline_ns(verbs);
}

/* Returns whether the queue may hold completions that will bring no notice. */
static bool arm(struct verbs *verbs, struct completion_queue *queue)
{
	if (!queue->is_armed) {
		if (ibv_req_notify_cq(queue->cq, 0) != 0)
			events_fail_device(verbs, "a completion queue cannot be armed");
		queue->is_armed = true;
		queue->is_checked = false;
	}
	return !queue->is_checked;
}

bool progress_arm(struct cci_ctp_endpoint *endpoint)
{
	struct verbs *verbs = endpoint->state;
	bool sends_have_news = false;

	if (verbs->is_dead)
		return true;
	if (arm(verbs, &verbs->sends)) {
		sends_have_news = sends_poll(verbs);
		verbs->sends.is_checked = true;
	}
	if (arm(verbs, &verbs->receives) && !verbs->arrivals.count) {
		poll_arrivals(verbs);
		verbs->receives.is_checked = verbs->arrivals.count < POLL_BATCH;
	}
	return !sends_have_news && !verbs->arrivals.count && !verbs->is_dead;
}

void progress_release(struct cci_ctp_connection *connection)
{
	struct peer *peer = connection->state;
	struct verbs *verbs = peer->verbs;
	struct send_queue *queue = &peer->queue;

	verbs->now_ns = core->now_ns(verbs->endpoint);
	if (queue->rmas && !verbs->is_dead)
		(void)sends_poll(verbs);
	if (peer->state != PEER_OPEN || peer->is_group || queue->rmas || connection->admits_rma ||
	    verbs->is_dead) {
		peer_kill(peer);
		sends_stop_rma(peer);
		return;
	}
	if (queue->is_blocked)
		queue->farewell_length = (uint8_t)core->stream_output(
			connection, queue->farewell, sizeof(queue->farewell), NULL);
	peer_linger(peer);
	sends_finish(peer);
}

void progress_wind_up(struct verbs *verbs)
{
	uint64_t end_ns = clock_now_ns() + WIND_UP_NS;

	while (!verbs->is_dead && !list_is_empty(&verbs->lingering) && clock_now_ns() < end_ns) {
		if (!receive(verbs, POLL_BATCH) && !sends_poll(verbs))
			(void)nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
		attend_stirred(verbs);
	}
}
