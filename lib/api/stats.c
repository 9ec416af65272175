/* Facts of devices, and counters of endpoints and connections. */
#include "api/handles.h"
#include "core/library.h"

static int hand_over(const cci_stats_t *ours, cci_stats_t *stats, size_t size)
{
	if (!stats)
		return null_argument("stats");
	return copy_out(ours, sizeof(*ours), stats, size);
}

CCI_EXPORT int cci_get_device_facts(cci_device_t *device, cci_device_facts_t *facts, size_t size)
{
	const struct device *found = NULL;
	cci_status_t status = facts ? library_find_device(device, &found) : null_argument("facts");

	if (status != CCI_SUCCESS)
		return status;
	return copy_out(&found->facts, sizeof(found->facts), facts, size);
}

CCI_EXPORT int cci_get_endpoint_stats(cci_endpoint_t *endpoint, cci_stats_t *stats, size_t size)
{
	struct endpoint *self = endpoint_from(endpoint);

	if (!self)
		return CCI_EINVAL;
	endpoint_lock(self);

	cci_stats_t ours = survey_endpoint(self);

	endpoint_unlock(self);
	return hand_over(&ours, stats, size);
}

CCI_EXPORT int cci_get_connection_stats(cci_connection_t *connection, cci_stats_t *stats,
					size_t size)
{
	struct connection *self = connection_from(connection);

	if (!self)
		return CCI_EINVAL;
	endpoint_lock(self->endpoint);

	cci_stats_t ours = survey_connection(self);

	endpoint_unlock(self->endpoint);
	return hand_over(&ours, stats, size);
}
