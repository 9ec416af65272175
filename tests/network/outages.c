/* A path, a peer or an interface that goes away, for a while or for good. */
#include "testbed.h"

enum {
	OUTAGE_MS = 300
};

static void partition(void)
{
	filter_arrivals(&near, "drop");
	filter_arrivals(&far, "drop");
}

static void heal(void)
{
	filter_clear(&near);
	filter_clear(&far);
}

static void pause_peer(void)
{
	child_pause(&peer.process);
}

static void resume_peer(void)
{
	child_resume(&peer.process);
}

static void own_link_down(void)
{
	netns_run(near.netns, "ip link set wire down");
}

static void own_link_up(void)
{
	netns_run(near.netns, "ip link set wire up");
}

static void peer_link_down(void)
{
	netns_run(far.netns, "ip link set wire down");
}

static void peer_link_up(void)
{
	netns_run(far.netns, "ip link set wire up");
}

static const struct {
	void (*begin)(void);
	void (*end)(void);
} outages[] = {
	{partition, heal},
	{pause_peer, resume_peer},
	{own_link_down, own_link_up},
	{peer_link_down, peer_link_up},
};

START_TEST(outage_that_ends_in_time_loses_nothing)
{
	testbed_connect(IPV4);
	expect_echoes(&client, connection);
	outages[_i].begin();
	struct stream_state *stream = stream_begin(&(struct stream){
		&client, &client, connection, .count = 1000, .window = 300, .max_length = 5000});

	sleep_ms(OUTAGE_MS);
	expect_no_event(&client);
	outages[_i].end();
	stream_finish(stream);
	expect_exact_rma(&client, connection, &peer.region);
	peer_stop(&peer);
}
END_TEST

START_TEST(outage_that_lasts_breaks_the_connection_but_not_the_endpoint)
{
	testbed_connect(IPV4);
	struct region local = region_open(&client, peer.region.length, 1, READ_AND_WRITE);

	option_set(connection, CCI_OPT_CONN_SEND_TIMEOUT, 1000000);
	outages[_i].begin();
	send_series(connection, 10, 5000, 0);
	EXPECT_OK(region_transfer(connection, &local, &peer.region, 10, CCI_FLAG_READ));
	expect_completions(&client, 11, CCI_ETIMEDOUT);
	EXPECT_STATUS(send_numbered(connection, 0, 8, 0), CCI_ERR_DISCONNECTED);

	outages[_i].end();
	expect_echoes(&client, connect_to(&client, peer.uri, CCI_CONN_ATTR_RO));
	peer_stop(&peer);
}
END_TEST

START_TEST(connect_waits_out_an_outage)
{
	testbed_connect(IPV4);
	outages[_i].begin();
	connect_start(&client, peer.uri, CCI_CONN_ATTR_RO, 2, 0);
	expect_no_event(&client);
	outages[_i].end();
	expect_echoes(&client, expect_connect(&client, 2, CCI_SUCCESS));
	peer_stop(&peer);
}
END_TEST

START_TEST(keepalive_notices_a_partition)
{
	testbed_connect(IPV4);
	partition();
	option_set(connection, CCI_OPT_CONN_KEEPALIVE_TIMEOUT, OUTAGE_MS * 1000);
	ck_assert_ptr_eq(expect_event(&client, CCI_EVENT_KEEPALIVE_TIMEDOUT)->keepalive.connection,
			 connection);
	heal();
	peer_stop(&peer);
}
END_TEST

START_TEST(killed_peer_is_noticed_at_the_next_send_and_harms_no_other)
{
	struct peer_spec spec = peer_on_far_host(_i);
	struct peer survivor = peer_start(&spec);

	testbed_connect(_i);
	cci_connection_t *healthy = connect_to(&client, survivor.uri, CCI_CONN_ATTR_RO);

	child_kill(&peer.process);
	EXPECT_STATUS(send_numbered(connection, 1, 64, CCI_FLAG_BLOCKING), CCI_ERR_DISCONNECTED);
	expect_echoes(&client, healthy);
	peer_stop(&survivor);
}
END_TEST

/* The burst uses up the ICMP messages that the far host will send for the moment. */
START_TEST(killed_peer_is_noticed_after_a_burst)
{
	testbed_connect(_i);
	offload_off();
	child_kill(&peer.process);
	EXPECT_STATUS(send_numbered(connection, 0, MAX_MESSAGE_BYTES, CCI_FLAG_BLOCKING),
		      CCI_ERR_DISCONNECTED);
}
END_TEST

