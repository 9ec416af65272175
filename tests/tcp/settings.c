/* Each config key has its effect. */
#include "fixture.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

enum {
	/* SO_BUF_LOCK, which says of each buffer whether its size is fixed. */
	BUFFER_LOCKS = 72
};

static int option_of(int fd, int level, int name)
{
	int value = -1;

	EXPECT_SYSCALL(getsockopt(fd, level, name, &value, &(socklen_t){sizeof(value)}));
	return value;
}

static void mark(struct spy_direction *direction, const struct region *region)
{
	direction->marked = region->bytes;
	direction->marked_length = region->length;
}

START_TEST(segment_sizes_bound_what_is_copied_for_a_write_and_by_a_read)
{
	const size_t write_bytes = _i ? 3000 : 1000;
	const size_t read_bytes = _i ? 2000 : 100;
	char settings[128];

	snprintf(settings, sizeof(settings),
		 "send_segment_size = %zu\nreceive_segment_size = %zu\nzero_copy_threshold = 1 GiB",
		 write_bytes, read_bytes);
	start_pair(settings);
	spy.reads.most_elsewhere = 0;
	spy.writes.most_elsewhere = 0;
	expect_exact_traffic();
	ck_assert_uint_eq(spy.writes.most_elsewhere, write_bytes);
	ck_assert_uint_eq(spy.reads.most_elsewhere, read_bytes);
}
END_TEST

START_TEST(max_iov_bounds_what_a_write_gathers)
{
	start_pair(_i ? "max_iov = 10" : "max_iov = 2");
	struct region local = region_open(&client, KIB(10), 1, READ_AND_WRITE);
	struct region remote = region_open(&server, KIB(10), 0, READ_AND_WRITE);

	spy.clogged = client_socket;
	for (uint32_t i = 0; i < 12; i++)
		EXPECT_OK(region_transfer(pair.client, &local, &remote, i, CCI_FLAG_WRITE));
	spy.clogged = 0;
	expect_completions(&client, 12, CCI_SUCCESS);
	ck_assert(region_holds(&remote, 1));
	ck_assert_uint_eq(spy.writes.most_vectors, _i ? 10 : 2);
}
END_TEST

START_TEST(zero_copy_threshold_decides_whether_rma_moves_from_and_to_its_own_place)
{
	const bool is_direct = _i & 1;
	const bool is_read = _i & 2;

	start_pair(is_direct ? NULL : "zero_copy_threshold = 8 MiB");
	struct region local = region_open(&client, MIB(4), 1, READ_AND_WRITE);
	struct region remote = region_open(&server, MIB(4), 2, READ_AND_WRITE);

	mark(&spy.writes, is_read ? &remote : &local);
	mark(&spy.reads, is_read ? &local : &remote);
	EXPECT_OK(region_transfer(pair.client, &local, &remote, 0,
				  CCI_FLAG_BLOCKING | (is_read ? CCI_FLAG_READ : CCI_FLAG_WRITE)));
	ck_assert(is_read ? region_holds(&local, 2) : region_holds(&remote, 1));
	if (is_direct) {
		ck_assert_uint_gt(spy.writes.marked_bytes, MIB(4) * 9 / 10);
		ck_assert_uint_gt(spy.reads.marked_bytes, MIB(4) * 9 / 10);
	} else {
		ck_assert_uint_eq(spy.writes.marked_bytes, 0);
		ck_assert_uint_eq(spy.reads.marked_bytes, 0);
	}
}
END_TEST

START_TEST(poll_batch_bounds_the_sockets_that_one_poll_serves)
{
	cci_connection_t *connections[8];

	start_pair(_i ? "poll_batch = 5" : "poll_batch = 3");
	for (size_t i = 0; i < COUNT_OF(connections); i++)
		connections[i] = pair_open(&client, &server, CCI_CONN_ATTR_RO).client;
	spy.is_blind = true;
	for (size_t i = 0; i < COUNT_OF(connections); i++)
		EXPECT_OK(send_numbered(connections[i], 0, 8, CCI_FLAG_SILENT));
	expect_no_event(&client);
	spy.is_blind = false;
	for (size_t i = 0; i < COUNT_OF(connections); i++)
		expect_message(&server, 0, 8);
	ck_assert_uint_eq(spy.most_ready, _i ? 5 : 3);
}
END_TEST

START_TEST(connect_retries_bounds_the_attempts)
{
	start_pair(_i ? "connect_retries = 3" : "connect_retries = 0");
	node_close(&server);
	spy.connects = 0;
	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	expect_connect(&client, 1, CCI_ETIMEDOUT);
	ck_assert_uint_eq(spy.connects, _i ? 4 : 1);
}
END_TEST

