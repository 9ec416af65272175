/* What a key_file means for a device. */
#ifndef CORE_PRIVACY_H
#define CORE_PRIVACY_H

#include "core/config.h"
#include "core/device.h"
#include "core/loader.h"

static inline bool privacy_is_on(cci_device_t *device)
{
	return ((const struct device *)device)->crypto != NULL;
}

/* Checks the key, if there is one, and takes from an auto device what must not go with it. */
cci_status_t privacy_apply(struct device *device, const struct config *config,
			   struct loader *loader);

/* For when a variable asks for a key: no endpoint may then reach a network without one. */
bool privacy_take_down_if_clear(struct device *device, const char *key_variable,
				struct arena *arena);

#endif
