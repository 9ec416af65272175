/* Capabilities and attributes. */
#include "libfabric/info.h"

#define MESSAGE_DIRECTIONS (FI_SEND | FI_RECV)
#define RMA_DIRECTIONS (FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE)
#define DOMAIN_CAPS (FI_LOCAL_COMM | FI_REMOTE_COMM)
#define KIND_CAPS (FI_MSG | FI_TAGGED | FI_RMA | FI_ATOMIC)
#define TRANSMIT_CAPS (KIND_CAPS | FI_SEND | FI_READ | FI_WRITE | FI_FENCE | FI_NAMED_RX_CTX)
#define RECEIVE_CAPS                                                                               \
	(KIND_CAPS | FI_RECV | FI_REMOTE_READ | FI_REMOTE_WRITE | FI_MULTI_RECV | FI_SOURCE |      \
	 FI_DIRECTED_RECV | FI_RMA_EVENT)
#define ALL_ORDERS                                                                                 \
	(FI_ORDER_STRICT | FI_ORDER_RMA_RAR | FI_ORDER_RMA_RAW | FI_ORDER_RMA_WAR |                \
	 FI_ORDER_RMA_WAW | FI_ORDER_ATOMIC_RAR | FI_ORDER_ATOMIC_RAW | FI_ORDER_ATOMIC_WAR |      \
	 FI_ORDER_ATOMIC_WAW)

enum {
	MANY = 65535
};

static uint64_t caps_of(enum fi_ep_type type)
{
	uint64_t messages = FI_MSG | FI_TAGGED | MESSAGE_DIRECTIONS | FI_MULTI_RECV | DOMAIN_CAPS;
	uint64_t memory = FI_RMA | FI_ATOMIC | RMA_DIRECTIONS | FI_FENCE | FI_RMA_EVENT;
	uint64_t addressed = FI_DIRECTED_RECV | FI_SOURCE;

	if (type == FI_EP_DGRAM)
		return messages | addressed;
	return type == FI_EP_MSG ? messages | memory
				 : messages | memory | addressed | FI_NAMED_RX_CTX;
}

static void set_caps(struct fi_info *info, uint64_t caps)
{
	info->caps = caps;
	info->tx_attr->caps = caps & TRANSMIT_CAPS;
	info->rx_attr->caps = caps & RECEIVE_CAPS;
	info->domain_attr->caps = caps & DOMAIN_CAPS;
}

void offer_fill(struct fi_info *info, enum fi_ep_type type, uint32_t version)
{
	size_t longest = type == FI_EP_DGRAM ? CCI_OP_EAGER_BYTES : INT64_MAX;
	size_t ordered = type == FI_EP_DGRAM ? 0 : longest;
	uint64_t order = type == FI_EP_DGRAM ? FI_ORDER_NONE : ALL_ORDERS;
	size_t contexts = type == FI_EP_RDM ? MAX_CONTEXTS : 1;

	*info->tx_attr = (struct fi_tx_attr){.msg_order = order,
					     .inject_size = CCI_OP_INLINE_BYTES,
					     .size = TRANSMIT_QUEUE_SIZE,
					     .iov_limit = IOV_LIMIT,
					     .rma_iov_limit = type != FI_EP_DGRAM};
	*info->rx_attr = (struct fi_rx_attr){
		.msg_order = order, .size = RECEIVE_QUEUE_SIZE, .iov_limit = IOV_LIMIT};
	*info->ep_attr = (struct fi_ep_attr){.type = type,
					     .protocol = FI_PROV_SPECIFIC | 1,
					     .protocol_version = 1,
					     .max_msg_size = longest,
					     .max_order_raw_size = ordered,
					     .max_order_war_size = ordered,
					     .max_order_waw_size = ordered,
					     .mem_tag_format = UINT64_C(0xaaaaaaaaaaaaaaaa),
					     .tx_ctx_cnt = 1,
					     .rx_ctx_cnt = 1};
	*info->domain_attr =
		(struct fi_domain_attr){.threading = FI_THREAD_SAFE,
					.control_progress = FI_PROGRESS_AUTO,
					.data_progress = FI_PROGRESS_AUTO,
					.resource_mgmt = FI_RM_ENABLED,
					.av_type = FI_AV_UNSPEC,
					.mr_mode = version < FI_VERSION(1, 5) ? FI_MR_SCALABLE : 0,
					.mr_key_size = sizeof(uint64_t),
					.cq_data_size = sizeof(uint64_t),
					.cq_cnt = MANY,
					.ep_cnt = MANY,
					.tx_ctx_cnt = MANY,
					.rx_ctx_cnt = MANY,
					.max_ep_tx_ctx = contexts,
					.max_ep_rx_ctx = contexts,
					.max_ep_stx_ctx = MANY,
					.max_ep_srx_ctx = MANY - 1,
					.cntr_cnt = MANY,
					.mr_iov_limit = 1,
					.max_err_data = CM_DATA_BYTES,
					.mr_cnt = 1 << 20};
	set_caps(info, caps_of(type));
}

