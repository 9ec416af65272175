/* IPv4 and IPv6 socket addresses as values. */
#ifndef SYS_ADDRESS_H
#define SYS_ADDRESS_H

#include <cci/ctp.h>

enum {
	ADDRESS_TEXT_BYTES = INET6_ADDRSTRLEN
};

/* Returns false for NULL and for other families. IPv4-mapped addresses become IPv4. */
bool address_from_sockaddr(const struct sockaddr *from, union cci_ctp_address *address);
union cci_ctp_address address_unmapped(const union cci_ctp_address *address);
/* The form in which a dual-stack socket takes an IPv4 address. */
union cci_ctp_address address_mapped(const union cci_ctp_address *v4);

bool address_is_wildcard(const union cci_ctp_address *address);
bool address_is_loopback(const union cci_ctp_address *address);
/* Whether it is an IPv6 address that means nothing without a scope id. */
bool address_is_link_local(const union cci_ctp_address *address);
/* Ignores ports, and scope ids unless both have one. */
bool address_same_host(const union cci_ctp_address *a, const union cci_ctp_address *b);

uint16_t address_port(const union cci_ctp_address *address);
void address_set_port(union cci_ctp_address *address, uint16_t port);

/* Writes the host alone, without brackets or scope, and returns the text. */
const char *address_format(const union cci_ctp_address *address, char text[ADDRESS_TEXT_BYTES]);

#endif
