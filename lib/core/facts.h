/* What a device can do, and how fast it is likely to be. */
#ifndef CORE_FACTS_H
#define CORE_FACTS_H

#include "core/device.h"
#include "sys/interfaces.h"
#include "util/arena.h"

/* Asks the device's transports, which may find that it is down. Fails only with ENOMEM. */
cci_status_t facts_gather(struct device *device, struct arena *arena,
			  const struct interface_hardware *hardware);

#endif
