#include "conformance.h"

static const struct traits table[] = {
	{"sock", .has_ports = true, .is_udp = true},
	{"verbs", .has_ports = true, .hardware_rma = true, .uses_rdma_core = true},
	{"auto", .has_ports = true, .chooses = true},
	{"sm", .has_ports = false},
};

struct traits traits;

/* A transport that is not listed is taken to be like tcp. */
struct traits traits_of(const char *transport)
{
	for (size_t i = 0; i < COUNT_OF(table); i++)
		if (strcmp(table[i].transport, transport) == 0)
			return table[i];
	return (struct traits){transport, .has_ports = true};
}

void traits_add_key(struct traits *keyed)
{
	keyed->is_keyed = true;
	keyed->seals_datagrams = keyed->is_udp;
}

cci_status_t prepare_for_death(cci_connection_t *connection)
{
	if (!traits.seals_datagrams)
		return CCI_ERR_DISCONNECTED;
	option_set(connection, CCI_OPT_CONN_SEND_TIMEOUT, SAFE_TIMEOUT_MS * 1000);
	return CCI_ETIMEDOUT;
}

bool is_iwarp(const struct node *node)
{
	return strstr(node->endpoint->device->info, "iWARP");
}

const char *service_of(const struct node *node)
{
	if (traits.has_ports)
		return uri_port(node->uri);
	const char *last = strrchr(node->uri, '/');

	return (const char *)memrchr(node->uri, '/', last - node->uri) + 1;
}
