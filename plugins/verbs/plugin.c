/* verbs: pipes, datagrams and RMA over InfiniBand, RoCE and iWARP. */
#include "verbs/buffers.h"
#include "verbs/closing.h"
#include "verbs/datagrams.h"
#include "verbs/events.h"
#include "verbs/listener.h"
#include "verbs/manager.h"
#include "verbs/memory.h"
#include "verbs/progress.h"
#include "verbs/sends.h"
#include "verbs/site.h"

#include <stdlib.h>
#include <unistd.h>

enum {
	MOST_READS = 16
};

const struct cci_ctp_core *core;

static const struct cci_ctp_key keys[KEY_COUNT] = {
	[KEY_MAX_PEERS] = {"max_peers", CCI_CTP_KEY_NUMBER, 1, 65536, "1400",
			   "The most connections of one endpoint, for which its queues are sized"},
	[KEY_SEGMENT_SIZE] = {"segment_size", CCI_CTP_KEY_SIZE, MIN_SEGMENT_BYTES, 128 * KIB,
			      "2 KiB",
			      "The size of a registered buffer; a longer message takes several"},
	[KEY_RECEIVE_SEGMENTS] = {"receive_segments", CCI_CTP_KEY_NUMBER, 0, 32768, "512",
				  "Receive buffers that busy connections share, beyond two each"},
	[KEY_SEND_SEGMENTS] = {"send_segments", CCI_CTP_KEY_NUMBER, 0, 32768, "256",
			       "Send buffers that busy connections share, beyond one each"},
	[KEY_SEND_QUEUE] = {"send_queue", CCI_CTP_KEY_NUMBER, 4, SHARED_REQUESTS, "64",
			    "Work requests that one connection can have posted"},
	[KEY_INLINE_SIZE] = {"inline_size", CCI_CTP_KEY_SIZE, 0, KIB, "128",
			     "The longest send to copy into its request, if the device allows"},
	[KEY_DATAGRAM_RECEIVES] = {"datagram_receives", CCI_CTP_KEY_NUMBER, 0, 8192, "256",
				   "Receive buffers for UU and multicast; 0 carries UU reliably"},
};

static cci_status_t verbs_probe(const struct cci_ctp_core *upcalls)
{
	core = upcalls;
	return site_probe();
}

static cci_status_t fit_device(struct verbs *verbs)
{
	struct ibv_device_attr device;
	int error = ibv_query_device(verbs->context, &device);

	if (error)
		return fail_to("query the RDMA device", error);
	if (!device.max_srq)
		return core->fail(CCI_ERR_NOT_IMPLEMENTED, "%s has no shared receive queues",
				  verbs->site.device);
	verbs->is_iwarp = verbs->context->device->transport_type == IBV_TRANSPORT_IWARP;
	verbs->has_multicast = !verbs->is_iwarp && device.max_mcast_grp > 0;
	verbs->max_reads_in = (uint8_t)min_u32(MOST_READS, (uint32_t)device.max_qp_rd_atom);
	verbs->max_reads_out = (uint8_t)min_u32(MOST_READS, (uint32_t)device.max_qp_init_rd_atom);
	verbs->queue_depth = min_u32(verbs->queue_depth, (uint32_t)device.max_qp_wr);
	/* They are posted in batches, so one batch more keeps the number asked for. */
	if (verbs->datagram_receives)
		verbs->datagram_receives =
			verbs->is_iwarp ? 0 : verbs->datagram_receives + POLL_BATCH;

	/* Each has room for everything that can be posted, and datagrams of an earlier epoch. */
	verbs->sends.size = SHARED_REQUESTS + verbs->max_peers * OWN_REQUESTS + 2 * DATAGRAM_SENDS;
	verbs->receives.size = buffers_most_receives(verbs) + 2 * verbs->datagram_receives;
	if (max_u64(verbs->sends.size, verbs->receives.size) > (uint64_t)device.max_cqe ||
	    buffers_most_receives(verbs) > (uint32_t)device.max_srq_wr)
		return core->fail(CCI_EINVAL,
				  "the queues of %s hold %d receives and %d completions, which is "
				  "too few; lower max_peers or receive_segments",
				  verbs->site.device, device.max_srq_wr, device.max_cqe);
	return CCI_SUCCESS;
}

static bool open_completion_queue(const struct verbs *verbs, struct completion_queue *queue)
{
	queue->cq = ibv_create_cq(verbs->context, (int)queue->size, queue, verbs->completions, 0);
	return queue->cq;
}

static cci_status_t open_queues(struct verbs *verbs)
{
	struct ibv_srq_init_attr shared = {
		.attr = {.max_wr = buffers_most_receives(verbs), .max_sge = 1}};

	verbs->domain = ibv_alloc_pd(verbs->context);
	if (verbs->domain && open_completion_queue(verbs, &verbs->sends) &&
	    open_completion_queue(verbs, &verbs->receives))
		verbs->shared_queue = ibv_create_srq(verbs->domain, &shared);
	return verbs->shared_queue ? CCI_SUCCESS : fail_to_pin("make the endpoint's queues", errno);
}

