/* The syntax of URIs and services. No name is looked up. */
#include "core/auto/query.h"
#include "core/host.h"
#include "sys/address.h"
#include "target.h"

#include <stdlib.h>
#include <string.h>

static void require(bool promise)
{
	if (!promise)
		abort();
}

/* An address survives being printed, and a name has nothing that a resolver might misread. */
static void check_host(const struct host *host)
{
	char text[ADDRESS_TEXT_BYTES];
	struct host again;

	require(memchr(host->name, 0, sizeof(host->name)) &&
		memchr(host->zone, 0, sizeof(host->zone)));
	if (host->literal.any.sa_family == AF_UNSPEC) {
		require(!strpbrk(host->name, " \t\r\n:/%[]@") && !host->zone[0]);
		return;
	}
	address_format(&host->literal, text);
	require(!host_parse(text, strlen(text), &again));
	require(address_same_host(&host->literal, &again.literal));
}

/* What follows the scheme of a valid URI is a service that means the same. */
static void check_uri(const char *uri, const struct host *host, uint16_t port)
{
	struct host service_host;
	uint16_t service_port;

	check_host(host);
	require(port != 0 && host->name[0]);
	require(!host_parse_service(uri + strlen("sock://"), &service_host, &service_port));
	require(service_port == port && strcmp(service_host.name, host->name) == 0);
}

/* A query that is written again means the same, less what does not fit. */
static void check_query(const struct query *query)
{
	char uri[CCI_CTP_URI_BYTES] = "";
	struct query again;

	query_append(uri, query);
	require(!query_parse(uri + (uri[0] == '?'), &again));
	require(again.host_id == query->host_id && again.verbs_port == query->verbs_port);
	require(!again.sm_directory[0] || strcmp(again.sm_directory, query->sm_directory) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup(size > 0 ? (const char *)data : "", size);
	struct query query;
	struct host host;
	uint16_t port;

	if (!text)
		return 0;
	if (!host_parse_uri(text, "sock", &host, &port))
		check_uri(text, &host, port);
	if (!host_parse_service(text, &host, &port))
		check_host(&host);
	if (!query_parse(text, &query))
		check_query(&query);
	free(text);
	return 0;
}
