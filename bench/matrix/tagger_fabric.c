/* Any provider of libfabric that has tagged messages on RDM endpoints. */
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <string.h>

#include "tagger.h"

enum {
	COMPLETIONS = 16,
	/* Nothing tells a sleeper that a full queue has room again. */
	ROOM_WAIT_MS = 1
};

struct tagger {
	struct fid_ep *endpoint;
	struct fid_av *vector;
	struct fid_cq *queue;
	size_t inject_bytes;
	fi_addr_t addresses[LINK_MAX_PEERS];
};

static void require(ssize_t result, const char *action)
{
	if (result < 0)
		errx(EXIT_FAILURE, "cannot %s: %s", action, fi_strerror((int)-result));
}

static bool found_room(ssize_t result)
{
	if (result != -FI_EAGAIN)
		require(result, "post");
	return result == 0;
}

static struct fi_info *find_provider(const char *name)
{
	struct fi_info *hints = fi_allocinfo();
	struct fi_info *info = NULL;

	require(hints && name ? 0 : -FI_EINVAL, "name the provider");
	hints->caps = FI_TAGGED;
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = FI_EP_RDM;
	hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
	hints->domain_attr->threading = FI_THREAD_DOMAIN;
	hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
	hints->fabric_attr->prov_name = strdup(name);
	require(fi_getinfo(FI_VERSION(1, 17), NULL, NULL, 0, hints, &info), "find the provider");
	fi_freeinfo(hints);
	return info;
}

/* The shm provider would leave its files behind. */
static void close_endpoint(int status, void *endpoint)
{
	(void)status;
	(void)fi_close(endpoint);
}

struct tagger *tagger_open(const struct link_spec *spec, struct link_name *name)
{
	struct tagger *tagger = link_allocate(sizeof(*tagger));
	struct fi_info *info = find_provider(spec->provider);
	struct fi_cq_attr queue = {.format = FI_CQ_FORMAT_TAGGED,
				   .wait_obj = spec->sleeps ? FI_WAIT_UNSPEC : FI_WAIT_NONE};
	struct fid_fabric *fabric = NULL;
	struct fid_domain *domain = NULL;
	size_t length = sizeof(name->bytes);

	tagger->inject_bytes = info->tx_attr->inject_size;
	require(fi_fabric(info->fabric_attr, &fabric, NULL), "open the fabric");
	require(fi_domain(fabric, info, &domain, NULL), "open the domain");
	require(fi_av_open(domain, &(struct fi_av_attr){.type = FI_AV_TABLE}, &tagger->vector,
			   NULL),
		"open an address vector");
	require(fi_cq_open(domain, &queue, &tagger->queue, NULL), "open a queue");
	require(fi_endpoint(domain, info, &tagger->endpoint, NULL), "open an endpoint");
	require(fi_ep_bind(tagger->endpoint, &tagger->vector->fid, 0), "bind");
	require(fi_ep_bind(tagger->endpoint, &tagger->queue->fid, FI_TRANSMIT | FI_RECV), "bind");
	require(fi_enable(tagger->endpoint), "enable the endpoint");
	require(fi_getname(&tagger->endpoint->fid, name->bytes, &length), "get the name");
	fi_freeinfo(info);
	on_exit(close_endpoint, &tagger->endpoint->fid);
	return tagger;
}

void tagger_join(struct tagger *tagger, uint32_t peer, const struct link_name *name)
{
	if (fi_av_insert(tagger->vector, name->bytes, 1, &tagger->addresses[peer], 0, NULL) != 1)
		errx(EXIT_FAILURE, "cannot insert an address");
}

bool tagger_send(struct tagger *tagger, uint32_t peer, uint64_t tag, const void *data,
		 size_t length, struct request *request)
{
	const fi_addr_t address = tagger->addresses[peer];

	request->is_busy = length > tagger->inject_bytes;
	return found_room(
		request->is_busy
			? fi_tsend(tagger->endpoint, data, length, NULL, address, tag, request)
			: fi_tinject(tagger->endpoint, data, length, address, tag));
}

bool tagger_receive(struct tagger *tagger, void *buffer, size_t length, struct request *request)
{
	return found_room(fi_trecv(tagger->endpoint, buffer, length, NULL, FI_ADDR_UNSPEC, 0,
				   UINT32_MAX, request));
}

void tagger_progress(struct tagger *tagger, struct request *awaited, bool sleeps)
{
	struct fi_cq_tagged_entry entries[COMPLETIONS];
	struct fi_cq_err_entry error = {0};
	ssize_t count = sleeps ? fi_cq_sread(tagger->queue, entries, COMPLETIONS, NULL,
					     awaited ? -1 : ROOM_WAIT_MS)
			       : fi_cq_read(tagger->queue, entries, COMPLETIONS);

	if (count == -FI_EAVAIL && fi_cq_readerr(tagger->queue, &error, 0) == 1)
		require(-error.err, "complete");
	if (count != -FI_EAGAIN)
		require(count, "read the queue");
	for (ssize_t i = 0; i < count; i++) {
		struct request *request = entries[i].op_context;

		request->is_busy = false;
		request->tag = entries[i].tag;
		request->length = entries[i].len;
	}
}
