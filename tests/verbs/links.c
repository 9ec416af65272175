/* Ports that go down, and addresses that nobody has. Each test has a device of its own. */
#include "verbs.h"

#include <net/if.h>

static char nobody[NODE_URI_BYTES];

/* Some devices do not recover, so none is used again. Its number follows from those there are. */
static void setup_link(void)
{
	static char ip[16];
	char name[16];
	uint32_t number = 0;

	do
		snprintf(name, sizeof(name), "link%u", ++number);
	while (if_nametoindex(name));
	snprintf(ip, sizeof(ip), "10.0.%u.1", number % 256);
	snprintf(nobody, sizeof(nobody), "verbs://10.0.%u.2:7000", number);
	EXPECT_SYSCALL(setenv("LINK", name, 1));
	EXPECT_SYSCALL(setenv("LINK_IP", ip, 1));
	shell("ip link add $LINK up type dummy; ip address add $LINK_IP/24 dev $LINK;"
	      "rdma link add $LINK type ${RDMA_GUEST_DEV%0} netdev $LINK");
	device.ip = ip;
}

/*
 * If Soft-RoCE has no route for a connection's farewell, the kernel may wait for ever for that to
 * leave, and not even a kill ends the process. Without a carrier the port is down, and the route
 * stays.
 */
static void take_port_down(void)
{
	shell(strstr(guest_device(), "siw") ? "ip link set $LINK down"
					    : "ip link set $LINK carrier off");
}

START_TEST(port_down_ends_connections_and_their_operations)
{
	open_nodes(NULL);
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	struct pair unreliable = pair_open(&client, &server, CCI_CONN_ATTR_UU);

	option_set(pair.client, CCI_OPT_CONN_SEND_TIMEOUT, 0);
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	send_series(pair.client, 3, 64, 0);
	expect_completion(&client, 0, CCI_SUCCESS);
	take_port_down();
	expect_completion(&client, 1, CCI_ERR_DISCONNECTED);
	expect_completion(&client, 2, CCI_ERR_DISCONNECTED);
	expect_disconnected(pair.server);
	expect_disconnected(unreliable.client);
	expect_message(&server, 0, 64);
	expect_no_wake_ups(200);
}
END_TEST

/* With no connection to begin with, the route can go too. */
START_TEST(connect_waits_for_the_port_to_come_back)
{
	open_nodes(NULL);
	shell("ip link set $LINK down");
	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	expect_no_event(&client);
	shell("ip link set $LINK up");
	expect_delivery(pair_accept(&client, &server, 1).client, &server);
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_UU).client, &server);
}
END_TEST

START_TEST(destroy_does_not_wait_for_a_port_that_went_down_in_mid_transfer)
{
	open_nodes(NULL);
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	struct region local = region_open(&client, MIB(16), 1, 0);
	struct region remote = region_open(&server, MIB(16), 2, READ_AND_WRITE);

	for (uint32_t number = 0; number < 4; number++)
		EXPECT_OK(region_transfer(pair.client, &local, &remote, number, CCI_FLAG_WRITE));
	take_port_down();
	expect_disconnected(pair.server);
	uint64_t start_ms = now_ms();

	node_close(&client);
	node_close(&server);
	/* The promise is a second each. The rest is for a loaded machine. */
	ck_assert_uint_lt(now_ms() - start_ms, 15000);
	expect_nothing_left_open();
}
END_TEST

START_TEST(address_that_never_answers_times_out_and_holds_no_destroy_up)
{
	open_nodes(NULL);
	connect_start(&client, nobody, CCI_CONN_ATTR_RO, 1, 0);
	connect_start(&client, nobody, CCI_CONN_ATTR_RO, 2, 500);
	expect_connect(&client, 2, CCI_ETIMEDOUT);
	uint64_t start_ms = now_ms();

	node_close(&client);
	ck_assert_uint_lt(now_ms() - start_ms, 15000);
}
END_TEST

void add_link_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "links", setup_link, teardown_library);

	tcase_add_test(topic, port_down_ends_connections_and_their_operations);
	tcase_add_test(topic, connect_waits_for_the_port_to_come_back);
	tcase_add_test(topic, destroy_does_not_wait_for_a_port_that_went_down_in_mid_transfer);
	/* Soft-iWARP connects within the call, which then blocks for as long as TCP tries. */
	if (!strstr(guest_device(), "siw"))
		tcase_add_test(topic, address_that_never_answers_times_out_and_holds_no_destroy_up);
}
