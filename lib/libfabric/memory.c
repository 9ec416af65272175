#include "libfabric/memory.h"

#include "libfabric/cntr.h"

#define ALL_ACCESS (FI_SEND | FI_RECV | FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE)

struct region {
	struct fid_mr fid;
	struct domain *domain;
	struct iovec extent;
	int rights;
	struct cntr *cntr;
	struct list member; /* if peers may reach it */
	struct table_entry key;
	struct list exposures;
};

struct exposure {
	struct list with_region, with_port;
	struct port *port;
	cci_rma_handle_t *handle;
};

static int expose(struct region *region, struct port *port)
{
	struct cntr *cntr = region->cntr ? region->cntr : port->remote_writes;
	cci_region_t request = {.size = sizeof(request),
				.flags = region->rights,
				.start = region->extent.iov_base,
				.length = region->extent.iov_len,
				.key = memory_key(region->fid.key)};
	int result = cntr ? cntr_join(cntr, port, &request.counter) : 0;

	if (result)
		return result;

	struct exposure *exposure = malloc(sizeof(*exposure));
	int status =
		exposure ? cci_rma_expose(port->endpoint, &request, &exposure->handle) : CCI_ENOMEM;

	if (status != CCI_SUCCESS) {
		free(exposure);
		return provider_fail(status);
	}
	exposure->port = port;
	list_append(&region->exposures, &exposure->with_region);
	list_append(&port->exposures, &exposure->with_port);
	return 0;
}

static void conceal(struct exposure *exposure)
{
	(void)cci_rma_deregister(exposure->port->endpoint, exposure->handle);
	list_remove(&exposure->with_region);
	list_remove(&exposure->with_port);
	free(exposure);
}

int memory_join(struct port *port)
{
	int result = 0;

	LIST_FOR_EACH (node, &port->domain->regions)
		result = result ? result : expose(CONTAINER_OF(node, struct region, member), port);
	return result;
}

void memory_leave(struct port *port)
{
	LIST_FOR_EACH (node, &port->exposures)
		conceal(CONTAINER_OF(node, struct exposure, with_port));
}

/* A region has one counter, so a domain binds them to its regions or to its endpoints. */
int memory_count_on(struct port *port, struct cntr *cntr)
{
	struct domain *domain = port->domain;

	if (cntr && (domain->counted_regions || port->remote_writes))
		return -FI_ENOSYS;
	domain->counted_ports += cntr != NULL;
	domain->counted_ports -= port->remote_writes != NULL;
	port->remote_writes = cntr;
	memory_leave(port);
	return memory_join(port);
}

static int expose_everywhere(struct region *region)
{
	int result = 0;

	LIST_FOR_EACH (node, &region->domain->ports)
		result = result ? result : expose(region, CONTAINER_OF(node, struct port, member));
	return result;
}

static void conceal_everywhere(struct region *region)
{
	LIST_FOR_EACH (node, &region->exposures)
		conceal(CONTAINER_OF(node, struct exposure, with_region));
}

static int close_region(struct fid *fid)
{
	struct region *region = (struct region *)fid;
	struct domain *domain = region->domain;

	pthread_mutex_lock(&domain->lock);
	conceal_everywhere(region);
	table_remove(&domain->keys, &region->key);
	list_remove(&region->member);
	if (region->cntr) {
		domain->counted_regions--;
		atomic_fetch_sub(&region->cntr->users, 1);
	}
	pthread_mutex_unlock(&domain->lock);
	atomic_fetch_sub(&domain->users, 1);
	free(region);
	return 0;
}

static int bind_region(struct fid *fid, struct fid *other, uint64_t flags)
{
	struct region *region = (struct region *)fid;
	struct cntr *cntr = (struct cntr *)other;
	int result = -FI_ENOSYS;

	if (other->fclass != FI_CLASS_CNTR || flags != FI_REMOTE_WRITE)
		return result;
	if (cntr->domain != region->domain || region->cntr)
		return -FI_EINVAL;
	pthread_mutex_lock(&region->domain->lock);
	if (!region->domain->counted_ports) {
		region->cntr = cntr;
		region->domain->counted_regions++;
		atomic_fetch_add(&cntr->users, 1);
		conceal_everywhere(region);
		result = list_is_linked(&region->member) ? expose_everywhere(region) : 0;
	}
	pthread_mutex_unlock(&region->domain->lock);
	return result;
}

/* A region is enabled from the start. */
static int control(struct fid *fid, int command, void *argument)
{
	return command == FI_ENABLE ? 0 : -FI_ENOSYS;
}

static struct fi_ops fid_ops =
	FID_OPS(.close = close_region, .bind = bind_region, .control = control);

static int publish(struct region *region)
{
	struct domain *domain = region->domain;
	int result = -FI_ENOKEY;

	pthread_mutex_lock(&domain->lock);
	if (!table_find(&domain->keys, region->key.key)) {
		table_insert(&domain->keys, &region->key);
		list_append(&domain->regions, &region->member);
		result = expose_everywhere(region);
	}
	pthread_mutex_unlock(&domain->lock);
	return result;
}

static int register_described(struct fid *fid, const struct fi_mr_attr *attr, uint64_t flags,
			      struct fid_mr **made)
{
	struct domain *domain = (struct domain *)fid;

	if (flags & ~FI_RMA_EVENT)
		return -FI_EBADFLAGS;
	if (!attr || attr->iov_count != 1 || attr->access & ~ALL_ACCESS || attr->offset)
		return -FI_EINVAL;
	if (domain->fabric->fid.api_version >= FI_VERSION(1, 5) && attr->auth_key_size)
		return -FI_ENOSYS;

	int rights = (attr->access & FI_REMOTE_READ ? CCI_FLAG_READ : 0) |
		     (attr->access & FI_REMOTE_WRITE ? CCI_FLAG_WRITE : 0);

	if (rights && attr->requested_key == FI_KEY_NOTAVAIL)
		return -FI_EKEYREJECTED;

	struct region *region = calloc(1, sizeof(*region));

	if (!region)
		return -FI_ENOMEM;
	region->fid = (struct fid_mr){
		{FI_CLASS_MR, attr->context, &fid_ops}, region, attr->requested_key};
	region->domain = domain;
	region->extent = *attr->mr_iov;
	region->rights = rights;
	region->key.key = attr->requested_key;
	list_init(&region->exposures);
	atomic_fetch_add(&domain->users, 1);

	int result = rights && region->extent.iov_len ? publish(region) : 0;

	if (result)
		(void)close_region(&region->fid.fid);
	else
		*made = &region->fid;
	return result;
}

static int register_parts(struct fid *fid, const struct iovec *parts, size_t count, uint64_t access,
			  uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **made,
			  void *context)
{
	return register_described(fid,
				  &(struct fi_mr_attr){.mr_iov = parts,
						       .iov_count = count,
						       .access = access,
						       .offset = offset,
						       .requested_key = key,
						       .context = context},
				  flags, made);
}

static int register_buffer(struct fid *fid, const void *start, size_t length, uint64_t access,
			   uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **made,
			   void *context)
{
	return register_parts(fid, &(struct iovec){(void *)start, length}, 1, access, offset, key,
			      flags, made, context);
}

struct fi_ops_mr memory_ops = {sizeof(struct fi_ops_mr), register_buffer, register_parts,
			       register_described};
