/* The keys of a device's section that only reach the program. */
#ifndef INFO_UNUSED_KEYS_H
#define INFO_UNUSED_KEYS_H

#include <cci/ext.h>

/* Calls back once for each, in the file's order. */
void unused_keys_visit(cci_device_t *device, void (*visit)(const char *key, void *context),
		       void *context);

#endif
