/* Memory for RMA and atomics. */
#include "api/handles.h"

#include <inttypes.h>

static cci_status_t check_extent(const void *start, uint64_t length, cci_rma_handle_t **rma_handle)
{
	if (!start || !rma_handle)
		return null_argument(start ? "rma_handle" : "the region's start");
	if (!length || length > UINTPTR_MAX - (uintptr_t)start)
		return error_set(CCI_EINVAL, "the region is empty or runs past the end of memory");
	return CCI_SUCCESS;
}

CCI_EXPORT int cci_rma_register(cci_endpoint_t *endpoint, void *start, uint64_t length, int flags,
				cci_rma_handle_t **rma_handle)
{
	struct endpoint *self = endpoint_from(endpoint);

	TRACE_CALL("cci_rma_register: endpoint %p, %" PRIu64 " bytes at %p, flags %#x",
		   (const void *)endpoint, length, start, (unsigned)flags);
	if (!self)
		return CCI_EINVAL;
	if (check_extent(start, length, rma_handle) != CCI_SUCCESS)
		return CCI_EINVAL;
	return region_register(self, start, length, flags & (CCI_FLAG_READ | CCI_FLAG_WRITE),
			       rma_handle);
}

CCI_EXPORT int cci_rma_deregister(cci_endpoint_t *endpoint, cci_rma_handle_t *rma_handle)
{
	struct endpoint *self = endpoint_from(endpoint);

	TRACE_CALL("cci_rma_deregister: endpoint %p, handle %p", (const void *)endpoint,
		   (const void *)rma_handle);
	if (!self)
		return CCI_EINVAL;
	if (!rma_handle)
		return null_argument("the handle");
	endpoint_lock(self);

	cci_status_t status = region_deregister(self, rma_handle);

	endpoint_unlock(self);
	return status;
}

CCI_EXPORT int cci_rma_expose(cci_endpoint_t *endpoint, const cci_region_t *region,
			      cci_rma_handle_t **rma_handle)
{
	struct endpoint *self = endpoint_from(endpoint);

	TRACE_CALL("cci_rma_expose: endpoint %p", (const void *)endpoint);
	if (!self)
		return CCI_EINVAL;
	if (!region)
		return null_argument("the region");

	cci_status_t status = check_size(region, region->size, sizeof(*region), "cci_region_t");

	if (status == CCI_SUCCESS)
		status = check_extent(region->start, region->length, rma_handle);
	if (status == CCI_SUCCESS)
		status = check_counter(region->counter, self);
	if (status != CCI_SUCCESS)
		return status;
	if (region->flags & ~(CCI_FLAG_READ | CCI_FLAG_WRITE))
		return error_set(CCI_EINVAL, "a region's flags are READ and WRITE, not %#x",
				 (unsigned)region->flags);
	endpoint_lock(self);
	status = region_expose(self, region, rma_handle);
	endpoint_unlock(self);
	return status;
}

CCI_EXPORT uint64_t cci_rma_key(cci_rma_handle_t *rma_handle)
{
	return rma_handle ? handle_read(rma_handle).key : 0;
}
