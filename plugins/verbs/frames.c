/* Sending and receiving datagrams, each an id and whole frames. */
#include "verbs/datagrams.h"
#include "verbs/peer.h"

static uint32_t fill(struct peer *peer, uint8_t *buffer)
{
	struct route *route = &peer->route;
	struct writer writer = writer_of(buffer, route->bytes);

	write_u64(&writer, route->remote_id);

	uint64_t end = route->sent + core->whole_frames(peer->connection, route->sent, writer.left);

	while (route->sent < end) {
		const uint8_t *bytes = NULL;
		size_t part = core->peek(peer->connection, 0, route->sent, &bytes);

		part = min_u64(part, end - route->sent);
		write_bytes(&writer, bytes, part);
		route->sent += part;
	}
	return route->bytes - (uint32_t)writer.left;
}

static void add(struct peer *peer, struct ibv_send_wr *request, struct ibv_sge *piece)
{
	struct datagrams *datagrams = peer->verbs->datagrams;
	cci_stats_t *totals = peer->verbs->endpoint->stats;
	uint8_t *buffer = datagrams_buffer(datagrams, datagrams->posted++ % DATAGRAM_SENDS);

	*piece = (struct ibv_sge){(uintptr_t)buffer, fill(peer, buffer),
				  datagrams->slab.region->lkey};
	*request = (struct ibv_send_wr){
		.wr_id = datagrams_mark(datagrams, (uint32_t)datagrams->posted),
		.next = request + 1,
		.sg_list = piece,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.send_flags = piece->length <= datagrams->inline_bytes ? IBV_SEND_INLINE : 0,
		.wr.ud = {peer->route.address, peer->route.queue_pair, peer->route.key}};
	peer->connection->stats.packets_sent++;
	peer->connection->stats.bytes_sent += piece->length;
	totals->packets_sent++;
	totals->bytes_sent += piece->length;
}

/* Every post is signalled, since an address handle must outlive the sends that name it. */
static void post(struct peer *peer, struct ibv_send_wr *first, struct ibv_send_wr *last)
{
	struct verbs *verbs = peer->verbs;
	struct datagrams *datagrams = verbs->datagrams;
	struct ibv_send_wr *refused = NULL;

	last->next = NULL;
	last->send_flags |= IBV_SEND_SIGNALED;
	last->wr_id |= MARK_SIGNALLED;
	datagrams->awaited++;
	verbs->awaited++;
	peer->route.last_request = datagrams->posted;
	if (ibv_post_send(datagrams->queue_pair, first, &refused) != 0) {
		verbs->endpoint->stats->send_errors++;
		datagrams->is_broken = true;
	}
}

void datagrams_transmit(struct peer *peer)
{
	struct cci_ctp_connection *connection = peer->connection;
	struct datagrams *datagrams = peer->verbs->datagrams;
	struct route *route = &peer->route;
	struct ibv_send_wr requests[DATAGRAM_SENDS];
	struct ibv_sge pieces[DATAGRAM_SENDS];
	uint32_t count = 0;

	for (; route->sent < connection->queued[0] &&
	       datagrams->posted - datagrams->completed < DATAGRAM_SENDS;
	     count++)
		add(peer, &requests[count], &pieces[count]);
	if (route->sent < connection->queued[0] && !list_is_linked(&route->waiting))
		list_append(&datagrams->waiting, &route->waiting);
	if (!count)
		return;
	post(peer, requests, &requests[count - 1]);
	core->reported(connection, 0, &(struct cci_ctp_report){.consumed = route->sent});
}

/* Returns whether it is a success of the present epoch. */
static bool check(struct datagrams *datagrams, const struct ibv_wc *completion)
{
	if ((uint16_t)(completion->wr_id >> 16) != datagrams->epoch)
		return false;
	datagrams->is_broken |= completion->status != IBV_WC_SUCCESS;
	return completion->status == IBV_WC_SUCCESS;
}

void datagrams_take_sent(struct verbs *verbs, const struct ibv_wc *completion)
{
	struct datagrams *datagrams = verbs->datagrams;

	if (completion->status != IBV_WC_SUCCESS)
		verbs->endpoint->stats->send_errors++;
	if (!check(datagrams, completion) || !(completion->wr_id & MARK_SIGNALLED))
		return;
	datagrams->completed += (uint32_t)((completion->wr_id >> 32) - datagrams->completed);
	datagrams->awaited--;
	verbs->awaited--;
}

static void deliver(struct peer *peer, const struct reader *frames)
{
	struct cci_ctp_counts *own = &peer->connection->stats;
	cci_stats_t *totals = peer->verbs->endpoint->stats;
	enum cci_ctp_delivery delivery =
		core->deliver_frames(peer->connection, frames->at, frames->left);

	own->packets_received++;
	totals->packets_received++;
	own->bytes_received += DATAGRAM_HEADER_BYTES + frames->left;
	totals->bytes_received += DATAGRAM_HEADER_BYTES + frames->left;
	own->dropped_malformed += delivery == CCI_CTP_INVALID;
	totals->dropped_malformed += delivery == CCI_CTP_INVALID;
	own->dropped_no_room += delivery == CCI_CTP_NO_ROOM;
	totals->dropped_no_room += delivery == CCI_CTP_NO_ROOM;
}

/* Several connections may have joined one group. */
static void take(struct verbs *verbs, const uint8_t *bytes, uint32_t length)
{
	struct reader reader = reader_of(bytes, length);
	struct table_entry *entry = table_find(&verbs->datagrams->by_id, read_u64(&reader));

	if (reader.overrun || !reader.left) {
		verbs->endpoint->stats->dropped_malformed++;
		return;
	}
	verbs->endpoint->stats->dropped_stray += !entry;
	for (; entry; entry = table_find_next(entry))
		deliver(CONTAINER_OF(entry, struct peer, route.by_id), &reader);
}

void datagrams_take_arrival(struct verbs *verbs, const struct ibv_wc *completion)
{
	struct datagrams *datagrams = verbs->datagrams;
	uint32_t index = (uint32_t)(completion->wr_id >> 32);

	if (!check(datagrams, completion))
		return;
	if (completion->byte_len >= ROUTE_HEADER_BYTES)
		take(verbs, datagrams_buffer(datagrams, index) + ROUTE_HEADER_BYTES,
		     min_u32(completion->byte_len - ROUTE_HEADER_BYTES, datagrams->bytes));
	datagrams_recycle(verbs, index);
}