/* Primary capabilities are given only if asked for, and so is what costs something. */
static uint64_t narrow_caps(uint64_t offered, uint64_t wanted)
{
	uint64_t caps = wanted | (offered & (FI_MULTI_RECV | FI_FENCE | DOMAIN_CAPS));

	if (!(wanted & KIND_CAPS))
		caps |= offered & KIND_CAPS;
	if (caps & (FI_MSG | FI_TAGGED) && !(caps & MESSAGE_DIRECTIONS))
		caps |= MESSAGE_DIRECTIONS;
	if (caps & (FI_RMA | FI_ATOMIC) && !(caps & RMA_DIRECTIONS))
		caps |= RMA_DIRECTIONS;
	return caps;
}

uint64_t offer_caps(const struct fi_info *info)
{
	uint64_t offered = caps_of(info->ep_attr->type);

	return info->caps ? narrow_caps(offered, info->caps) : offered;
}

static bool narrow_transmit(struct fi_tx_attr *ours, const struct fi_tx_attr *wanted)
{
	ours->op_flags = wanted->op_flags;
	return !(wanted->op_flags & ~TRANSMIT_OP_FLAGS) &&
	       !(wanted->msg_order & ~ours->msg_order) && !wanted->comp_order &&
	       wanted->inject_size <= ours->inject_size && wanted->size <= ours->size &&
	       wanted->iov_limit <= ours->iov_limit && wanted->rma_iov_limit <= ours->rma_iov_limit;
}

static bool narrow_receive(struct fi_rx_attr *ours, const struct fi_rx_attr *wanted)
{
	ours->op_flags = wanted->op_flags;
	return !(wanted->op_flags & ~RECEIVE_OP_FLAGS) && !(wanted->msg_order & ~ours->msg_order) &&
	       !wanted->comp_order && wanted->size <= ours->size &&
	       wanted->iov_limit <= ours->iov_limit;
}

static bool narrow_contexts(size_t *ours, size_t wanted, size_t most)
{
	if (wanted)
		*ours = wanted;
	return wanted <= most || wanted == FI_SHARED_CONTEXT;
}

static bool narrow_endpoint(struct fi_info *info, const struct fi_ep_attr *wanted)
{
	struct fi_ep_attr *ours = info->ep_attr;

	if (wanted->mem_tag_format)
		ours->mem_tag_format = wanted->mem_tag_format;
	return (!wanted->type || wanted->type == ours->type) &&
	       (!wanted->protocol || wanted->protocol == ours->protocol) &&
	       wanted->protocol_version <= ours->protocol_version &&
	       wanted->max_msg_size <= ours->max_msg_size &&
	       wanted->max_order_raw_size <= ours->max_order_raw_size &&
	       wanted->max_order_war_size <= ours->max_order_war_size &&
	       wanted->max_order_waw_size <= ours->max_order_waw_size && !wanted->auth_key_size &&
	       narrow_contexts(&ours->tx_ctx_cnt, wanted->tx_ctx_cnt,
			       info->domain_attr->max_ep_tx_ctx) &&
	       narrow_contexts(&ours->rx_ctx_cnt, wanted->rx_ctx_cnt,
			       info->domain_attr->max_ep_rx_ctx);
}

