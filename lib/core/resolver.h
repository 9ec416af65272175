/* Turns a host into addresses. It may wait for DNS, so no lock may be held. */
#ifndef CORE_RESOLVER_H
#define CORE_RESOLVER_H

#include "core/host.h"

enum {
	RESOLVER_MAX_ADDRESSES = 32
};

struct resolved {
	size_t count;
	union cci_ctp_address addresses[RESOLVER_MAX_ADDRESSES];
};

/* Gives at least one address, or EADDRNOTAVAIL or ENOMEM. A zone becomes the scope id. */
cci_status_t resolver_look_up(const struct host *host, struct resolved *resolved);

#endif
