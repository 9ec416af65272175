/* The UD queue pair, and the connections that use it. */
#include "verbs/datagrams.h"

#include "verbs/memory.h"
#include "verbs/site.h"

#include <stdlib.h>

enum {
	DEFAULT_PARTITION = 0
};

static void refill(struct datagrams *datagrams)
{
	struct ibv_recv_wr requests[POLL_BATCH];
	struct ibv_sge pieces[POLL_BATCH];
	struct ibv_recv_wr *refused = NULL;

	for (uint32_t i = 0; i < POLL_BATCH; i++) {
		uint32_t index = datagrams->unposted[i];

		pieces[i] = (struct ibv_sge){(uintptr_t)datagrams_buffer(datagrams, index),
					     ROUTE_HEADER_BYTES + datagrams->bytes,
					     datagrams->slab.region->lkey};
		requests[i] = (struct ibv_recv_wr){datagrams_mark(datagrams, index),
						   i + 1 < POLL_BATCH ? &requests[i + 1] : NULL,
						   &pieces[i], 1};
	}
	datagrams->unposted_count = 0;
	if (ibv_post_recv(datagrams->queue_pair, requests, &refused) != 0)
		datagrams->is_broken = true;
}

void datagrams_recycle(struct verbs *verbs, uint32_t index)
{
	struct datagrams *datagrams = verbs->datagrams;

	datagrams->unposted[datagrams->unposted_count++] = index;
	if (datagrams->unposted_count == POLL_BATCH)
		refill(datagrams);
}

static int move(const struct verbs *verbs, enum ibv_qp_state state, int mask)
{
	int partition = ibv_get_pkey_index(verbs->context, verbs->site.port, verbs->site.partition);
	struct ibv_qp_attr attributes = {.qp_state = state,
					 .qkey = RDMA_UDP_QKEY,
					 .pkey_index = partition < 0 ? DEFAULT_PARTITION
								     : (uint16_t)partition,
					 .port_num = verbs->site.port};

	return ibv_modify_qp(verbs->datagrams->queue_pair, &attributes, IBV_QP_STATE | mask);
}

