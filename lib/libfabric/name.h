/* Endpoints' names: socket addresses, or text on a device that has none. */
#ifndef LIBFABRIC_NAME_H
#define LIBFABRIC_NAME_H

#include "libfabric/provider.h"

#include <netinet/in.h>

#define TEXT_FORMAT (FI_PROV_SPECIFIC | 1)

enum {
	URI_BYTES = 256
};

/* It rides in a socket address's spare bytes, big-endian. Both may be left as 0. */
struct name_extra {
	uint16_t verbs_port;
	uint16_t slot; /* among the endpoints that share a receive context */
};

union name {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
	struct {
		char uri[FI_NAME_MAX - sizeof(struct name_extra)];
		struct name_extra extra;
	} text;
};

/* What a device's names are like. */
struct naming {
	cci_device_t *device;
	uint32_t format;
	size_t bytes;
	union name own; /* its address, with the port 0 */
};

/* False if its address cannot be found. */
bool naming_of(cci_device_t *device, struct naming *naming);

/* These return false if the input is not a name of that kind. */
bool name_read(const struct naming *naming, const void *bytes, size_t length, union name *name);
bool name_from_uri(const struct naming *naming, const char *uri, uint16_t slot, union name *name);
/* A NULL node is the device's own address, and a NULL service is the port 0. */
bool name_resolve(const struct naming *naming, const char *node, const char *service,
		  uint64_t flags, union name *name);

void name_to_uri(const struct naming *naming, const union name *name, char uri[URI_BYTES]);
/* For cci_create_endpoint_at. NULL if it leaves all to the device. */
const char *name_to_service(const struct naming *naming, const union name *name,
			    char service[URI_BYTES]);
uint16_t name_slot(const struct naming *naming, const union name *name);

/* These are for socket addresses. */
bool name_is_wildcard(const union name *name);
bool name_is_loopback(const union name *name);
bool name_same_host(const union name *a, const union name *b);

/* As fi_getname gives it. */
int name_hand_over(const struct naming *naming, const union name *name, void *buffer,
		   size_t *length);

#endif