static bool counts_suffice(const struct fi_domain_attr *ours, const struct fi_domain_attr *wanted)
{
	return wanted->cq_data_size <= ours->cq_data_size && wanted->cq_cnt <= ours->cq_cnt &&
	       wanted->ep_cnt <= ours->ep_cnt && wanted->tx_ctx_cnt <= ours->tx_ctx_cnt &&
	       wanted->rx_ctx_cnt <= ours->rx_ctx_cnt &&
	       wanted->max_ep_tx_ctx <= ours->max_ep_tx_ctx &&
	       wanted->max_ep_rx_ctx <= ours->max_ep_rx_ctx &&
	       wanted->max_ep_stx_ctx <= ours->max_ep_stx_ctx &&
	       wanted->max_ep_srx_ctx <= ours->max_ep_srx_ctx &&
	       wanted->cntr_cnt <= ours->cntr_cnt && wanted->mr_iov_limit <= ours->mr_iov_limit &&
	       wanted->mr_cnt <= ours->mr_cnt && wanted->mr_key_size <= ours->mr_key_size;
}

/* Each model that a program may ask for is weaker than ours. BASIC keys and addresses are not. */
static bool narrow_domain(struct fi_domain_attr *ours, const struct fi_domain_attr *wanted)
{
	ours->threading = wanted->threading ? wanted->threading : ours->threading;
	ours->control_progress =
		wanted->control_progress ? wanted->control_progress : ours->control_progress;
	ours->data_progress = wanted->data_progress ? wanted->data_progress : ours->data_progress;
	ours->resource_mgmt = wanted->resource_mgmt ? wanted->resource_mgmt : ours->resource_mgmt;
	ours->av_type = wanted->av_type;
	if (wanted->mr_mode == FI_MR_SCALABLE)
		ours->mr_mode = FI_MR_SCALABLE;
	return (wanted->mr_mode & ~FI_MR_LOCAL) != FI_MR_BASIC && !(wanted->caps & ~ours->caps) &&
	       !wanted->auth_key_size && counts_suffice(ours, wanted);
}

bool offer_narrow(struct fi_info *info, const struct fi_info *hints)
{
	uint64_t wanted = hints->caps | (hints->tx_attr ? hints->tx_attr->caps : 0) |
			  (hints->rx_attr ? hints->rx_attr->caps : 0);

	if (wanted & ~info->caps || (info->ep_attr->type == FI_EP_DGRAM && hints->tx_attr &&
				     hints->tx_attr->op_flags & RELIABLE_LEVELS))
		return false;
	if (wanted)
		set_caps(info, narrow_caps(info->caps, wanted));
	return (!hints->tx_attr || narrow_transmit(info->tx_attr, hints->tx_attr)) &&
	       (!hints->rx_attr || narrow_receive(info->rx_attr, hints->rx_attr)) &&
	       (!hints->ep_attr || narrow_endpoint(info, hints->ep_attr)) &&
	       (!hints->domain_attr || narrow_domain(info->domain_attr, hints->domain_attr));
}

bool offer_covers(const struct fi_info *info)
{
	struct fi_tx_attr transmit;
	struct fi_rx_attr receive;
	struct fi_ep_attr endpoint;
	struct fi_domain_attr domain;
	struct fi_info ours = {.tx_attr = &transmit,
			       .rx_attr = &receive,
			       .ep_attr = &endpoint,
			       .domain_attr = &domain};

	if (!info || !info->ep_attr || info->ep_attr->type < FI_EP_MSG ||
	    info->ep_attr->type > FI_EP_RDM)
		return false;
	offer_fill(&ours, info->ep_attr->type, provider.fi_version);
	return offer_narrow(&ours, info);
}
