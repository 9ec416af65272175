/* Prints datagrams, for working out why a seed fails. */
#ifndef SIM_TRACE_H
#define SIM_TRACE_H

#include "host.h"

void trace_datagram(const struct datagram *datagram, bool lost);

#endif
