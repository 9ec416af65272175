/* The ends of a TCP connection, with IPv4 in its IPv6-mapped form. */
#ifndef PRELOAD_ADDRESS_H
#define PRELOAD_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	ADDRESS_IPV4_OFFSET = 12
};

struct address {
	struct in6_addr ip;
	uint16_t port;
	uint32_t zone;
};

struct ends {
	struct address local, peer;
	int family; /* of the socket */
};

union socket_address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static inline bool address_is_ipv4(const struct address *address)
{
	return IN6_IS_ADDR_V4MAPPED(&address->ip);
}

bool address_parse(const char *text, struct address *address);
/* Without the port. */
void address_print(const struct address *address, char text[INET6_ADDRSTRLEN]);
union socket_address address_for_kernel(const struct address *address);
bool address_same_host(const struct address *a, const struct address *b);
bool address_has_prefix(const struct address *address, const struct address *prefix, uint32_t bits);

/* False unless it is a connected TCP socket. */
bool ends_of(int fd, struct ends *ends);
/* The same at both ends of a connection, if nothing between them translates addresses. */
enum {
	ENDS_NAME_BYTES = 36
};
void ends_name(const struct ends *ends, uint8_t name[ENDS_NAME_BYTES]);

#endif
