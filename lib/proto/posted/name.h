/* A URI, packed small. It starts with its key: the address, and the id if it has one. */
#ifndef PROTO_POSTED_NAME_H
#define PROTO_POSTED_NAME_H

#include "core/endpoint.h"
#include "core/uri_id.h"

enum {
	NAME_BYTES = 2 * URI_BYTES
};

struct name {
	size_t length;
	uint8_t bytes[NAME_BYTES];
};

/* For a URI that the endpoint can connect to. It may wait for the resolver, so no lock is held. */
cci_status_t name_resolve(struct endpoint *endpoint, const char *uri, struct name *name);
/* For an endpoint's own URI, whose host is an address. False if it is not one. */
bool name_parse(struct endpoint *endpoint, const char *uri, struct name *name);
/* Leaves out the id. */
void name_format(const uint8_t *name, char uri[URI_BYTES]);

struct peer_id name_id(const uint8_t *name);
void name_set_id(struct name *name, struct peer_id id);
/* The key alone, with another id. The functions below need no more than a key. */
struct name name_key(const uint8_t *name, struct peer_id id);

bool name_same(const uint8_t *a, const uint8_t *b);
uint64_t name_hash(const struct siphash_key *secret, const uint8_t *name);
/* The family is AF_UNSPEC for a transport that names itself. */
union cci_ctp_address name_address(const uint8_t *name);

#endif
