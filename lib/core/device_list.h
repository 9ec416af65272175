/* Makes devices from their settings and keeps them in the order of cci_get_devices. */
#ifndef CORE_DEVICE_LIST_H
#define CORE_DEVICE_LIST_H

#include "core/config.h"
#include "core/device.h"
#include "core/loader.h"
#include "sys/interfaces.h"

struct device_list {
	struct loader *loader;
	cci_device_t **devices; /* ends in NULL */
	uint32_t *ranks;
	size_t count;
	const char *default_origin; /* what asked for the first device to be the default */
};

cci_status_t device_list_start(struct loader *loader, size_t capacity, struct device_list *list);

/* One that cannot work is added as down, with a warning, unless discovered.
 */
cci_status_t device_list_add(struct device_list *list, struct config *config,
			     const struct interfaces *interfaces);

/* Moves the first device that is up to the front, where the default stands. */
void device_list_finish(struct device_list *list);

#endif