START_TEST(without_connect_retries_the_attempts_go_on)
{
	start_pair(NULL);
	node_close(&server);
	spy.connects = 0;
	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	WAIT_UNTIL(spy.connects > 6);
	struct node successor = node_open_at(NULL, uri_port(server.uri));

	expect_delivery(pair_accept(&client, &successor, 1).client, &successor);
}
END_TEST

START_TEST(nodelay_reaches_both_ends)
{
	start_pair(_i ? NULL : "nodelay = off");
	ck_assert_int_eq(option_of(client_socket, IPPROTO_TCP, TCP_NODELAY), _i);
	ck_assert_int_eq(option_of(server_socket, IPPROTO_TCP, TCP_NODELAY), _i);
	/* The probes of a client that waits for its answer are over. */
	ck_assert_int_eq(option_of(client_socket, SOL_SOCKET, SO_KEEPALIVE), 0);
	expect_delivery(pair.client, &server);
}
END_TEST

START_TEST(bufsize_fixes_the_buffers_of_both_ends)
{
	start_pair("bufsize = 100 KiB");
	expect_exact_traffic();
	for (int i = 0; i < 4; i++)
		ck_assert_int_eq(option_of(i & 1 ? client_socket : server_socket, SOL_SOCKET,
					   i & 2 ? SO_SNDBUF : SO_RCVBUF),
				 2 * KIB(100));
}
END_TEST

START_TEST(kernel_tunes_the_buffers_by_default_and_when_it_would_cut_bufsize_down)
{
	static const char *const settings[] = {NULL, "bufsize = 0", "bufsize = 1 GiB"};
	int untouched = raw_socket();

	start_pair(settings[_i]);
	/* Nothing that is sent yet makes the kernel enlarge it. */
	ck_assert_int_eq(option_of(client_socket, SOL_SOCKET, SO_RCVBUF),
			 option_of(untouched, SOL_SOCKET, SO_RCVBUF));
	/* Older kernels do not tell. */
	if (getsockopt(untouched, SOL_SOCKET, BUFFER_LOCKS, &(int){0}, &(socklen_t){sizeof(int)}))
		return;
	ck_assert_int_eq(option_of(client_socket, SOL_SOCKET, BUFFER_LOCKS), 0);
	ck_assert_int_eq(option_of(server_socket, SOL_SOCKET, BUFFER_LOCKS), 0);
}
END_TEST

START_TEST(mtu_bounds_the_segments_and_shows_with_the_round_trip_and_the_window)
{
	start_pair("mtu = 1000");
	expect_exact_traffic();
	cci_stats_t stats = connection_stats(pair.client);

	ck_assert_int_le(option_of(client_socket, IPPROTO_TCP, TCP_MAXSEG), 960);
	ck_assert_int_le(option_of(server_socket, IPPROTO_TCP, TCP_MAXSEG), 960);
	ck_assert_uint_eq(stats.path_mtu, 1000);
	ck_assert_uint_gt(stats.rtt_ns, 0);
	ck_assert_uint_ge(stats.window_bytes, 900);
}
END_TEST

START_TEST(multicast_is_refused_by_the_call)
{
	start_pair(NULL);
	EXPECT_STATUS(cci_connect(client.endpoint, server.uri, NULL, 0,
				  _i ? CCI_CONN_ATTR_UU_MC_RX : CCI_CONN_ATTR_UU_MC_TX, NULL, 0,
				  NULL),
		      CCI_ERR_NOT_IMPLEMENTED);
	ck_assert_ptr_nonnull(strstr(cci_last_error(), "tcp has no multicast"));
	expect_no_event(&client);
}
END_TEST

void add_setting_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "settings");

	tcase_add_loop_test(topic, segment_sizes_bound_what_is_copied_for_a_write_and_by_a_read, 0,
			    2);
	tcase_add_loop_test(topic, max_iov_bounds_what_a_write_gathers, 0, 2);
	tcase_add_loop_test(topic,
			    zero_copy_threshold_decides_whether_rma_moves_from_and_to_its_own_place,
			    0, 4);
	tcase_add_loop_test(topic, poll_batch_bounds_the_sockets_that_one_poll_serves, 0, 2);
	tcase_add_loop_test(topic, connect_retries_bounds_the_attempts, 0, 2);
	tcase_add_test(topic, without_connect_retries_the_attempts_go_on);
	tcase_add_loop_test(topic, nodelay_reaches_both_ends, 0, 2);
	tcase_add_test(topic, bufsize_fixes_the_buffers_of_both_ends);
	tcase_add_loop_test(topic,
			    kernel_tunes_the_buffers_by_default_and_when_it_would_cut_bufsize_down,
			    0, 3);
	tcase_add_test(topic, mtu_bounds_the_segments_and_shows_with_the_round_trip_and_the_window);
	tcase_add_loop_test(topic, multicast_is_refused_by_the_call, 0, 2);
}
