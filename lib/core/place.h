/* Where on this host an endpoint binds, and which address it tells its peers. */
#ifndef CORE_PLACE_H
#define CORE_PLACE_H

#include "core/host.h"
#include "sys/interfaces.h"

enum {
	PLACE_MIN_MTU = 576,
	PLACE_MAX_MTU = 65536
};

struct place {
	const struct interface *interface;
	union cci_ctp_address bound; /* may be a wildcard; the port is 0 */
	union cci_ctp_address advertised;
	uint32_t mtu;
};

/*
 * These give EADDRNOTAVAIL if this host has no such place, ENETDOWN if its interface is down, or
 * ENOMEM. A failure may leave the place as it was.
 */

/* Of a name's addresses, takes one of this host's, of the preferred family if it can. */
cci_status_t place_at_host(const struct interfaces *interfaces, const struct host *host,
			   sa_family_t preferred, struct place *place);
/* A NULL name means the default route's interface, or else loopback. */
cci_status_t place_at_interface(const struct interfaces *interfaces, const char *name,
				struct place *place);

#endif
