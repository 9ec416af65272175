#include "conformance.h"

struct node client;
struct node server;
struct pair pair;
struct peer peer;

void setup_config(void)
{
	config_add("test", &device, NULL);
}

void setup_library(void)
{
	setup_config();
	library_init();
	usage_mark();
}

void setup_nodes(void)
{
	setup_library();
	client = node_open();
	server = node_open();
}

void setup_pair(void)
{
	setup_nodes();
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
}

void setup_peer(void)
{
	peer = peer_start(&(struct peer_spec){.device = device, .region_bytes = MIB(scaled(8, 2))});
	setup_library();
	client = node_open();
	pair.client = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
}

void teardown_library(void)
{
	EXPECT_OK(cci_finalize());
}

TCase *size_sensitive(TCase *topic)
{
	tcase_set_tags(topic, "sizes");
	return topic;
}
