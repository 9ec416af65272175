/* IPv4 and IPv6 socket addresses as values. */
#ifndef SYS_ADDRESS_H
#define SYS_ADDRESS_H

#include <cci/ctp.h>
#include <string.h>

enum {
	ADDRESS_TEXT_BYTES = INET6_ADDRSTRLEN,
	ADDRESS_MAPPED_OFFSET = 12 /* of the IPv4 address within ::ffff:a.b.c.d */
};

static inline socklen_t address_length(const union cci_ctp_address *address)
{
	return address->any.sa_family == AF_INET ? sizeof(address->v4) : sizeof(address->v6);
}

static inline uint16_t address_port(const union cci_ctp_address *address)
{
	return ntohs(address->any.sa_family == AF_INET6 ? address->v6.sin6_port
							: address->v4.sin_port);
}

static inline void address_set_port(union cci_ctp_address *address, uint16_t port)
{
	if (address->any.sa_family == AF_INET6)
		address->v6.sin6_port = htons(port);
	else
		address->v4.sin_port = htons(port);
}

static inline bool address_is_wildcard(const union cci_ctp_address *address)
{
	if (address->any.sa_family == AF_INET6)
		return IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
	return address->v4.sin_addr.s_addr == htonl(INADDR_ANY);
}

/* Whether it is IPv4 on the wire, mapped or not. If so, gives the address. */
static inline bool address_as_v4(const union cci_ctp_address *address, struct in_addr *v4)
{
	if (address->any.sa_family == AF_INET)
		*v4 = address->v4.sin_addr;
	else if (IN6_IS_ADDR_V4MAPPED(&address->v6.sin6_addr))
		memcpy(v4, &address->v6.sin6_addr.s6_addr[ADDRESS_MAPPED_OFFSET], sizeof(*v4));
	else
		return false;
	return true;
}

static inline bool address_is_group(const union cci_ctp_address *address)
{
	struct in_addr v4;

	return address_as_v4(address, &v4) ? IN_MULTICAST(ntohl(v4.s_addr))
					   : IN6_IS_ADDR_MULTICAST(&address->v6.sin6_addr);
}

/* Returns false for NULL and for other families. IPv4-mapped addresses become IPv4. */
bool address_from_sockaddr(const struct sockaddr *from, union cci_ctp_address *address);
union cci_ctp_address address_unmapped(const union cci_ctp_address *address);
/* The form in which a dual-stack socket takes an IPv4 address. */
union cci_ctp_address address_mapped(const union cci_ctp_address *v4);

bool address_is_loopback(const union cci_ctp_address *address);
/* Whether it is an IPv6 address that means nothing without a scope id. */
bool address_is_link_local(const union cci_ctp_address *address);
/* Ignores ports, and scope ids unless both have one. */
bool address_same_host(const union cci_ctp_address *a, const union cci_ctp_address *b);

/* Writes the host alone, without brackets or scope, and returns the text. */
const char *address_format(const union cci_ctp_address *address, char text[ADDRESS_TEXT_BYTES]);

#endif
