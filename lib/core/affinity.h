/* Starts an endpoint's threads on the CPUs that its device asks for. */
#ifndef CORE_AFFINITY_H
#define CORE_AFFINITY_H

#include "core/device.h"
#include "core/progress.h"

cci_status_t affinity_start_threads(const struct device *device,
				    const struct progress_plugin *threads,
				    struct progress_client client, struct progress **progress);

#endif
