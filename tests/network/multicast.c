/* Multicast groups. Every test runs once for each family. */
#include "testbed.h"

enum {
	COUNT = 20,
	LENGTH = 500
};

static const char *const groups[FAMILIES] = {"sock://239.1.2.3:7000", "sock://[ff15::123]:7000"};
static const char *const other_groups[FAMILIES] = {"sock://239.1.2.4:7000",
						   "sock://[ff15::124]:7000"};

static void listen_on_far_host(int channel, const void *argument)
{
	enum family family = *(const enum family *)argument;
	struct device_spec device = device_on(&far, family);

	netns_enter(far.netns);
	library_start(&device, NULL);
	struct node listener = node_open();

	connect_to(&listener, groups[family], CCI_CONN_ATTR_UU_MC_RX);
	channel_send(channel, "", 1);
	expect_messages(&listener, COUNT, LENGTH);
	expect_no_event(&listener);
	EXPECT_OK(cci_finalize());
}

static struct child start_far_listener(enum family family)
{
	struct child listener = child_start(listen_on_far_host, &family);
	char joined = 0;

	channel_receive(listener.channel, &joined, 1);
	return listener;
}

START_TEST(every_member_on_every_host_gets_each_message_once)
{
	struct child listeners[] = {start_far_listener(_i), start_far_listener(_i)};

	testbed_open_client(_i);
	struct node neighbour = node_open();

	connect_to(&neighbour, groups[_i], CCI_CONN_ATTR_UU_MC_RX);
	connection = connect_to(&client, groups[_i], CCI_CONN_ATTR_UU_MC_TX);
	ck_assert_int_eq(connection->attribute, CCI_CONN_ATTR_UU_MC_TX);

	send_series(connection, COUNT, LENGTH, 0);
	expect_completions(&client, COUNT, CCI_SUCCESS);
	expect_messages(&neighbour, COUNT, LENGTH);
	expect_no_event(&client);
	for (size_t i = 0; i < COUNT_OF(listeners); i++)
		child_join(&listeners[i]);
}
END_TEST

START_TEST(groups_on_one_port_stay_apart_and_can_be_left)
{
	testbed_open_client(_i);
	struct node member = node_open();
	cci_connection_t *first = connect_to(&member, groups[_i], CCI_CONN_ATTR_UU_MC_RX);
	cci_connection_t *second = connect_to(&member, other_groups[_i], CCI_CONN_ATTR_UU_MC_RX);
	cci_connection_t *to_first = connect_to(&client, groups[_i], CCI_CONN_ATTR_UU_MC_TX);
	cci_connection_t *to_second = connect_to(&client, other_groups[_i], CCI_CONN_ATTR_UU_MC_TX);

	send_series(to_first, 1, LENGTH, 0);
	ck_assert_ptr_eq(expect_event(&member, CCI_EVENT_RECV)->recv.connection, first);
	send_series(to_second, 1, LENGTH, 0);
	ck_assert_ptr_eq(expect_event(&member, CCI_EVENT_RECV)->recv.connection, second);

	EXPECT_OK(cci_disconnect(first));
	send_series(to_first, 1, LENGTH, 0);
	expect_no_event(&member);
	expect_delivery(to_second, &member);
}
END_TEST

START_TEST(group_message_is_limited_to_one_datagram)
{
	testbed_open_client(_i);
	struct node member = node_open();

	connect_to(&member, groups[_i], CCI_CONN_ATTR_UU_MC_RX);
	connection = connect_to(&client, groups[_i], CCI_CONN_ATTR_UU_MC_TX);
	uint32_t limit = connection->max_send_size;

	ck_assert_uint_lt(limit, 1500);
	EXPECT_STATUS(send_numbered(connection, 1, limit + 1, 0), CCI_EMSGSIZE);
	EXPECT_OK(send_numbered(connection, 2, limit, 0));
	expect_message(&member, 2, limit);
}
END_TEST

START_TEST(receiving_connection_cannot_send)
{
	testbed_open_client(_i);
	connection = connect_to(&client, groups[_i], CCI_CONN_ATTR_UU_MC_RX);
	EXPECT_STATUS(send_numbered(connection, 1, 8, 0), CCI_EINVAL);
}
END_TEST

START_TEST(attribute_must_fit_the_kind_of_address)
{
	testbed_open_client(_i);
	EXPECT_STATUS(cci_connect(client.endpoint, client.uri, NULL, 0, CCI_CONN_ATTR_UU_MC_RX,
				  NULL, 0, NULL),
		      CCI_EINVAL);
	EXPECT_STATUS(
		cci_connect(client.endpoint, groups[_i], NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL),
		CCI_EINVAL);
}
END_TEST

void add_multicast_tests(Suite *suite)
{
	TCase *topic = testbed_add_topic(suite, "multicast");

	tcase_add_loop_test(topic, every_member_on_every_host_gets_each_message_once, 0, FAMILIES);
	tcase_add_loop_test(topic, groups_on_one_port_stay_apart_and_can_be_left, 0, FAMILIES);
	tcase_add_loop_test(topic, group_message_is_limited_to_one_datagram, 0, FAMILIES);
	tcase_add_loop_test(topic, receiving_connection_cannot_send, 0, FAMILIES);
	tcase_add_loop_test(topic, attribute_must_fit_the_kind_of_address, 0, FAMILIES);
}
