/* What cci_init finds: the plugins and the devices. Constant once loaded. */
#ifndef CORE_CATALOG_H
#define CORE_CATALOG_H

#include "core/device.h"
#include "core/progress.h"

struct catalog;

/* Reads the environment and the config file. A failure is also written to stderr. */
cci_status_t catalog_load(const struct cci_ctp_core *core, struct catalog **catalog);
void catalog_free(struct catalog *catalog);

/* Both lists end in NULL. Each device is the public member of a struct device. */
cci_device_t *const *catalog_devices(const struct catalog *catalog);
cci_transport_t *const *catalog_transports(const struct catalog *catalog);

const struct progress_plugin *catalog_progress(const struct catalog *catalog);

#endif
