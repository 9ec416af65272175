/* auto as the catalog sees it: a transport with no operations and the keys of its members. */
#ifndef CORE_AUTO_SETTINGS_H
#define CORE_AUTO_SETTINGS_H

#include "core/config.h"
#include "core/device.h"
#include "core/loader.h"

/* Makes it from the plugins that are loaded. ENODEV if those are not enough. */
cci_status_t auto_make_transport(const struct loader *loader, const struct cci_ctp **transport);

/* Gives each member its values. Does nothing to a device of another transport. */
cci_status_t auto_fill_device(struct device *device, const struct config *config);

#endif
