#include "auto.h"

const char *transport_of(cci_connection_t *over)
{
	const char *name = NULL;

	EXPECT_OK(cci_get_opt(over, CCI_OPT_CONN_TRANSPORT, (void *)&name));
	return name;
}

const char *plain_uri(const char *scheme, const char *uri)
{
	static char plain[NODE_URI_BYTES];
	const char *location = strstr(uri, "://");

	snprintf(plain, sizeof(plain), "%s%.*s", scheme, (int)strcspn(location, "?"), location);
	return plain;
}

void prepare_ends(const struct host *peers_host, enum family family, const char *clients_transport)
{
	struct peer_spec spec = {.device = {"auto", peers_host->addresses[family], NULL},
				 .netns = &peers_host->netns,
				 .region_bytes = MIB(2)};

	peer = peer_prepare(&spec);
	library_start(&(struct device_spec){clients_transport, near.addresses[family], NULL}, NULL);
	client = node_open();
}

int main(void)
{
	Suite *suite = suite_create("auto");

	add_choice_tests(suite);
	add_posted_tests(suite);
	add_slow_path_tests(suite);
	add_uri_tests(suite);
	if (!netns_isolate())
		return runner_skip(suite, "only root can make network namespaces");
	return runner_run(suite);
}
