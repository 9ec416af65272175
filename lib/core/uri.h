/* URIs and services. These may wait for the resolver, so no lock may be held. */
#ifndef CORE_URI_H
#define CORE_URI_H

#include "core/device.h"

enum {
	URI_BYTES = CCI_CTP_URI_BYTES
};

/*
 * Resolves SCHEME://HOST:PORT to an address that a socket bound to local can reach: of its family,
 * or IPv4-mapped if local is the IPv6 wildcard. Gives EINVAL or EADDRNOTAVAIL.
 */
cci_status_t uri_resolve(const char *uri, const char *scheme, const struct cci_ctp_binding *local,
			 union cci_ctp_address *peer);

/* Applies a service (NULL, PORT, HOST:PORT or HOST) to the device's own binding. */
cci_status_t uri_bind_service(const struct device *device, const char *service,
			      struct cci_ctp_binding *binding, union cci_ctp_address *advertised);

void uri_format(char uri[URI_BYTES], const char *scheme, const union cci_ctp_address *host,
		uint16_t port);

#endif
