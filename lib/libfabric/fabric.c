#include "libfabric/fabric.h"
#include "libfabric/cntr.h"
#include "libfabric/cq.h"
#include "libfabric/eq.h"
#include "libfabric/info.h"
#include "libfabric/passive.h"

static int close_fabric(struct fid *fid)
{
	struct fabric *fabric = (struct fabric *)fid;

	if (atomic_load(&fabric->users))
		return -FI_EBUSY;
	free(fabric);
	return 0;
}

static int try_one(struct fid *fid)
{
	switch (fid->fclass) {
	case FI_CLASS_CQ:
		return cq_try_wait((struct cq *)fid);
	case FI_CLASS_EQ:
		return eq_try_wait((struct eq *)fid);
	case FI_CLASS_CNTR:
		return cntr_try_wait((struct cntr *)fid);
	default:
		return -FI_EINVAL;
	}
}

static int try_wait(struct fid_fabric *fabric, struct fid **fids, int count)
{
	int result = 0;

	for (int i = 0; i < count && !result; i++)
		result = try_one(fids[i]);
	return result;
}

static int open_domain_with_flags(struct fid_fabric *fabric, struct fi_info *info,
				  struct fid_domain **domain, uint64_t flags, void *context)
{
	return flags ? -FI_EBADFLAGS : domain_open(fabric, info, domain, context);
}

static struct fi_ops fid_ops =
	FID_OPS(.close = close_fabric, REFUSED(fi_ops, bind), REFUSED(fi_ops, control));

static struct fi_ops_fabric fabric_ops = {
	.size = sizeof(struct fi_ops_fabric),
	.domain = domain_open,
	.passive_ep = passive_open,
	.eq_open = eq_open,
	REFUSED(fi_ops_fabric, wait_open),
	.trywait = try_wait,
	.domain2 = open_domain_with_flags,
};

bool fabric_is_ours(const struct fid *fid)
{
	return fid->ops == &fid_ops;
}

static cci_device_t *device_named(const char *wanted)
{
	cci_device_t *const *devices = NULL;
	char name[FI_PATH_MAX];

	if (!wanted || !provider_start() || cci_get_devices(&devices) != CCI_SUCCESS)
		return NULL;
	for (; *devices; devices++) {
		info_fabric_name(*devices, name);
		if (strcmp(name, wanted) == 0)
			break;
	}
	return *devices;
}

int fabric_open(struct fi_fabric_attr *attr, struct fid_fabric **made, void *context)
{
	cci_device_t *device = device_named(attr->name);
	struct naming naming;

	if (!device || !naming_of(device, &naming))
		return -FI_ENODATA;

	struct fabric *fabric = calloc(1, sizeof(*fabric));

	if (!fabric)
		return -FI_ENOMEM;
	fabric->fid = (struct fid_fabric){
		{FI_CLASS_FABRIC, context, &fid_ops}, &fabric_ops, attr->api_version};
	fabric->naming = naming;
	*made = &fabric->fid;
	return 0;
}
