/* Results on stdout, each flushed at once: rows of a table, or one JSON object a line. */
#ifndef PERF_REPORT_H
#define PERF_REPORT_H

#include <cci/ext.h>

#include "meter.h"

void report_heading(void);
void report_row(const struct meter *meter, const char *transport, const cci_stats_t *counters);

/* The counters may be NULL. */
void report_json(const struct meter *meter, const char *transport, const cci_stats_t *counters);

/* Tells where a server listens. */
void report_uri(const char *uri, bool json);

#endif
