/* The round trip and path MTU of an open ping connection. */
#ifndef PING_MEASURE_H
#define PING_MEASURE_H

#include "finding.h"

#include <cci/ext.h>

/* False, with a cause, if the connection fails meanwhile. */
bool measure(cci_connection_t *connection, uint64_t timeout_ns, struct finding *finding);

#endif
