#include "core/uri.h"

#include "core/place.h"
#include "core/resolver.h"
#include "sys/address.h"
#include "sys/error.h"

static const union cci_ctp_address *first_of_family(const struct resolved *resolved,
						    sa_family_t family)
{
	for (size_t i = 0; i < resolved->count; i++)
		if (resolved->addresses[i].any.sa_family == family)
			return &resolved->addresses[i];
	return NULL;
}

static cci_status_t choose_peer(const struct host *host, const struct cci_ctp_binding *local,
				union cci_ctp_address *peer)
{
	sa_family_t family = local->address.any.sa_family;
	const union cci_ctp_address *chosen = NULL;
	struct resolved resolved;
	cci_status_t status = resolver_look_up(host, &resolved);

	if (status != CCI_SUCCESS)
		return status;
	/* IPv4 first, because that is what a server with both binds unless it is told otherwise. */
	if (family == AF_INET6 && address_is_wildcard(&local->address))
		chosen = first_of_family(&resolved, AF_INET);
	if (!chosen)
		chosen = first_of_family(&resolved, family);
	if (!chosen)
		return error_set(CCI_EADDRNOTAVAIL,
				 "the endpoint is %s and the peer is not; use a device of the "
				 "peer's family, or ip = :: for both",
				 family == AF_INET ? "IPv4" : "IPv6");
	if (address_is_wildcard(chosen))
		return error_set(CCI_EINVAL, "a wildcard is no host's address; use the URI that "
					     "the peer's endpoint gives");
	*peer = chosen->any.sa_family == family ? *chosen : address_mapped(chosen);
	if (address_is_link_local(peer) && peer->v6.sin6_scope_id == 0)
		peer->v6.sin6_scope_id = local->interface_index;
	return CCI_SUCCESS;
}

cci_status_t uri_resolve(const char *uri, const char *scheme, const struct cci_ctp_binding *local,
			 union cci_ctp_address *peer)
{
	struct host host;
	uint16_t port = 0;
	const char *problem = host_parse_uri(uri, scheme, &host, &port);
	cci_status_t status;

	if (problem)
		return error_set(CCI_EINVAL, "the URI \"%.300s\" %s; the form is %s://HOST:PORT",
				 uri, problem, scheme);
	status = choose_peer(&host, local, peer);
	if (status != CCI_SUCCESS)
		return error_set(status, "cannot connect to %.300s: %s", uri, error_last());
	address_set_port(peer, port);
	return CCI_SUCCESS;
}

static cci_status_t move_to_host(const struct device *device, const struct host *host,
				 struct cci_ctp_binding *binding, union cci_ctp_address *advertised)
{
	struct interfaces interfaces;
	struct place place;
	cci_status_t status = interfaces_read(&interfaces);

	if (status != CCI_SUCCESS)
		return status;
	status = place_at_host(&interfaces, host, device->advertised.any.sa_family, &place);
	if (status == CCI_SUCCESS) {
		binding->address = place.bound;
		binding->interface_index = place.interface->index;
		if (!device->mtu_is_configured)
			binding->mtu = place.mtu;
		*advertised = place.advertised;
	}
	interfaces_free(&interfaces);
	return status;
}

cci_status_t uri_bind_service(const struct device *device, const char *service,
			      struct cci_ctp_binding *binding, union cci_ctp_address *advertised)
{
	const char *problem;
	struct host host;
	uint16_t port;

	*binding = device->binding;
	*advertised = device->advertised;
	if (!service || !*service)
		return CCI_SUCCESS;
	if (device->transport->names_itself) {
		binding->service = service;
		return CCI_SUCCESS;
	}
	problem = host_parse_service(service, &host, &port);
	if (problem)
		return error_set(CCI_EINVAL,
				 "the service \"%.300s\" %s; the form is PORT, HOST:PORT or HOST",
				 service, problem);
	if (host.name[0]) {
		cci_status_t status = move_to_host(device, &host, binding, advertised);

		if (status != CCI_SUCCESS)
			return error_set(status, "cannot listen at %.300s: %s", service,
					 error_last());
	}
	address_set_port(&binding->address, port);
	return CCI_SUCCESS;
}

void uri_format(char uri[URI_BYTES], const char *scheme, const union cci_ctp_address *host,
		uint16_t port)
{
	union cci_ctp_address plain = address_unmapped(host);
	bool v6 = plain.any.sa_family == AF_INET6;
	char text[ADDRESS_TEXT_BYTES];

	(void)snprintf(uri, URI_BYTES, "%s://%s%s%s:%u", scheme, v6 ? "[" : "",
		       address_format(&plain, text), v6 ? "]" : "", port);
}
