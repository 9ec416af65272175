/* What a key_file means for a device. */
#ifndef CORE_PRIVACY_H
#define CORE_PRIVACY_H

#include "core/config.h"
#include "core/device.h"
#include "core/loader.h"

/* Checks the key, if there is one, and takes from an auto device what must not go with it. */
cci_status_t privacy_apply(struct device *device, const struct config *config,
			   struct loader *loader);

#endif
