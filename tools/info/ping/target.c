#include "target.h"

#include "sys/address.h"
#include "util/ascii.h"

#include <stdio.h>
#include <string.h>

#define SEPARATOR "://"

enum {
	LOCATION_BYTES = 512
};

bool target_read(const char *uri, struct target *target)
{
	const char *separator = strstr(uri, SEPARATOR);
	char location[LOCATION_BYTES];
	struct host host;
	uint16_t port = 0;

	*target = (struct target){.place = uri};
	if (!separator || separator - uri >= TARGET_SCHEME_BYTES)
		return true;
	for (size_t i = 0; uri + i < separator; i++)
		target->scheme[i] = (char)ascii_lower(uri[i]);
	target->place = separator + strlen(SEPARATOR);

	const bool is_auto = strcmp(target->scheme, "cci") == 0;

	target->takes_udp = is_auto || strcmp(target->scheme, "sock") == 0;
	target->takes_tcp = is_auto || strcmp(target->scheme, "tcp") == 0;
	target->takes_verbs = is_auto && strstr(uri, "verbs=");
	snprintf(location, sizeof(location), "%.*s", (int)strcspn(uri, is_auto ? "?" : ""), uri);
	if ((!target->takes_udp && !target->takes_tcp) ||
	    host_parse_uri(location, target->scheme, &host, &port))
		return true;
	if (resolver_look_up(&host, &target->addresses) != CCI_SUCCESS)
		return false;
	for (size_t i = 0; i < target->addresses.count; i++)
		address_set_port(&target->addresses.addresses[i], port);
	return true;
}

const union cci_ctp_address *target_address(const struct target *target, sa_family_t family)
{
	for (size_t i = 0; i < target->addresses.count; i++)
		if (target->addresses.addresses[i].any.sa_family == family)
			return &target->addresses.addresses[i];
	return target->addresses.addresses;
}
