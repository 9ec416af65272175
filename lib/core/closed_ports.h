/*
 * The ports of the endpoints that this process has just closed. A new child holds copies of their
 * sockets until it has run its fork handler or called exec, and nothing can take a UDP port from
 * it. The library's lock is held for all of these.
 */
#ifndef CORE_CLOSED_PORTS_H
#define CORE_CLOSED_PORTS_H

#include <stdint.h>

void closed_ports_add(uint16_t port);
void closed_ports_remove(uint16_t port);
/* How long it is worth waiting for the port if it is in use; 0 for most. */
uint64_t closed_ports_patience_ns(uint16_t port);

#endif
