#include "verbs/peer.h"

#include "verbs/buffers.h"
#include "verbs/datagrams.h"
#include "verbs/groups.h"
#include "verbs/sends.h"

#include <stdlib.h>

#define LINGER_NS (2 * SECOND)
/*
 * Destroying a queue pair may discard its completions, and with them shared receives. Software
 * devices do not say when the last one is out, so the flush is simply given this long.
 */
#define FLUSH_NS (5 * MILLISECOND)

enum {
	/* 0.64 ms. It matters only if a faulty peer has taken receives that were promised to
	 * others. */
	RNR_TIMER = 12
};

cci_status_t peer_new(struct verbs *verbs, struct peer **made)
{
	if (verbs->peer_count == verbs->max_peers) {
		if (peer_first(&verbs->failed) || peer_first(&verbs->lingering) ||
		    peer_first(&verbs->dying))
			return CCI_EAGAIN;
		return core->fail(CCI_ENOBUFS, "the endpoint has %u connections; raise max_peers",
				  verbs->max_peers);
	}

	cci_status_t status = buffers_make_seat(verbs);

	if (status != CCI_SUCCESS)
		return status;

	struct peer *peer = calloc(1, sizeof(*peer));

	if (!peer)
		return core->fail(CCI_ENOMEM, "out of memory for a connection");
	peer->verbs = verbs;
	credit_init(&peer->credit);
	list_append(&verbs->peers, &peer->member);
	verbs->peer_count++;
	*made = peer;
	return CCI_SUCCESS;
}

void peer_destroy_queue_pair(struct peer *peer)
{
	if (!peer->queue_pair)
		return;
	table_remove(&peer->verbs->by_queue_pair, &peer->by_queue_pair);
	(void)ibv_destroy_qp(peer->queue_pair);
	peer->queue_pair = NULL;
}

void peer_free(struct peer *peer)
{
	struct verbs *verbs = peer->verbs;

	peer_destroy_queue_pair(peer);
	groups_leave(peer);
	datagrams_forget(peer);
	if (peer->route.address)
		(void)ibv_destroy_ah(peer->route.address);
	if (peer->id)
		(void)rdma_destroy_id(peer->id);
	sends_forget(peer);
	credit_close(&verbs->credits, &peer->credit);
	list_remove(&peer->member);
	list_remove(&peer->stirred);
	list_remove(&peer->in_state);
	verbs->peer_count--;
	free(peer);
}

struct peer *peer_find(const struct verbs *verbs, uint32_t queue_pair)
{
	struct table_entry *entry = table_find(&verbs->by_queue_pair, queue_pair);

	return entry ? CONTAINER_OF(entry, struct peer, by_queue_pair) : NULL;
}

/* The connection manager knows the attributes of each state. */
static int move(const struct peer *peer, enum ibv_qp_state state, uint8_t reads,
		struct ibv_qp_attr *attributes)
{
	int mask = 0;

	*attributes = (struct ibv_qp_attr){.qp_state = state};
	if (rdma_init_qp_attr(peer->id, attributes, &mask) != 0)
		return errno;
	attributes->max_dest_rd_atomic = reads;
	attributes->max_rd_atomic = reads;
	attributes->min_rnr_timer = RNR_TIMER;
	return ibv_modify_qp(peer->queue_pair, attributes, mask);
}

int peer_make_queue_pair(struct peer *peer)
{
	struct verbs *verbs = peer->verbs;
	struct ibv_qp_init_attr wanted;
	struct ibv_qp_attr attributes;

	/* Devices do not publish their inline limit, and refuse a request beyond it. */
	for (;; verbs->inline_bytes /= 2) {
		wanted = (struct ibv_qp_init_attr){.qp_context = peer,
						   .send_cq = verbs->sends.cq,
						   .recv_cq = verbs->receives.cq,
						   .srq = verbs->shared_queue,
						   .cap = {.max_send_wr = verbs->queue_depth,
							   .max_send_sge = 1,
							   .max_inline_data = verbs->inline_bytes},
						   .qp_type = IBV_QPT_RC};
		peer->queue_pair = ibv_create_qp(verbs->domain, &wanted);
		if (peer->queue_pair)
			break;
		if (errno != EINVAL || !verbs->inline_bytes)
			return errno;
	}
	peer->inline_bytes = verbs->inline_bytes ? wanted.cap.max_inline_data : 0;
	peer->by_queue_pair.key = peer->queue_pair->qp_num;
	table_insert(&verbs->by_queue_pair, &peer->by_queue_pair);
	return move(peer, IBV_QPS_INIT, 0, &attributes);
}

int peer_start_queue_pair(struct peer *peer, uint8_t reads_in, uint8_t reads_out)
{
	struct ibv_qp_attr attributes;
	/* Again, because the remote rights are known only now. */
	int error = move(peer, IBV_QPS_INIT, 0, &attributes);

	if (!error)
		error = move(peer, IBV_QPS_RTR, reads_in, &attributes);
	if (error)
		return error;
	if (!peer->verbs->is_iwarp)
		peer->path_mtu = mtu_bytes(attributes.path_mtu);
	if (peer->route.bytes) {
		peer->route.address = ibv_create_ah(peer->verbs->domain, &attributes.ah_attr);
		if (!peer->route.address)
			return errno;
	}
	return move(peer, IBV_QPS_RTS, reads_out, &attributes);
}

static void enter(struct peer *peer, enum peer_state state, struct list *list, uint64_t span_ns)
{
	peer->state = state;
	peer->deadline_ns = peer->verbs->now_ns + span_ns;
	list_remove(&peer->in_state);
	list_append(list, &peer->in_state);
}

static void shut(struct peer *peer)
{
	struct ibv_qp_attr attributes = {.qp_state = IBV_QPS_ERR};

	if (peer->state >= PEER_FAILED || !peer->queue_pair)
		return;
	if (peer->state >= PEER_ACCEPTED)
		(void)rdma_disconnect(peer->id);
	(void)ibv_modify_qp(peer->queue_pair, &attributes, IBV_QP_STATE);
}

static void let_go(struct peer *peer)
{
	peer->connection = NULL;
	groups_leave(peer);
	datagrams_forget(peer);
}

void peer_kill(struct peer *peer)
{
	let_go(peer);
	shut(peer);
	enter(peer, PEER_DYING, &peer->verbs->dying, FLUSH_NS);
}

void peer_linger(struct peer *peer)
{
	let_go(peer);
	enter(peer, PEER_LINGERING, &peer->verbs->lingering, LINGER_NS);
}

void peer_fail(struct peer *peer, const char *reason)
{
	if (peer->state >= PEER_FAILED)
		return;
	core->log(CCI_CTP_LOG_CONN, "verbs: a queue pair has ended: %s", reason);
	if (!peer->connection) {
		peer_kill(peer);
		return;
	}
	shut(peer);
	enter(peer, PEER_FAILED, &peer->verbs->failed, 0);
}
