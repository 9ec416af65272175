#include "verbs/memory.h"

#include "util/huge.h"
#include "verbs/site.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

static cci_status_t fail_to_register(uint64_t length, const char *purpose, int error)
{
	uint64_t unit = length % MIB == 0 ? MIB : KIB;
	char action[80];

	if (length % KIB)
		(void)snprintf(action, sizeof(action), "register %" PRIu64 " bytes%s", length,
			       purpose);
	else
		(void)snprintf(action, sizeof(action), "register %" PRIu64 " %s%s", length / unit,
			       unit == MIB ? "MiB" : "KiB", purpose);
	if (error == EFAULT)
		return core->fail(CCI_EINVAL,
				  "cannot %s: the memory is not all mapped with those rights",
				  action);
	return fail_to_pin(action, error);
}

cci_status_t slab_open(const struct verbs *verbs, size_t length, unsigned remote_rights,
		       struct slab *slab)
{
	/* A device needs one translation for a huge page, and all of it is pinned anyway. */
	void *bytes = huge_map(length);

	if (!bytes)
		return core->fail_errno(errno, "cannot map the endpoint's buffers");
	/* A fork would copy pinned pages at once. */
	(void)madvise(bytes, length, MADV_DONTFORK);

	struct ibv_mr *region = ibv_reg_mr_iova2(verbs->domain, bytes, length, (uintptr_t)bytes,
						 IBV_ACCESS_LOCAL_WRITE | remote_rights);

	if (!region) {
		int error = errno;

		(void)munmap(bytes, length);
		return fail_to_register(length, " of buffers", error);
	}
	*slab = (struct slab){bytes, length, region};
	return CCI_SUCCESS;
}

void slab_close(const struct slab *slab)
{
	if (!slab->region)
		return;
	(void)ibv_dereg_mr(slab->region);
	(void)munmap(slab->bytes, slab->length);
}

static void pinned_free(struct pinned *pinned)
{
	if (pinned->region)
		(void)ibv_dereg_mr(pinned->region);
	if (pinned->sink)
		(void)ibv_dereg_mr(pinned->sink);
	free(pinned);
}

/* Returns an errno. */
static int register_region(const struct verbs *verbs, void *start, size_t length, int rights,
			   struct pinned *pinned)
{
	unsigned readable = rights & CCI_FLAG_READ ? IBV_ACCESS_REMOTE_READ : 0;
	unsigned writable = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;
	bool peers_write = rights & CCI_FLAG_WRITE;

	pinned->region =
		ibv_reg_mr_iova2(verbs->domain, start, length, (uintptr_t)start,
				 readable | (peers_write ? writable : IBV_ACCESS_LOCAL_WRITE));
	if (!pinned->region && errno == EFAULT && !peers_write) {
		/* The memory may be read-only. */
		pinned->is_read_only = true;
		pinned->region =
			ibv_reg_mr_iova2(verbs->domain, start, length, (uintptr_t)start, readable);
	} else if (pinned->region && verbs->is_iwarp && !peers_write) {
		/* An iWARP read's data comes as a remote write, which the handle must not allow. */
		pinned->sink =
			ibv_reg_mr_iova2(verbs->domain, start, length, (uintptr_t)start, writable);
		return pinned->sink ? 0 : errno;
	}
	return pinned->region ? 0 : errno;
}

cci_status_t memory_pin(struct cci_ctp_endpoint *endpoint, void *start, uint64_t length, int rights,
			struct cci_ctp_pin *pin)
{
	struct pinned *pinned = calloc(1, sizeof(*pinned));

	if (!pinned)
		return core->fail(CCI_ENOMEM, "out of memory for a region");

	int error = register_region(endpoint->state, start, length, rights, pinned);

	if (!pinned->region || error) {
		pinned_free(pinned);
		return fail_to_register(length, "", error);
	}
	*pin = (struct cci_ctp_pin){pinned, pinned->region->rkey, pinned->is_read_only};
	return CCI_SUCCESS;
}

void memory_unpin(struct cci_ctp_endpoint *endpoint, const struct cci_ctp_pin *pin)
{
	(void)endpoint;
	pinned_free(pin->state);
}
