#include "core/place.h"

#include "core/resolver.h"
#include "sys/address.h"
#include "sys/error.h"
#include "util/numbers.h"

static cci_status_t fail_as_down(const struct interface *interface)
{
	return error_set(CCI_ENETDOWN, "interface %s is down or has no carrier", interface->name);
}

static cci_status_t fail_without_default(void)
{
	return error_set(CCI_ENETDOWN, "this host has no usable interface, and loopback is down");
}

static cci_status_t settle(const struct interface *interface, const union cci_ctp_address *address,
			   struct place *place)
{
	place->interface = interface;
	place->bound = *address;
	if (address_is_link_local(address))
		place->bound.v6.sin6_scope_id = interface->index;
	place->advertised = place->bound;
	place->mtu = (uint32_t)clamp_u64(interface->mtu, PLACE_MIN_MTU, PLACE_MAX_MTU);
	return interface->up ? CCI_SUCCESS : fail_as_down(interface);
}

static cci_status_t place_everywhere(const struct interfaces *interfaces,
				     const union cci_ctp_address *wildcard, struct place *place)
{
	/* The IPv6 wildcard is dual stack, so it can advertise either family. */
	sa_family_t family = wildcard->any.sa_family == AF_INET ? AF_INET : AF_UNSPEC;
	const struct interface *interface = interfaces_find_default(interfaces, family);
	cci_status_t status;

	if (!interface)
		return fail_without_default();
	if (family == AF_UNSPEC && !interface->default_v4 && interface->default_v6 &&
	    interface_address(interface, AF_INET6))
		family = AF_INET6;
	status = settle(interface, interface_address(interface, family), place);
	place->bound = *wildcard;
	return status;
}

cci_status_t place_at_host(const struct interfaces *interfaces, const struct host *host,
			   sa_family_t preferred, struct place *place)
{
	const union cci_ctp_address *chosen = NULL;
	const struct interface *owner = NULL;
	char text[ADDRESS_TEXT_BYTES];
	struct resolved resolved;
	cci_status_t status = resolver_look_up(host, &resolved);

	if (status != CCI_SUCCESS)
		return status;
	if (address_is_wildcard(&resolved.addresses[0]))
		return place_everywhere(interfaces, &resolved.addresses[0], place);
	for (size_t i = 0; i < resolved.count; i++) {
		const union cci_ctp_address *address = &resolved.addresses[i];
		const struct interface *interface = interfaces_find_address(interfaces, address);

		if (interface && (!chosen || (chosen->any.sa_family != preferred &&
					      address->any.sa_family == preferred))) {
			chosen = address;
			owner = interface;
		}
	}
	if (chosen)
		return settle(owner, chosen, place);
	if (host->literal.any.sa_family != AF_UNSPEC)
		return error_set(CCI_EADDRNOTAVAIL, "no interface of this host has the address %s",
				 host->name);
	return error_set(CCI_EADDRNOTAVAIL, "%s is %s, which no interface of this host has",
			 host->name, address_format(&resolved.addresses[0], text));
}

cci_status_t place_at_interface(const struct interfaces *interfaces, const char *name,
				struct place *place)
{
	const struct interface *interface = name ? interfaces_find_name(interfaces, name)
						 : interfaces_find_default(interfaces, AF_UNSPEC);
	const union cci_ctp_address *address;

	if (!interface && !name)
		return fail_without_default();
	if (!interface)
		return error_set(CCI_EADDRNOTAVAIL, "this host has no interface %.80s", name);
	address = interface_address(interface, AF_UNSPEC);
	if (address)
		return settle(interface, address, place);
	if (!interface->up)
		return fail_as_down(interface);
	return error_set(CCI_EADDRNOTAVAIL, "interface %s has no IP address", interface->name);
}
