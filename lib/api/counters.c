/* Counters of completions. */
#include "api/handles.h"

static struct endpoint *owner_of(const cci_counter_t *counter)
{
	if (!counter)
		(void)null_argument("the counter");
	return counter && is_usable(counter->endpoint) ? counter->endpoint : NULL;
}

CCI_EXPORT int cci_counter_open(cci_endpoint_t *endpoint, cci_counter_t **counter)
{
	struct endpoint *self = endpoint_from(endpoint);

	if (!self)
		return CCI_EINVAL;
	if (!counter)
		return null_argument("counter");
	endpoint_lock(self);

	cci_status_t status = counter_open(self, counter);

	endpoint_unlock(self);
	return status;
}

CCI_EXPORT int cci_counter_close(cci_counter_t *counter)
{
	struct endpoint *endpoint = owner_of(counter);

	if (!endpoint)
		return CCI_EINVAL;
	endpoint_lock(endpoint);

	bool is_busy = counter->users > 0;

	if (!is_busy)
		counter_close(counter);
	endpoint_unlock(endpoint);
	if (is_busy)
		return error_set(CCI_EBUSY,
				 "an operation, a region or a thread still uses the counter");
	return CCI_SUCCESS;
}

CCI_EXPORT int cci_counter_wait(cci_counter_t *counter, uint64_t threshold,
				const struct timeval *timeout, cci_counts_t *counts)
{
	struct endpoint *endpoint = owner_of(counter);
	uint64_t timeout_ns = NEVER;

	if (!endpoint || duration_from(timeout, &timeout_ns) != CCI_SUCCESS)
		return CCI_EINVAL;
	endpoint_lock(endpoint);

	cci_status_t status = counter_wait(counter, threshold, timeout_ns);

	if (counts)
		*counts = counter->counts;
	endpoint_unlock_politely(endpoint);
	return status;
}

CCI_EXPORT int cci_counter_arm(cci_counter_t *counter, uint64_t threshold, const void *context)
{
	struct endpoint *endpoint = owner_of(counter);

	if (!endpoint)
		return CCI_EINVAL;
	endpoint_lock(endpoint);

	cci_status_t status = counter_arm(counter, threshold, context);

	endpoint_unlock(endpoint);
	return status;
}
