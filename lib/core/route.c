#include "core/route.h"

#include "core/auto/links.h"
#include "core/uri_id.h"
#include "sys/error.h"
#include "util/ascii.h"

#define SEPARATOR "://"

enum {
	SCHEME_BYTES = 40,
	/* A scheme, the longest host name and a port. */
	LOCATION_BYTES = 320
};

static cci_status_t by_name(struct link *link, const char *uri, struct ways *ways)
{
	const char *name = strstr(uri, SEPARATOR) + strlen(SEPARATOR);

	if (strlen(uri) >= sizeof(ways->peer_name))
		return error_set(CCI_EINVAL, "the URI \"%.300s\" is over the limit of %zu bytes",
				 uri, sizeof(ways->peer_name) - 1);
	memcpy(ways->peer_name, name, strlen(name) + 1);
	ways->routes[ways->count++] = (struct route){.link = link};
	return CCI_SUCCESS;
}

static cci_status_t by_address(struct link *link, const char *uri, struct ways *ways)
{
	struct route *route = &ways->routes[ways->count++];

	route->link = link;
	return uri_resolve(uri, link->transport->name, &link->binding, &route->peer);
}

/* An auto endpoint is a sock and a tcp one too, so those can reach it as well. */
static cci_status_t by_best_way(struct endpoint *endpoint, const char *uri,
				struct connect_call *call)
{
	size_t length = strcspn(uri, "?");
	char location[LOCATION_BYTES];
	union cci_ctp_address peer;
	struct query query;
	const char *problem = query_parse(uri + length + (uri[length] == '?'), &query);

	if (!problem && length >= sizeof(location))
		problem = "has a host name that is too long";
	if (problem)
		return error_set(CCI_EINVAL, "the URI \"%.300s\" %s", uri, problem);
	(void)snprintf(location, sizeof(location), "%.*s", (int)length, uri);

	cci_status_t status =
		uri_resolve(location, AUTO_SCHEME, &endpoint->links[0].binding, &peer);

	if (status != CCI_SUCCESS)
		return status;
	auto_add_routes(endpoint, &peer, &query, call);
	return call->ways.count ? CCI_SUCCESS
				: error_set(CCI_ERR_NOT_IMPLEMENTED,
					    "multicast needs sock, which the endpoint lacks");
}

static cci_status_t by_scheme(struct endpoint *endpoint, const char *uri, struct connect_call *call)
{
	const char *separator = strstr(uri, SEPARATOR);
	struct link *first = &endpoint->links[0];
	char scheme[SCHEME_BYTES] = "";

	if (endpoint->keyring && call->attribute > CCI_CONN_ATTR_UU)
		return error_set(CCI_ERR_NOT_IMPLEMENTED,
				 "multicast cannot be encrypted, and the device has a key_file");
	if (separator && separator - uri < SCHEME_BYTES)
		memcpy(scheme, uri, (size_t)(separator - uri));

	struct link *link = link_named(endpoint, scheme);
	bool shares_port = link_named(endpoint, member_name(MEMBER_SOCK)) ||
			   link_named(endpoint, member_name(MEMBER_TCP));

	if (link)
		return link->transport->names_itself ? by_name(link, uri, &call->ways)
						     : by_address(link, uri, &call->ways);
	if (endpoint->device->is_auto || (shares_port && ascii_same(scheme, AUTO_SCHEME)))
		return by_best_way(endpoint, uri, call);
	if (!first->transport->names_itself)
		return by_address(first, uri, &call->ways);
	return error_set(CCI_EINVAL, "the URI \"%.300s\" %s; it must start with %s://", uri,
			 separator ? "is for another transport" : "has no scheme",
			 first->transport->name);
}

cci_status_t route_find(struct endpoint *endpoint, const char *uri, struct connect_call *call)
{
	char buffer[URI_WITH_ID_BYTES];

	return by_scheme(endpoint, uri_id_split(uri, buffer, &(struct uri_id){0}), call);
}
