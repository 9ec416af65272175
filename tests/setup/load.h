/* Loads a catalog with stub plugins. What these return lasts until the next load. */
#ifndef SETUP_LOAD_H
#define SETUP_LOAD_H

#include "core/catalog.h"
#include "fixture.h"
#include "sys/error.h"

/* Lines 1 to 3 of a file. */
#define LOOPBACK_DEVICE "[local]\ntransport = sock\nip = 127.0.0.1\n"

extern struct catalog *catalog;
extern const char *logged; /* during the last load */

/* Its tests start with the stubs sock and progress in plugins/, which is CCI_PLUGIN_PATH. */
TCase *load_case(const char *name);

/* With the environment as it is. */
cci_status_t load(void);
/* With the text in test.ini, which becomes CCI_CONFIG. */
cci_status_t load_text(const char *text);
/* The same, but it must succeed with no warning. Returns the default device. */
const struct device *load_quietly(const char *text);

const struct device *device_at(int index);
/* As "a b c". */
const char *device_names(void);
/* As "a=1|b=2". */
const char *joined_arguments(const struct device *device);
cci_setting_t *find_setting(cci_setting_t *const *settings, const char *key);
/* As a URI of sock, with the address's own port. */
const char *uri_of(const union cci_ctp_address *address);

#endif
