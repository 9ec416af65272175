/* Address vectors whose peers are in containers behind NAT. */
#include "testbed.h"

#include "support/child.h"
#include "support/key.h"
#include "support/posting.h"

#include <unistd.h>

#define PRIVATE_IP "172.17.0.2"
#define PORT "7000"

enum {
	CONTAINERS = 2
};

static const struct variant {
	const char *transport;
	bool is_keyed;
} variants[] = {{"sock", false}, {"tcp", false},
		{"auto", false},
#if HAS_OPENSSL
		{"sock", true},	 {"tcp", true},
		{"auto", true}
#endif
};

static const struct variant *variant;
static struct key_file key;

/* Its router has the address 198.51.100.2, or .6, on a link of its own to the near host. */
static struct container {
	uint64_t number;
	struct netns netns, router;
	struct child child;
} containers[CONTAINERS];

static void await_link(struct netns netns, const char *name)
{
	netns_run(netns,
		  "for try in $(seq 3000); do"
		  "  ip link show %s | grep -q 'state UP' && exit; sleep 0.01;"
		  "done; exit 1",
		  name);
}

static void start_library(const char *ip)
{
	library_start(&(struct device_spec){variant->transport, ip,
					    variant->is_keyed ? key.setting : NULL},
		      NULL);
}

static void container_start(uint32_t index, void (*body)(int, const void *))
{
	struct container *container = &containers[index];

	*container = (struct container){.number = index + 1};
	container->netns = netns_create();
	container->router = netns_create();
	netns_run(near.netns,
		  "ip link add down%u type veth peer name up0 netns /proc/%d/fd/%d;"
		  "ip address add 198.51.100.%u/30 dev down%u; ip link set down%u up",
		  index, getpid(), container->router.descriptor, 4 * index + 1, index, index);
	netns_run(container->router,
		  "ip link add docker0 type veth peer name eth0 netns /proc/%d/fd/%d;"
		  "ip address add 172.17.0.1/16 dev docker0; ip link set docker0 up;"
		  "ip address add 198.51.100.%u/30 dev up0; ip link set up0 up;"
		  "ip route add default via 198.51.100.%u; echo 1 >/proc/sys/net/ipv4/ip_forward;"
		  "nft 'add table ip nat;"
		  "add chain ip nat out { type nat hook postrouting priority 100; };"
		  "add chain ip nat in { type nat hook prerouting priority -100; };"
		  "add rule ip nat out oifname up0 masquerade'",
		  getpid(), container->netns.descriptor, 4 * index + 2, 4 * index + 1);
	netns_run(container->netns, "ip address add " PRIVATE_IP "/16 dev eth0;"
				    "ip link set eth0 up; ip route add default via 172.17.0.1");
	await_link(container->netns, "eth0");
	await_link(container->router, "up0");
	container->child = child_start(body, container);
}

/* Gives the address of the URI that the test sends. */
static cci_address_t open_in_container(int channel, const struct container *container)
{
	char uri[NODE_URI_BYTES];

	netns_enter(container->netns);
	start_library(PRIVATE_IP);
	client = node_open_addressed(PORT);
	channel_receive(channel, uri, sizeof(uri));
	return address_insert(&client, uri);
}

static void send_tag(const struct node *node, cci_address_t address, uint64_t tag)
{
	POST(node, SEND, .address = address, .tag = tag, .flags = CCI_FLAG_BLOCKING);
}

static struct outcome receive_any_tag(const struct node *node, cci_address_t address)
{
	POST(node, RECV, .address = address, .ignore = UINT64_MAX);
	return EXPECT_NEXT(node, MATCH, 0, CCI_SUCCESS);
}

static void ask_for_own_number(int channel, const void *argument)
{
	const struct container *container = argument;
	cci_address_t to_server = open_in_container(channel, container);

	send_tag(&client, to_server, container->number);
	ck_assert_uint_eq(receive_any_tag(&client, to_server).details.tag, container->number);
	EXPECT_OK(cci_finalize());
}

static void choose_variant(int index)
{
	variant = &variants[index];
	key = key_file_create(FIRST_KEY);
}

/* A third endpoint really has that address in the server's network, and the server knows it. */
START_TEST(containers_with_one_private_address_each_get_their_own_reply)
{
	struct outcome requests[CONTAINERS];

	choose_variant(_i);
	for (uint32_t i = 0; i < CONTAINERS; i++)
		container_start(i, ask_for_own_number);
	netns_run(near.netns, "ip address add " PRIVATE_IP "/32 dev wire");
	start_library(near.addresses[IPV4]);
	struct node server = node_open_addressed(NULL);
	struct node neighbour = node_open_addressed(PRIVATE_IP ":" PORT);
	cci_address_t to_neighbour = address_insert(&server, neighbour.uri);

	for (uint32_t i = 0; i < CONTAINERS; i++) {
		channel_send(containers[i].child.channel, server.uri, sizeof(server.uri));
		requests[i] = receive_any_tag(&server, 0);
		ck_assert_uint_eq(requests[i].details.address, 0);
	}
	send_tag(&server, to_neighbour, 9);
	for (uint32_t i = CONTAINERS; i--;)
		POST(&server, SEND, .address = address_insert(&server, requests[i].uri),
		     .tag = requests[i].details.tag, .flags = CCI_FLAG_SILENT);
	for (uint32_t i = 0; i < CONTAINERS; i++)
		child_join(&containers[i].child);
	ck_assert_uint_eq(receive_any_tag(&neighbour, 0).details.tag, 9);
	EXPECT_STATUS(cci_peek(neighbour.endpoint, OP(RECV, .ignore = UINT64_MAX),
			       &(cci_details_t){0}, sizeof(cci_details_t)),
		      CCI_ENOMSG);
}
END_TEST

static void answer_by_address(int channel, const void *argument)
{
	cci_address_t to_caller = open_in_container(channel, argument);

	channel_send(channel, "", 1);
	send_tag(&client, to_caller, receive_any_tag(&client, to_caller).details.tag);
	EXPECT_OK(cci_finalize());
}

START_TEST(server_behind_a_mapped_port_recognises_the_client_that_it_has_inserted)
{
	char mapped[NODE_URI_BYTES];
	char ready;

	choose_variant(_i);
	container_start(0, answer_by_address);
	netns_run(containers[0].router,
		  "nft 'add rule ip nat in iifname up0 meta l4proto { tcp, udp } th dport 8000"
		  " dnat to " PRIVATE_IP ":" PORT "'");
	start_library(near.addresses[IPV4]);
	client = node_open_addressed(NULL);
	channel_send(containers[0].child.channel, client.uri, sizeof(client.uri));
	channel_receive(containers[0].child.channel, &ready, 1);
	snprintf(mapped, sizeof(mapped), "%.*s://198.51.100.2:8000", (int)strcspn(client.uri, ":"),
		 client.uri);
	cci_address_t to_server = address_insert(&client, mapped);

	POST(&client, RECV, .address = to_server, .tag = 5);
	send_tag(&client, to_server, 5);
	EXPECT_NEXT(&client, MATCH, 0, CCI_SUCCESS);
	child_join(&containers[0].child);
}
END_TEST

void add_nat_tests(Suite *suite)
{
	TCase *topic = testbed_add_topic(suite, "nat");

	tcase_add_loop_test(topic, containers_with_one_private_address_each_get_their_own_reply, 0,
			    COUNT_OF(variants));
	tcase_add_loop_test(topic,
			    server_behind_a_mapped_port_recognises_the_client_that_it_has_inserted,
			    0, 3);
}
