/* From a URI to the ways of reaching it. It may wait for the resolver, so no lock may be held. */
#ifndef CORE_ROUTE_H
#define CORE_ROUTE_H

#include "core/dial.h"

/* Fills in the call's ways, of which there is at least one. Gives EINVAL or EADDRNOTAVAIL. */
cci_status_t route_find(struct endpoint *endpoint, const char *uri, struct connect_call *call);

#endif
