/* The two addresses that a datagram travels between. */
#ifndef SOCK_PATH_H
#define SOCK_PATH_H

#include "sys/address.h"

struct path {
	union cci_ctp_address remote;
	/* What a wildcard socket must send from: IPv4 in the first bytes. Zeros leave it to the
	 * host. */
	struct in6_addr local;
	uint32_t local_scope; /* the interface, if that address is link-local */
	/* Unreliable data is not resent in smaller pieces, so IP must cut what is too large. */
	bool may_fragment;
};

static inline bool address_equal(const union cci_ctp_address *a, const union cci_ctp_address *b)
{
	if (a->any.sa_family != b->any.sa_family)
		return false;
	if (a->any.sa_family == AF_INET)
		return a->v4.sin_port == b->v4.sin_port &&
		       a->v4.sin_addr.s_addr == b->v4.sin_addr.s_addr;
	return a->v6.sin6_port == b->v6.sin6_port &&
	       IN6_ARE_ADDR_EQUAL(&a->v6.sin6_addr, &b->v6.sin6_addr);
}

static inline bool path_equal(const struct path *a, const struct path *b)
{
	return address_equal(&a->remote, &b->remote) && IN6_ARE_ADDR_EQUAL(&a->local, &b->local) &&
	       a->may_fragment == b->may_fragment;
}

/* The bytes of IP and UDP header before each datagram. */
static inline uint32_t address_overhead(const union cci_ctp_address *address)
{
	struct in_addr v4;

	return address_as_v4(address, &v4) ? 28 : 48;
}

enum {
	ADDRESS_KEY_BYTES = 18
};

/* The address and port as plain bytes, to hash. */
static inline void address_key(const union cci_ctp_address *address, uint8_t key[ADDRESS_KEY_BYTES])
{
	memset(key, 0, ADDRESS_KEY_BYTES);
	memcpy(key, &address->v4.sin_port, 2);
	if (address->any.sa_family == AF_INET)
		memcpy(key + 2, &address->v4.sin_addr, 4);
	else
		memcpy(key + 2, &address->v6.sin6_addr, 16);
}

#endif
