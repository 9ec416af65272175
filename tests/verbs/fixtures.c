#include "verbs.h"

struct device_spec device = {.transport = "verbs"};
struct node client;
struct node server;
struct pair pair;
struct peer peer;

void open_nodes(const char *lines)
{
	library_start(&device, lines);
	usage_mark();
	client = node_open();
	server = node_open();
}

void open_client_and_peer(const char *lines)
{
	device.settings = lines;
	peer = peer_start(&(struct peer_spec){.device = device, .region_bytes = MIB(1)});
	library_start(&device, NULL);
	usage_mark();
	client = node_open();
}

void teardown_library(void)
{
	EXPECT_OK(cci_finalize());
}

const char *guest_device(void)
{
	return getenv("RDMA_GUEST_DEV");
}

bool is_iwarp(const struct node *node)
{
	return strstr(node->endpoint->device->info, "iWARP");
}

double port_figure(const char *file)
{
	char path[128];
	char text[64];

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s/ports/1/%s", guest_device(), file);
	FILE *stream = fopen(path, "re");

	REQUIRE(stream && fgets(text, sizeof(text), stream), "cannot read %s", path);
	fclose(stream);
	return strtod(text, NULL);
}

void shell(const char *command)
{
	static struct program program;

	program_run(&program, ARGV("sh", "-ec", command), 0);
}
