/* The id= that ends the URI in an event's details, and singles out one endpoint at the address. */
#ifndef CORE_URI_ID_H
#define CORE_URI_ID_H

#include <cci/ctp.h>

enum {
	URI_ID_DIGITS = 40,
	URI_ID_BYTES = sizeof("?id=") - 1 + URI_ID_DIGITS,
	URI_WITH_ID_BYTES = CCI_CTP_URI_BYTES + URI_ID_BYTES
};

/* A part that is 0 stands for any. */
struct peer_id {
	uint64_t identity;    /* public, and the same for all its peers */
	uint64_t fingerprint; /* of the secret that it has shown to this endpoint */
};

struct uri_id {
	struct peer_id peer;
	uint32_t issuer; /* the endpoint to which the fingerprint means something */
};

/* Gives the URI without its id, which may be in the buffer. The id is all 0 if there is none. */
const char *uri_id_split(const char *uri, char buffer[URI_WITH_ID_BYTES], struct uri_id *id);
/* The URI has room for URI_ID_BYTES more. */
void uri_id_append(char *uri, struct uri_id id);

#endif
