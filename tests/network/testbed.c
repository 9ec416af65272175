#include "testbed.h"

#include <unistd.h>

const char *testbed_transport = "sock";

/* These ranges are reserved for documentation. */
struct host near = {.addresses = {"192.0.2.1", "2001:db8::1"}};
struct host far = {.addresses = {"192.0.2.2", "2001:db8::2"}};

struct node client;
struct peer peer;
cci_connection_t *connection;

static void configure(const struct host *host)
{
	netns_run(host->netns,
		  "ip address add %s/24 dev wire; ip address add %s/64 dev wire nodad;"
		  "ip link set wire up",
		  host->addresses[IPV4], host->addresses[IPV6]);
}

/* The kernel finishes bringing a link up in the background, and drops packets until then. */
static void await_link(const struct host *host)
{
	netns_run(host->netns,
		  "for try in $(seq 3000); do"
		  "  ip -6 route show table local | grep -q ff00:: && exit; sleep 0.01;"
		  "done; exit 1");
}

static void lay_cable(void)
{
	near.netns = netns_create();
	far.netns = netns_create();
	netns_enter(near.netns);
	netns_run(near.netns, "ip link add wire type veth peer name wire netns /proc/%d/fd/%d",
		  getpid(), far.netns.descriptor);
	configure(&near);
	configure(&far);
	await_link(&near);
	await_link(&far);
}

static void finalize(void)
{
	EXPECT_OK(cci_finalize());
}

TCase *testbed_add_topic(Suite *suite, const char *name)
{
	return runner_add_topic(suite, name, lay_cable, finalize);
}

struct device_spec device_on(const struct host *host, enum family family)
{
	return (struct device_spec){.transport = testbed_transport, .ip = host->addresses[family]};
}

struct peer_spec peer_on_far_host(enum family family)
{
	return (struct peer_spec){
		.device = device_on(&far, family), .netns = &far.netns, .region_bytes = MIB(2)};
}

void testbed_open_client(enum family family)
{
	struct device_spec device = device_on(&near, family);

	library_start(&device, NULL);
	client = node_open();
}

void testbed_connect_to(const struct peer_spec *spec, enum family family)
{
	peer = peer_start(spec);
	testbed_open_client(family);
	connection = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
}

void testbed_connect(enum family family)
{
	struct peer_spec spec = peer_on_far_host(family);

	testbed_connect_to(&spec, family);
}

void offload_off(void)
{
	netns_run(near.netns, "ethtool -K wire tx-udp-segmentation off");
	netns_run(far.netns, "ethtool -K wire tx-udp-segmentation off");
}

void filter_arrivals(const struct host *host, const char *rule)
{
	netns_run(host->netns,
		  "nft 'add table inet faults;"
		  "add chain inet faults arrivals { type filter hook prerouting priority 0; };"
		  "add rule inet faults arrivals meta l4proto %s %s'",
		  strcmp(testbed_transport, "tcp") == 0 ? "tcp" : "udp", rule);
}

void filter_clear(const struct host *host)
{
	netns_run(host->netns, "nft delete table inet faults");
}

void expect_filter_was_hit(const struct host *host)
{
	netns_run(host->netns, "nft list table inet faults | grep -q 'counter packets [1-9]'");
}

void expect_exact_traffic(void)
{
	stream_run(&(struct stream){&client, &client, connection, .count = 60, .window = 20,
				    .max_length = MAX_MESSAGE_BYTES});
	expect_exact_rma(&client, connection, &peer.region);
}
