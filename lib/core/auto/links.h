/* An auto endpoint's transports, and the ways over them to a cci:// URI. */
#ifndef CORE_AUTO_LINKS_H
#define CORE_AUTO_LINKS_H

#include "core/auto/query.h"
#include "core/dial.h"
#include "core/endpoint.h"

/* Opens the members and makes the URI. The caller closes what a failure leaves open. */
cci_status_t auto_open_links(struct endpoint *endpoint, const struct endpoint_plan *plan);

/* Adds the routes to the peer, best first. It needs no lock. */
void auto_add_routes(struct endpoint *endpoint, const union cci_ctp_address *peer,
		     const struct query *query, struct connect_call *call);

#endif
