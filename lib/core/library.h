/* The process-wide state: nested init, the catalog, the open endpoints, fork and exit. */
#ifndef CORE_LIBRARY_H
#define CORE_LIBRARY_H

#include "core/catalog.h"
#include "core/frame.h"

struct endpoint;

cci_status_t library_init(void);
cci_status_t library_finalize(void);
/* Delivers what the open endpoints have queued, and closes their connections. Frees nothing. */
void library_exit(void);

/* These give ENODEV before init. A NULL device is the default one. */
cci_status_t library_catalog(const struct catalog **catalog);
cci_status_t library_find_device(cci_device_t *wanted, const struct device **device);

cci_status_t library_open_endpoint(cci_device_t *device, const char *service,
				   const struct protocol *protocol, int flags, bool with_handle,
				   struct endpoint **endpoint);
cci_status_t library_close_endpoint(const struct endpoint *endpoint);

cci_status_t library_open_group(bool with_handle, struct cci_group **group);
cci_status_t library_close_group(struct cci_group *group);
cci_status_t library_set_group(struct endpoint *endpoint, struct cci_group *group);

#endif
