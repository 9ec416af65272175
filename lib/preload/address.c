#include "preload/address.h"

#include "util/bytes.h"

#include <arpa/inet.h>

static struct address of_ipv4(struct in_addr ip)
{
	struct address address = {.ip.s6_addr = {[10] = 0xff, [11] = 0xff}};

	memcpy(address.ip.s6_addr + ADDRESS_IPV4_OFFSET, &ip, sizeof(ip));
	return address;
}

static struct address of_kernel(const union socket_address *given)
{
	if (given->any.sa_family == AF_INET6)
		return (struct address){given->v6.sin6_addr, ntohs(given->v6.sin6_port),
					given->v6.sin6_scope_id};

	struct address address = of_ipv4(given->v4.sin_addr);

	address.port = ntohs(given->v4.sin_port);
	return address;
}

bool address_parse(const char *text, struct address *address)
{
	struct in_addr ip;

	*address = (struct address){0};
	if (inet_pton(AF_INET, text, &ip) != 1)
		return inet_pton(AF_INET6, text, &address->ip) == 1;
	*address = of_ipv4(ip);
	return true;
}

void address_print(const struct address *address, char text[INET6_ADDRSTRLEN])
{
	if (address_is_ipv4(address))
		inet_ntop(AF_INET, address->ip.s6_addr + ADDRESS_IPV4_OFFSET, text,
			  INET6_ADDRSTRLEN);
	else
		inet_ntop(AF_INET6, &address->ip, text, INET6_ADDRSTRLEN);
}

union socket_address address_for_kernel(const struct address *address)
{
	union socket_address made = {
		.v6 = {AF_INET6, htons(address->port), 0, address->ip, address->zone}};

	if (address_is_ipv4(address)) {
		made.v4 = (struct sockaddr_in){.sin_family = AF_INET,
					       .sin_port = htons(address->port)};
		memcpy(&made.v4.sin_addr, address->ip.s6_addr + ADDRESS_IPV4_OFFSET,
		       sizeof(made.v4.sin_addr));
	}
	return made;
}

bool address_same_host(const struct address *a, const struct address *b)
{
	return memcmp(&a->ip, &b->ip, sizeof(a->ip)) == 0;
}

bool address_has_prefix(const struct address *address, const struct address *prefix, uint32_t bits)
{
	for (uint32_t bit = 0; bit < bits; bit++)
		if ((address->ip.s6_addr[bit / 8] ^ prefix->ip.s6_addr[bit / 8]) & 0x80U >> bit % 8)
			return false;
	return true;
}

bool ends_of(int fd, struct ends *ends)
{
	union socket_address local = {0};
	union socket_address peer = {0};
	int protocol = 0;

	if (getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &(socklen_t){sizeof(protocol)}) <
		    0 ||
	    protocol != IPPROTO_TCP ||
	    getsockname(fd, &local.any, &(socklen_t){sizeof(local)}) < 0 ||
	    (local.any.sa_family != AF_INET && local.any.sa_family != AF_INET6) ||
	    getpeername(fd, &peer.any, &(socklen_t){sizeof(peer)}) < 0)
		return false;
	*ends = (struct ends){of_kernel(&local), of_kernel(&peer), local.any.sa_family};
	return true;
}

void ends_name(const struct ends *ends, uint8_t name[ENDS_NAME_BYTES])
{
	int order = memcmp(&ends->local.ip, &ends->peer.ip, sizeof(ends->local.ip));
	bool local_leads = order ? order < 0 : ends->local.port < ends->peer.port;
	const struct address *sorted[] = {local_leads ? &ends->local : &ends->peer,
					  local_leads ? &ends->peer : &ends->local};
	struct writer writer = writer_of(name, ENDS_NAME_BYTES);

	for (int i = 0; i < 2; i++) {
		write_bytes(&writer, &sorted[i]->ip, sizeof(sorted[i]->ip));
		write_u16(&writer, sorted[i]->port);
	}
}
