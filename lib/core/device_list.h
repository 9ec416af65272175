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
	uint32_t *priorities;
	size_t count;
	cci_device_t
		*marked; /* of those with default = yes: the first that is up, else the first */
};

cci_status_t device_list_start(struct loader *loader, size_t capacity, struct device_list *list);

/* One that cannot work is added as down, with a warning, unless discovered.
 */
cci_status_t device_list_add(struct device_list *list, struct config *config,
			     const struct interfaces *interfaces);

/* Adds a marked device that is down, in the place of one that its transport could not make. */
cci_status_t device_list_add_missing_default(struct device_list *list, const char *name,
					     cci_transport_t *transport, const char *origin);

/* Whether a setting has said which device is the default. */
bool device_list_has_asked_default(const struct device_list *list);

/* Moves the default to the front. It is one that is down if no other may stand in for that. */
void device_list_finish(struct device_list *list);

#endif
