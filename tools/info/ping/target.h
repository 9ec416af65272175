/* What a URI leads to. The library is the judge of its form. */
#ifndef PING_TARGET_H
#define PING_TARGET_H

#include "core/resolver.h"

enum {
	TARGET_SCHEME_BYTES = 40
};

struct target {
	char scheme[TARGET_SCHEME_BYTES]; /* in lower case; empty if there is none */
	const char *place;		  /* what follows it */
	bool takes_udp, takes_tcp, takes_verbs;
	struct resolved addresses; /* none unless it takes UDP or TCP */
};

/* False, with the cause in error_last, if its host does not resolve. */
bool target_read(const char *uri, struct target *target);
/* The one that an endpoint of this family would take. */
const union cci_ctp_address *target_address(const struct target *target, sa_family_t family);

#endif
