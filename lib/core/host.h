/* The syntax of hosts, services and URIs. Nothing here looks a name up or makes a system call. */
#ifndef CORE_HOST_H
#define CORE_HOST_H

#include <cci/ctp.h>
#include <net/if.h>

enum {
	HOST_NAME_BYTES = 255 /* the longest DNS name, with a final dot */
};

struct host {
	char name[HOST_NAME_BYTES];    /* as written, without brackets or zone */
	char zone[IF_NAMESIZE];	       /* what followed the % of an IPv6 address */
	union cci_ctp_address literal; /* AF_UNSPEC if it is a name */
};

/* Each returns NULL, or what is wrong with the text as a predicate: "has no port; ...". */
const char *host_parse(const char *text, size_t length, struct host *host);
const char *host_parse_uri(const char *uri, const char *scheme, struct host *host, uint16_t *port);
/* A missing host is left with an empty name, and a missing port is 0. */
const char *host_parse_service(const char *service, struct host *host, uint16_t *port);

#endif
