/* A URI, packed small, with the part by which its endpoint is recognised set apart. */
#ifndef PROTO_POSTED_NAME_H
#define PROTO_POSTED_NAME_H

#include "core/endpoint.h"

enum {
	NAME_BYTES = 2 * URI_BYTES
};

/* Its first byte is the length of its identity, which follows. */
struct name {
	size_t length;
	uint8_t bytes[NAME_BYTES];
};

/* For a URI that the endpoint can connect to. It may wait for the resolver, so no lock is held. */
cci_status_t name_resolve(struct endpoint *endpoint, const char *uri, struct name *name);
/* For an endpoint's own URI, whose host is an address. False if it is not one. */
bool name_parse(struct endpoint *endpoint, const char *uri, struct name *name);
void name_format(const uint8_t *name, char uri[URI_BYTES]);

/* These look at the identity alone. */
static inline size_t name_identity_bytes(const uint8_t *name)
{
	return 1 + (size_t)name[0];
}

static inline int name_compare(const uint8_t *a, const uint8_t *b)
{
	return a[0] == b[0] ? memcmp(a, b, name_identity_bytes(a)) : a[0] - b[0];
}

static inline uint64_t name_hash(const struct siphash_key *secret, const uint8_t *name)
{
	return siphash(secret, name, name_identity_bytes(name));
}

#endif
