#include "libfabric/domain.h"

#include "libfabric/av.h"
#include "libfabric/calls.h"
#include "libfabric/cntr.h"
#include "libfabric/cq.h"
#include "libfabric/info.h"
#include "libfabric/memory.h"

static int close_domain(struct fid *fid)
{
	struct domain *domain = (struct domain *)fid;

	if (atomic_load(&domain->users))
		return -FI_EBUSY;
	atomic_fetch_sub(&domain->fabric->users, 1);
	table_destroy(&domain->keys);
	pthread_mutex_destroy(&domain->lock);
	free(domain);
	return 0;
}

static int open_endpoint_with_flags(struct fid_domain *domain, struct fi_info *info,
				    struct fid_ep **ep, uint64_t flags, void *context)
{
	return flags ? -FI_EBADFLAGS : ep_open(domain, info, ep, context);
}

static struct fi_ops fid_ops =
	FID_OPS(.close = close_domain, REFUSED(fi_ops, bind), REFUSED(fi_ops, control));

static struct fi_ops_domain domain_ops = {
	.size = sizeof(struct fi_ops_domain),
	.av_open = av_open,
	.cq_open = cq_open,
	.endpoint = ep_open,
	.scalable_ep = ep_open_scalable,
	.cntr_open = cntr_open,
	REFUSED(fi_ops_domain, poll_open),
	.stx_ctx = ep_open_shared_transmit,
	.srx_ctx = ep_open_shared_receive,
	.query_atomic = atomics_query,
	REFUSED(fi_ops_domain, query_collective),
	.endpoint2 = open_endpoint_with_flags,
};

bool domain_is_ours(const struct fid *fid)
{
	return fid->ops == &fid_ops;
}

int domain_open(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **made,
		void *context)
{
	struct fabric *owner = (struct fabric *)fabric;

	if (!offer_covers(info) || !info->domain_attr ||
	    (info->domain_attr->name &&
	     strcmp(info->domain_attr->name, owner->naming.device->name) != 0))
		return -FI_EINVAL;

	struct domain *domain = calloc(1, sizeof(*domain));

	if (!domain || !table_init(&domain->keys, UINT64_C(0x9e3779b97f4a7c15))) {
		free(domain);
		return -FI_ENOMEM;
	}
	domain->fid =
		(struct fid_domain){{FI_CLASS_DOMAIN, context, &fid_ops}, &domain_ops, &memory_ops};
	domain->fabric = owner;
	domain->naming = owner->naming;
	pthread_mutex_init(&domain->lock, NULL);
	list_init(&domain->ports);
	list_init(&domain->regions);
	atomic_fetch_add(&owner->users, 1);
	*made = &domain->fid;
	return 0;
}
