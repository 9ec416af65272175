#include "core/host.h"

#include "sys/address.h"
#include "util/ascii.h"

#include <arpa/inet.h>
#include <string.h>

enum {
	LABEL_MAX_LENGTH = 63
};

static const char digits[] = "0123456789";

static const char *parse_v6(struct host *host)
{
	char *percent = strchr(host->name, '%');

	if (percent) {
		size_t length = strlen(percent + 1);

		if (length == 0 || length >= sizeof(host->zone) ||
		    strpbrk(percent + 1, " \t\r\n/%[]"))
			return "has no interface name after the %";
		memcpy(host->zone, percent + 1, length);
		*percent = '\0';
	}
	if (inet_pton(AF_INET6, host->name, &host->literal.v6.sin6_addr) != 1)
		return "does not have a valid IPv6 address";
	host->literal.v6.sin6_family = AF_INET6;
	host->literal = address_unmapped(&host->literal);
	return NULL;
}

static bool is_dns_name(const char *name)
{
	size_t label_length = 0;

	for (; *name; name++) {
		if (*name == '.' && label_length > 0)
			label_length = 0;
		else if ((!ascii_is_alphanumeric(*name) && *name != '-' && *name != '_') ||
			 ++label_length > LABEL_MAX_LENGTH)
			return false;
	}
	return true;
}

static const char *parse_v4_or_name(struct host *host)
{
	struct in_addr v4;

	if (inet_pton(AF_INET, host->name, &v4) == 1) {
		host->literal.v4.sin_family = AF_INET;
		host->literal.v4.sin_addr = v4;
		return NULL;
	}
	if (!is_dns_name(host->name))
		return "does not have a valid address or host name";
	/* The resolver would take 10.1 for 10.0.0.1, and 010.0.0.1 for 8.0.0.1. */
	if (host->name[strspn(host->name, "0123456789.")] == '\0' || inet_aton(host->name, &v4))
		return "does not have a valid IPv4 address; write four numbers from 0 to 255, "
		       "without leading zeros";
	return NULL;
}

const char *host_parse(const char *text, size_t length, struct host *host)
{
	bool bracketed = length >= 2 && text[0] == '[' && text[length - 1] == ']';
	const char *colon;

	memset(host, 0, sizeof(*host));
	if (bracketed) {
		text++;
		length -= 2;
	}
	if (length == 0)
		return "has no host";
	if (length >= sizeof(host->name))
		return "has a host name that is too long";
	memcpy(host->name, text, length);
	if (strchr(host->name, '/'))
		return "has a / in its host; give the address or name alone";
	colon = strchr(host->name, ':');
	if (colon && !bracketed && !strchr(colon + 1, ':'))
		return "has a port in its host; give the address or name alone";
	return bracketed || colon ? parse_v6(host) : parse_v4_or_name(host);
}

static const char *parse_port(const char *text, uint16_t *port)
{
	uint32_t number = 0;

	if (!*text || text[strspn(text, digits)])
		return "has a port that is not a number";
	for (; *text; text++) {
		number = number * 10 + (uint32_t)(*text - '0');
		if (number > UINT16_MAX)
			return "has a port above 65535";
	}
	*port = (uint16_t)number;
	return NULL;
}

/* Returns NULL if there is none, as in an IPv6 address without brackets. */
static const char *find_port_colon(const char *text)
{
	const char *last = strrchr(text, ':');

	if (last && text[0] == '[')
		return last[-1] == ']' ? last : NULL;
	return last == strchr(text, ':') ? last : NULL;
}

const char *host_parse_uri(const char *uri, const char *scheme, struct host *host, uint16_t *port)
{
	const char *separator = strstr(uri, "://");
	const char *problem;
	const char *colon;

	if (!separator)
		return "has no scheme";
	while (*scheme && ascii_lower(*uri) == *scheme) {
		uri++;
		scheme++;
	}
	if (*scheme || uri != separator)
		return "is for another transport";
	uri += strlen("://");
	colon = find_port_colon(uri);
	if (!colon)
		return uri[0] != '[' && strchr(uri, ':') ? "needs brackets around an IPv6 address"
							 : "has no port";
	problem = host_parse(uri, (size_t)(colon - uri), host);
	if (!problem)
		problem = parse_port(colon + 1, port);
	if (!problem && *port == 0)
		problem = "has port 0, on which nothing can listen";
	return problem;
}

const char *host_parse_service(const char *service, struct host *host, uint16_t *port)
{
	const char *colon = find_port_colon(service);
	const char *problem = NULL;

	memset(host, 0, sizeof(*host));
	*port = 0;
	/* With its sign, so that -1 is a bad port and not a host to look up. */
	if (service[strspn(service, "+-0123456789")] == '\0')
		return parse_port(service, port);
	if (!colon)
		return host_parse(service, strlen(service), host);
	if (colon != service)
		problem = host_parse(service, (size_t)(colon - service), host);
	return problem ? problem : parse_port(colon + 1, port);
}
