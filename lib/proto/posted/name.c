#include "proto/posted/name.h"

#include "core/auto/query.h"
#include "core/host.h"
#include "core/route.h"
#include "sys/address.h"
#include "sys/error.h"

#define SEPARATOR "://"

/*
 * An identity starts with its form. TEXT has the whole URI. The others have an address and a port,
 * and after them come the host id, the verbs port, the scheme and sm's directory.
 */
enum form {
	FORM_TEXT,
	FORM_IPV4,
	FORM_IPV6
};

enum {
	SCHEME_BYTES = 40,
	/* A scheme, the longest host name and a port. */
	LOCATION_BYTES = 320
};

struct parts {
	char scheme[SCHEME_BYTES];
	char location[LOCATION_BYTES];
	struct query query;
	union cci_ctp_address address;
};

static bool take_scheme(const char *uri, char scheme[SCHEME_BYTES])
{
	const char *end = strstr(uri, SEPARATOR);

	if (!end || end == uri || end - uri >= SCHEME_BYTES)
		return false;
	(void)snprintf(scheme, SCHEME_BYTES, "%.*s", (int)(end - uri), uri);
	return true;
}

static bool names_itself(struct endpoint *endpoint, const char *scheme)
{
	const struct link *link = link_named(endpoint, scheme);

	return link && link->transport->names_itself;
}

static bool pack_text(const char *uri, struct name *name)
{
	size_t length = strlen(uri);

	if (length >= UINT8_MAX)
		return false;
	name->bytes[0] = (uint8_t)(1 + length);
	name->bytes[1] = FORM_TEXT;
	memcpy(name->bytes + 2, uri, length + 1);
	name->length = length + 3;
	return true;
}

static void pack(const struct parts *parts, struct name *name)
{
	union cci_ctp_address address = address_unmapped(&parts->address);
	bool is_v4 = address.any.sa_family == AF_INET;
	size_t host_bytes = is_v4 ? sizeof(address.v4.sin_addr) : sizeof(address.v6.sin6_addr);
	struct writer writer = writer_of(name->bytes, sizeof(name->bytes));

	write_u8(&writer, (uint8_t)(1 + host_bytes + sizeof(uint16_t)));
	write_u8(&writer, is_v4 ? FORM_IPV4 : FORM_IPV6);
	write_bytes(&writer, is_v4 ? (void *)&address.v4.sin_addr : (void *)&address.v6.sin6_addr,
		    host_bytes);
	write_u16(&writer, address_port(&parts->address));
	write_u64(&writer, parts->query.host_id);
	write_u16(&writer, parts->query.verbs_port);
	write_bytes(&writer, parts->scheme, strlen(parts->scheme) + 1);
	write_bytes(&writer, parts->query.sm_directory, strlen(parts->query.sm_directory) + 1);
	name->length = sizeof(name->bytes) - writer.left;
}

static bool split(const char *uri, struct parts *parts)
{
	size_t length = strcspn(uri, "?");

	(void)snprintf(parts->location, sizeof(parts->location), "%.*s", (int)length, uri);
	return length < sizeof(parts->location) &&
	       !query_parse(uri + length + (uri[length] == '?'), &parts->query);
}

bool name_parse(struct endpoint *endpoint, const char *uri, struct name *name)
{
	struct parts parts;
	struct host host;
	uint16_t port = 0;

	if (!take_scheme(uri, parts.scheme))
		return false;
	if (names_itself(endpoint, parts.scheme))
		return pack_text(uri, name);
	if (!split(uri, &parts) || host_parse_uri(parts.location, parts.scheme, &host, &port) ||
	    host.literal.any.sa_family == AF_UNSPEC)
		return false;
	parts.address = host.literal;
	address_set_port(&parts.address, port);
	pack(&parts, name);
	return true;
}

cci_status_t name_resolve(struct endpoint *endpoint, const char *uri, struct name *name)
{
	struct connect_call call = {.attribute = CCI_CONN_ATTR_RO};
	struct parts parts;
	cci_status_t status = route_find(endpoint, uri, &call);

	if (status != CCI_SUCCESS || name_parse(endpoint, uri, name))
		return status;
	if (!take_scheme(uri, parts.scheme) || names_itself(endpoint, parts.scheme) ||
	    !split(uri, &parts))
		return error_set(CCI_EINVAL, "the URI \"%.300s\" is too long for an address vector",
				 uri);
	/* Only the route by verbs can have another port, and that is never the last. */
	parts.address = call.ways.routes[call.ways.count - 1].peer;
	pack(&parts, name);
	return CCI_SUCCESS;
}

void name_format(const uint8_t *name, char uri[URI_BYTES])
{
	struct reader reader = reader_of(name + 2, NAME_BYTES);
	union cci_ctp_address address = {.any.sa_family =
						 name[1] == FORM_IPV4 ? AF_INET : AF_INET6};
	struct query query;

	if (name[1] == FORM_TEXT) {
		(void)snprintf(uri, URI_BYTES, "%s", (const char *)reader.at);
		return;
	}
	if (name[1] == FORM_IPV4)
		read_bytes(&reader, &address.v4.sin_addr, sizeof(address.v4.sin_addr));
	else
		read_bytes(&reader, &address.v6.sin6_addr, sizeof(address.v6.sin6_addr));

	uint16_t port = read_u16(&reader);

	query.host_id = read_u64(&reader);
	query.verbs_port = read_u16(&reader);

	const char *scheme = (const char *)reader.at;

	(void)snprintf(query.sm_directory, sizeof(query.sm_directory), "%s",
		       scheme + strlen(scheme) + 1);
	uri_format(uri, scheme, &address, port);
	query_append(uri, &query);
}
