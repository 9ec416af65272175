/* The two forms of cci-info --system. */
#ifndef INFO_SYSTEM_REPORT_H
#define INFO_SYSTEM_REPORT_H

#include "system/host.h"

void system_text_report(const struct host *host);
void system_json_report(const struct host *host);

#endif