START_TEST(one_port_unreachable_ends_no_connection_to_a_running_or_stopped_peer)
{
	const bool is_stopped = _i / FAMILIES;

	testbed_connect(_i % FAMILIES);
	expect_echoes(&client, connection);
	if (is_stopped)
		pause_peer();
	filter_arrivals(&far, "numgen inc mod 1000000000 0 counter reject");
	struct stream_state *stream = stream_begin(&(struct stream){
		&client, &client, connection, .count = 10, .window = 1, .max_length = 100});

	sleep_ms(OUTAGE_MS);
	if (is_stopped)
		resume_peer();
	stream_finish(stream);
	netns_run(near.netns, "nstat -asz IcmpInDestUnreachs Icmp6InDestUnreachs | grep -q ' 1 '");
	peer_stop(&peer);
}
END_TEST

START_TEST(peer_restarted_on_the_same_port_gets_nothing_meant_for_its_predecessor)
{
	struct peer_spec spec = peer_on_far_host(_i);
	struct peer successor = peer_prepare(&spec);

	testbed_connect(_i);
	expect_echoes(&client, connection);
	struct region local = region_open(&client, peer.region.length, 1, READ_AND_WRITE);

	/* The filter hides the moment when the port is closed, so only the successor can tell. */
	filter_arrivals(&far, "drop");
	send_series(connection, 10, 64, 0);
	EXPECT_OK(region_transfer(connection, &local, &peer.region, 10, CCI_FLAG_WRITE));
	child_kill(&peer.process);
	peer_launch(&successor, uri_port(peer.uri));
	filter_clear(&far);
	expect_completions(&client, 11, CCI_ERR_DISCONNECTED);
	ck_assert_uint_eq(peer_report(&successor).messages, 0);

	connection = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	EXPECT_STATUS(region_transfer(connection, &local, &peer.region, 0,
				      CCI_FLAG_WRITE | CCI_FLAG_BLOCKING),
		      CCI_ERR_RMA_HANDLE);
	ck_assert(region_holds(&successor.region, 0));
	expect_echoes(&client, connection);
	peer_stop(&successor);
}
END_TEST

START_TEST(interface_that_goes_away_fails_the_endpoint_and_its_operations)
{
	uint32_t completed = 0;
	bool failed = false;

	testbed_connect(_i);
	pause_peer();
	send_series(connection, 10, 64, 0);
	netns_run(near.netns, "ip link delete wire");

	while (completed < 10 || !failed) {
		cci_event_t *event = next_event(&client);

		if (event->type == CCI_EVENT_ENDPOINT_DEVICE_FAILED && !failed) {
			ck_assert_ptr_eq(event->dev_failed.endpoint, client.endpoint);
			failed = true;
		} else {
			ck_assert_int_eq(event->type, CCI_EVENT_SEND);
			ck_assert_ptr_eq(event->send.context, CONTEXT(completed));
			EXPECT_STATUS(event->send.status, CCI_ERR_DEVICE_DEAD);
			completed++;
		}
		EXPECT_OK(cci_return_event(event));
	}
	EXPECT_STATUS(send_numbered(connection, 0, 8, 0), CCI_ERR_DEVICE_DEAD);
	expect_no_event(&client);
	child_kill(&peer.process);
}
END_TEST

void add_outage_tests(Suite *suite)
{
	TCase *topic = testbed_add_topic(suite, "outages");

	tcase_add_loop_test(topic, outage_that_ends_in_time_loses_nothing, 0, COUNT_OF(outages));
	tcase_add_loop_test(topic, outage_that_lasts_breaks_the_connection_but_not_the_endpoint, 0,
			    COUNT_OF(outages));
	tcase_add_loop_test(topic, connect_waits_out_an_outage, 0, COUNT_OF(outages));
	tcase_add_test(topic, keepalive_notices_a_partition);
	tcase_add_loop_test(topic, killed_peer_is_noticed_at_the_next_send_and_harms_no_other, 0,
			    FAMILIES);
	tcase_add_loop_test(topic, killed_peer_is_noticed_after_a_burst, 0, FAMILIES);
	tcase_add_loop_test(topic,
			    one_port_unreachable_ends_no_connection_to_a_running_or_stopped_peer, 0,
			    2 * FAMILIES);
	tcase_add_loop_test(topic,
			    peer_restarted_on_the_same_port_gets_nothing_meant_for_its_predecessor,
			    0, FAMILIES);
	tcase_add_loop_test(topic, interface_that_goes_away_fails_the_endpoint_and_its_operations,
			    0, FAMILIES);
}
