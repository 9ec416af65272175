#include "proto/posted/name.h"

#include "core/auto/query.h"
#include "core/host.h"
#include "core/route.h"
#include "sys/address.h"
#include "sys/error.h"

#define SEPARATOR "://"

/*
 * A name has a byte for the length of its location, a byte for its form and the number of words in
 * its id, those words, and the location. For TEXT that is the whole URI. For the others it is an
 * address and a port, and after them come the host id, the verbs port, the scheme and sm's
 * directory.
 */
enum form {
	FORM_TEXT,
	FORM_IPV4,
	FORM_IPV6
};

enum {
	HEAD_BYTES = 2,
	FORM_BITS = 4,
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

static enum form form_of(const uint8_t *name)
{
	return (enum form)(name[1] & ((1 << FORM_BITS) - 1));
}

static size_t id_bytes(const uint8_t *name)
{
	return (size_t)(name[1] >> FORM_BITS) * sizeof(uint64_t);
}

static const uint8_t *location_of(const uint8_t *name)
{
	return name + HEAD_BYTES + id_bytes(name);
}

static size_t key_bytes(const uint8_t *name)
{
	return HEAD_BYTES + id_bytes(name) + name[0];
}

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

	if (length > UINT8_MAX)
		return false;
	name->bytes[0] = (uint8_t)length;
	name->bytes[1] = FORM_TEXT;
	memcpy(name->bytes + HEAD_BYTES, uri, length + 1);
	name->length = HEAD_BYTES + length + 1;
	return true;
}

static void pack(const struct parts *parts, struct name *name)
{
	union cci_ctp_address address = address_unmapped(&parts->address);
	bool is_v4 = address.any.sa_family == AF_INET;
	size_t host_bytes = is_v4 ? sizeof(address.v4.sin_addr) : sizeof(address.v6.sin6_addr);
	struct writer writer = writer_of(name->bytes, sizeof(name->bytes));

	write_u8(&writer, (uint8_t)(host_bytes + sizeof(uint16_t)));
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

struct peer_id name_id(const uint8_t *name)
{
	uint64_t words[2] = {0};

	memcpy(words, name + HEAD_BYTES, id_bytes(name));
	return (struct peer_id){words[0], words[1]};
}

void name_set_id(struct name *name, struct peer_id id)
{
	const uint64_t words[] = {id.identity, id.fingerprint};
	size_t count = id.identity ? 1 + (size_t)(id.fingerprint != 0) : 0;
	size_t rest = name->length - HEAD_BYTES - id_bytes(name->bytes);
	size_t bytes = count * sizeof(*words);

	memmove(name->bytes + HEAD_BYTES + bytes, location_of(name->bytes), rest);
	memcpy(name->bytes + HEAD_BYTES, words, bytes);
	name->bytes[1] = (uint8_t)(count << FORM_BITS | form_of(name->bytes));
	name->length = HEAD_BYTES + bytes + rest;
}

struct name name_key(const uint8_t *name, struct peer_id id)
{
	struct name key = {.length = key_bytes(name)};

	memcpy(key.bytes, name, key.length);
	name_set_id(&key, id);
	return key;
}

bool name_same(const uint8_t *a, const uint8_t *b)
{
	return key_bytes(a) == key_bytes(b) && memcmp(a, b, key_bytes(a)) == 0;
}

uint64_t name_hash(const struct siphash_key *secret, const uint8_t *name)
{
	return siphash(secret, name, key_bytes(name));
}

union cci_ctp_address name_address(const uint8_t *name)
{
	struct reader reader = reader_of(location_of(name), name[0]);
	union cci_ctp_address address = {.v6 = {0}};

	if (form_of(name) == FORM_TEXT)
		return address;
	address.any.sa_family = form_of(name) == FORM_IPV4 ? AF_INET : AF_INET6;
	if (form_of(name) == FORM_IPV4)
		read_bytes(&reader, &address.v4.sin_addr, sizeof(address.v4.sin_addr));
	else
		read_bytes(&reader, &address.v6.sin6_addr, sizeof(address.v6.sin6_addr));
	address_set_port(&address, read_u16(&reader));
	return address;
}

void name_format(const uint8_t *name, char uri[URI_BYTES])
{
	struct reader reader = reader_of(name + key_bytes(name), NAME_BYTES);
	union cci_ctp_address address = name_address(name);
	struct query query;

	if (form_of(name) == FORM_TEXT) {
		(void)snprintf(uri, URI_BYTES, "%s", (const char *)location_of(name));
		return;
	}
	query.host_id = read_u64(&reader);
	query.verbs_port = read_u16(&reader);

	const char *scheme = (const char *)reader.at;

	(void)snprintf(query.sm_directory, sizeof(query.sm_directory), "%s",
		       scheme + strlen(scheme) + 1);
	uri_format(uri, scheme, &address, address_port(&address));
	query_append(uri, &query);
}