static cci_status_t open_parts(struct verbs *verbs, const struct cci_ctp_binding *binding)
{
	if (!table_init(&verbs->by_queue_pair, core->random(verbs->endpoint)))
		return core->fail(CCI_ENOMEM, "out of memory for an endpoint");

	cci_status_t status = site_find(binding, &verbs->site);

	if (status == CCI_SUCCESS)
		status = site_open(&verbs->site, &verbs->context);
	if (status == CCI_SUCCESS)
		status = fit_device(verbs);
	if (status == CCI_SUCCESS)
		status = events_open(verbs);
	if (status == CCI_SUCCESS)
		status = listener_open(verbs, binding);
	if (status == CCI_SUCCESS)
		status = open_queues(verbs);
	if (status == CCI_SUCCESS)
		status = buffers_open(verbs, (uint32_t)binding->values[KEY_SEND_SEGMENTS].number);
	if (status == CCI_SUCCESS)
		status = slab_open(verbs, 1, IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE,
				   &verbs->scratch);
	return status;
}

static cci_status_t verbs_open(struct cci_ctp_endpoint *endpoint,
			       const struct cci_ctp_binding *binding)
{
	const struct cci_ctp_value *values = binding->values;
	struct verbs *verbs = malloc(sizeof(*verbs));

	if (!verbs)
		return core->fail(CCI_ENOMEM, "out of memory for an endpoint");
	*verbs = (struct verbs){.endpoint = endpoint,
				.max_peers = (uint32_t)values[KEY_MAX_PEERS].number,
				.segment_bytes = (uint32_t)values[KEY_SEGMENT_SIZE].number,
				.queue_depth = (uint32_t)values[KEY_SEND_QUEUE].number,
				.inline_bytes = (uint32_t)values[KEY_INLINE_SIZE].number,
				.datagram_receives = (uint32_t)values[KEY_DATAGRAM_RECEIVES].number,
				.inert_fd = -1};
	credit_pool_init(&verbs->credits, (uint32_t)values[KEY_RECEIVE_SEGMENTS].number);
	list_init(&verbs->peers);
	list_init(&verbs->stirred);
	list_init(&verbs->failed);
	list_init(&verbs->lingering);
	list_init(&verbs->dying);
	endpoint->state = verbs;

	cci_status_t status = open_parts(verbs, binding);

	if (status != CCI_SUCCESS)
		closing_close(endpoint);
	return status;
}

/* Any verbs call here would act on the parent's objects. */
static void verbs_abandon(struct cci_ctp_endpoint *endpoint)
{
	const struct verbs *verbs = endpoint->state;

	for (uint32_t i = 0; i < endpoint->descriptor_count; i++)
		(void)close(endpoint->descriptors[i]);
	(void)close(verbs->context->cmd_fd);
	(void)close(verbs->inert_fd);
}

static bool verbs_transmit(struct cci_ctp_connection *connection)
{
	struct peer *peer = connection->state;

	if (peer->state != PEER_OPEN || peer->verbs->is_dead)
		return false;
	if (connection->own_datagrams)
		datagrams_transmit(peer);
	return !peer->is_group && sends_transmit(peer);
}

static void verbs_measure(struct cci_ctp_endpoint *endpoint, struct cci_ctp_connection *connection,
			  cci_stats_t *stats)
{
	const struct peer *peer = connection ? connection->state : NULL;

	if (!peer)
		return;
	if (endpoint->measured_peer && peer->id)
		memcpy(&endpoint->measured_peer->address, &peer->id->route.addr.dst_storage,
		       sizeof(union cci_ctp_address));
	if (endpoint->measured_local && peer->id)
		memcpy(endpoint->measured_local, &peer->id->route.addr.src_storage,
		       sizeof(union cci_ctp_address));
	stats->window_bytes = (uint64_t)peer->credit.peer_window * peer->segment_bytes;
	stats->path_mtu = peer->is_group ? peer->route.bytes : peer->path_mtu;
}

const struct cci_ctp cci_ctp_plugin = {
	.abi_version = CCI_CTP_ABI_VERSION,
	.name = "verbs",
	.keys = keys,
	.key_count = KEY_COUNT,
	.probe = verbs_probe,
	.describe = site_describe,
	.open = verbs_open,
	.close = closing_close,
	.abandon = verbs_abandon,
	.connect = manager_connect,
	.release = progress_release,
	.progress = progress_run,
	.flush = progress_flush,
	.arm = progress_arm,
	.transmit = verbs_transmit,
	.measure = verbs_measure,
	.pin = memory_pin,
	.unpin = memory_unpin,
};