/* From any state, keeping the number that peers know. Returns an errno. */
static int restart(struct verbs *verbs)
{
	struct datagrams *datagrams = verbs->datagrams;
	int error = move(verbs, IBV_QPS_RESET, 0);

	if (!error)
		error = move(verbs, IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
	if (!error)
		error = move(verbs, IBV_QPS_RTR, 0);
	if (!error)
		error = move(verbs, IBV_QPS_RTS, IBV_QP_SQ_PSN);
	verbs->awaited -= datagrams->awaited;
	datagrams->awaited = 0;
	datagrams->completed = datagrams->posted;
	datagrams->epoch++;
	datagrams->is_broken = false;
	datagrams->unposted_count = 0;
	for (uint32_t i = 0; i < verbs->datagram_receives && !error; i++)
		datagrams_recycle(verbs, DATAGRAM_SENDS + i);
	return error;
}

static cci_status_t open_parts(struct verbs *verbs)
{
	struct datagrams *datagrams = verbs->datagrams;
	struct ibv_port_attr port = {0};
	struct ibv_qp_init_attr wanted = {.send_cq = verbs->sends.cq,
					  .recv_cq = verbs->receives.cq,
					  .cap = {.max_send_wr = DATAGRAM_SENDS,
						  .max_recv_wr = verbs->datagram_receives,
						  .max_send_sge = 1,
						  .max_recv_sge = 1,
						  .max_inline_data = verbs->inline_bytes},
					  .qp_type = IBV_QPT_UD};
	int error = ibv_query_port(verbs->context, verbs->site.port, &port);

	if (error || !table_init(&datagrams->by_id, core->random(verbs->endpoint)))
		return fail_to("set up datagrams", error ? error : ENOMEM);
	datagrams->queue_pair = ibv_create_qp(verbs->domain, &wanted);
	if (!datagrams->queue_pair) {
		wanted.cap.max_inline_data = 0;
		datagrams->queue_pair = ibv_create_qp(verbs->domain, &wanted);
	}
	if (!datagrams->queue_pair)
		return fail_to_pin("make a datagram queue pair", errno);
	datagrams->inline_bytes = min_u32(wanted.cap.max_inline_data, verbs->inline_bytes);
	datagrams->bytes = mtu_bytes(port.active_mtu);

	size_t count = DATAGRAM_SENDS + verbs->datagram_receives;
	cci_status_t status = slab_open(verbs, count * (ROUTE_HEADER_BYTES + datagrams->bytes), 0,
					&datagrams->slab);

	if (status != CCI_SUCCESS)
		return status;
	error = restart(verbs);
	return error ? fail_to("start a datagram queue pair", error) : CCI_SUCCESS;
}

cci_status_t datagrams_open(struct verbs *verbs)
{
	if (verbs->datagrams)
		return CCI_SUCCESS;
	verbs->datagrams = calloc(1, sizeof(*verbs->datagrams));
	if (!verbs->datagrams)
		return core->fail(CCI_ENOMEM, "out of memory for datagrams");
	list_init(&verbs->datagrams->waiting);

	cci_status_t status = open_parts(verbs);

	if (status != CCI_SUCCESS)
		datagrams_close(verbs);
	return status;
}

void datagrams_close(struct verbs *verbs)
{
	struct datagrams *datagrams = verbs->datagrams;

	if (!datagrams)
		return;
	if (datagrams->queue_pair)
		(void)ibv_destroy_qp(datagrams->queue_pair);
	slab_close(&datagrams->slab);
	table_destroy(&datagrams->by_id);
	free(datagrams);
	verbs->datagrams = NULL;
}

void datagrams_attend(struct verbs *verbs)
{
	struct datagrams *datagrams = verbs->datagrams;

	if (datagrams->is_broken && restart(verbs) != 0)
		core->log(CCI_CTP_LOG_WARN, "verbs: cannot restart the datagram queue pair");
	while (datagrams->posted - datagrams->completed < DATAGRAM_SENDS &&
	       !list_is_empty(&datagrams->waiting)) {
		struct peer *peer =
			CONTAINER_OF(datagrams->waiting.next, struct peer, route.waiting);

		list_remove(&peer->route.waiting);
		core->stream_writable(peer->connection);
	}
}

void datagrams_enrol(struct peer *peer)
{
	struct verbs *verbs = peer->verbs;

	if (!verbs->datagram_receives || datagrams_open(verbs) != CCI_SUCCESS)
		return;
	peer->route.bytes = verbs->datagrams->bytes;
	peer->route.by_id.key = core->random(verbs->endpoint);
}

void datagrams_offer(const struct peer *peer, struct offer *offer)
{
	if (!peer->route.bytes)
		return;
	offer->datagram_bytes = peer->route.bytes;
	offer->datagram_queue_pair = peer->verbs->datagrams->queue_pair->qp_num;
	offer->datagram_id = peer->route.by_id.key;
}

void datagrams_agree(struct peer *peer, const struct offer *theirs)
{
	peer->route.bytes = min_u32(peer->route.bytes, theirs->datagram_bytes);
	peer->route.queue_pair = theirs->datagram_queue_pair;
	peer->route.key = RDMA_UDP_QKEY;
	peer->route.remote_id = theirs->datagram_id;
}

void datagrams_start(struct peer *peer)
{
	struct cci_ctp_connection *connection = peer->connection;
	struct route *route = &peer->route;

	if (!route->bytes)
		return;
	if (peer->path_mtu >= MIN_DATAGRAM_BYTES)
		route->bytes = min_u32(route->bytes, peer->path_mtu);
	connection->own_datagrams = true;
	connection->max_message =
		min_u32(connection->max_message,
			route->bytes - DATAGRAM_HEADER_BYTES - CCI_CTP_MESSAGE_OVERHEAD);
	if (connection->attribute != CCI_CONN_ATTR_UU_MC_TX)
		table_insert(&peer->verbs->datagrams->by_id, &route->by_id);
}

void datagrams_forget(struct peer *peer)
{
	if (!peer->route.bytes)
		return;
	table_remove(&peer->verbs->datagrams->by_id, &peer->route.by_id);
	list_remove(&peer->route.waiting);
}

bool datagrams_are_using(const struct peer *peer)
{
	return peer->route.bytes && peer->route.last_request > peer->verbs->datagrams->completed;
}
