/* The devices of a host that has no config file. */
#ifndef CORE_DISCOVERY_H
#define CORE_DISCOVERY_H

#include "core/device_list.h"
#include "core/loader.h"

/* One for each transport and usable interface: the default route's first, and loopback last. */
cci_status_t discovery_list_devices(struct loader *loader, const struct interfaces *interfaces,
				    struct device_list *list);

#endif
