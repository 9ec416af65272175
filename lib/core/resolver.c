#include "core/resolver.h"

#include "sys/address.h"
#include "sys/error.h"
#include "util/stdio_guard.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>

/* A zone is an interface's name or its index. Returns 0 if there is no such interface. */
static uint32_t zone_index(const char *zone)
{
	uint32_t index = if_nametoindex(zone);
	char name[IF_NAMESIZE];
	unsigned long number;
	char *end;

	if (index != 0)
		return index;
	number = strtoul(zone, &end, 10);
	if (*end || number > INT32_MAX || !if_indextoname((unsigned)number, name))
		return 0;
	return (uint32_t)number;
}

static cci_status_t take_literal(const struct host *host, struct resolved *resolved)
{
	union cci_ctp_address *address = &resolved->addresses[resolved->count++];

	*address = host->literal;
	if (!host->zone[0] || !address_is_link_local(address))
		return CCI_SUCCESS;
	stdio_hold();
	address->v6.sin6_scope_id = zone_index(host->zone);
	(void)stdio_release(-1);
	if (address->v6.sin6_scope_id == 0)
		return error_set(CCI_EADDRNOTAVAIL, "this host has no interface %s", host->zone);
	return CCI_SUCCESS;
}

static cci_status_t ask_for_name(const struct host *host, struct resolved *resolved)
{
	const struct addrinfo hints = {.ai_socktype = SOCK_DGRAM};
	struct addrinfo *answers;
	int failure = getaddrinfo(host->name, NULL, &hints, &answers);

	if (failure == EAI_SYSTEM) {
		error_set_errno(errno, host->name);
		return error_set(CCI_EADDRNOTAVAIL, "cannot resolve %s", error_last());
	}
	if (failure)
		return error_set(failure == EAI_MEMORY ? CCI_ENOMEM : CCI_EADDRNOTAVAIL,
				 "cannot resolve %s: %s", host->name, gai_strerror(failure));
	for (const struct addrinfo *answer = answers;
	     answer && resolved->count < RESOLVER_MAX_ADDRESSES; answer = answer->ai_next)
		if (address_from_sockaddr(answer->ai_addr, &resolved->addresses[resolved->count]))
			resolved->count++;
	freeaddrinfo(answers);
	if (resolved->count == 0)
		return error_set(CCI_EADDRNOTAVAIL, "%s has no IP address", host->name);
	return CCI_SUCCESS;
}

cci_status_t resolver_look_up(const struct host *host, struct resolved *resolved)
{
	resolved->count = 0;
	if (host->literal.any.sa_family != AF_UNSPEC)
		return take_literal(host, resolved);
	stdio_hold();

	cci_status_t status = ask_for_name(host, resolved);

	(void)stdio_release(-1);
	return status;
}
