#include "sys/address.h"

#include <arpa/inet.h>

bool address_from_sockaddr(const struct sockaddr *from, union cci_ctp_address *address)
{
	union cci_ctp_address copy = {.v6 = {0}};

	if (!from || (from->sa_family != AF_INET && from->sa_family != AF_INET6))
		return false;
	memcpy(&copy, from, from->sa_family == AF_INET ? sizeof(copy.v4) : sizeof(copy.v6));
	*address = address_unmapped(&copy);
	return true;
}

union cci_ctp_address address_unmapped(const union cci_ctp_address *address)
{
	union cci_ctp_address v4 = {.v6 = {0}};

	if (address->any.sa_family != AF_INET6 || !address_as_v4(address, &v4.v4.sin_addr))
		return *address;
	v4.v4.sin_family = AF_INET;
	v4.v4.sin_port = address->v6.sin6_port;
	return v4;
}

union cci_ctp_address address_mapped(const union cci_ctp_address *v4)
{
	union cci_ctp_address v6 = {.v6 = {.sin6_family = AF_INET6, .sin6_port = v4->v4.sin_port}};
	uint8_t *bytes = v6.v6.sin6_addr.s6_addr;

	bytes[ADDRESS_MAPPED_OFFSET - 2] = 0xff;
	bytes[ADDRESS_MAPPED_OFFSET - 1] = 0xff;
	memcpy(bytes + ADDRESS_MAPPED_OFFSET, &v4->v4.sin_addr, sizeof(v4->v4.sin_addr));
	return v6;
}

bool address_is_loopback(const union cci_ctp_address *address)
{
	if (address->any.sa_family == AF_INET6)
		return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
	return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bool address_is_link_local(const union cci_ctp_address *address)
{
	return address->any.sa_family == AF_INET6 &&
	       (IN6_IS_ADDR_LINKLOCAL(&address->v6.sin6_addr) ||
		IN6_IS_ADDR_MC_LINKLOCAL(&address->v6.sin6_addr));
}

bool address_same_host(const union cci_ctp_address *a, const union cci_ctp_address *b)
{
	if (a->any.sa_family != b->any.sa_family)
		return false;
	if (a->any.sa_family == AF_INET)
		return a->v4.sin_addr.s_addr == b->v4.sin_addr.s_addr;
	if (a->v6.sin6_scope_id && b->v6.sin6_scope_id &&
	    a->v6.sin6_scope_id != b->v6.sin6_scope_id)
		return false;
	return IN6_ARE_ADDR_EQUAL(&a->v6.sin6_addr, &b->v6.sin6_addr);
}

const char *address_format(const union cci_ctp_address *address, char text[ADDRESS_TEXT_BYTES])
{
	if (address->any.sa_family == AF_INET6)
		inet_ntop(AF_INET6, &address->v6.sin6_addr, text, ADDRESS_TEXT_BYTES);
	else
		inet_ntop(AF_INET, &address->v4.sin_addr, text, ADDRESS_TEXT_BYTES);
	return text;
}
