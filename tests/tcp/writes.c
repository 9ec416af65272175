/* Writes and reads that the kernel cuts short, and the output that waits meanwhile. */
#include "../faults/heap.h"
#include "fixture.h"

#include <cci/ctp.h>
#include <sys/mman.h>

START_TEST(traffic_is_exact_however_the_calls_are_cut)
{
	static const char *const settings[] = {NULL, "zero_copy_threshold = 1\nmax_iov = 5"};

	start_pair(settings[_i % 2]);
	spy.cutting = 2463534242U + (uint32_t)_i;
	expect_exact_traffic();
	stream_run(&(struct stream){&client, &server, pair.client, .count = 2000, .window = 500,
				    .max_length = 100});
}
END_TEST

START_TEST(small_messages_that_wait_share_a_write)
{
	start_pair(NULL);
	spy.clogged = client_socket;
	send_series(pair.client, 1000, 8, 0);
	spy.writes.calls = 0;
	spy.clogged = 0;
	expect_completions(&client, 1000, CCI_SUCCESS);
	/* The first message, the rest, and the reports. */
	ck_assert_uint_lt(spy.writes.calls, 10);
	expect_messages(&server, 1000, 8);
}
END_TEST

START_TEST(memory_that_is_deregistered_in_mid_write_is_not_read_again)
{
	start_pair(NULL);
	struct region local = region_open(&client, KIB(100), 1, READ_AND_WRITE);
	struct region remote = region_open(&server, KIB(100), 0, READ_AND_WRITE);

	spy.allowance = 5000;
	spy.clogged = client_socket;
	EXPECT_OK(region_transfer(pair.client, &local, &remote, 1, CCI_FLAG_WRITE));
	WAIT_UNTIL(spy.allowance == 0);
	EXPECT_OK(cci_rma_deregister(client.endpoint, &local.handle));
	EXPECT_SYSCALL(mprotect(local.bytes, local.length, PROT_NONE));
	spy.clogged = 0;
	EXPECT_OK(cci_return_event(expect_event(&client, CCI_EVENT_SEND)));
	expect_delivery(pair.client, &server);
	ck_assert(region_holds(&remote, 1));
}
END_TEST

START_TEST(peer_that_reports_bytes_which_never_left_is_dropped)
{
	static uint8_t message[MAX_MESSAGE_BYTES];
	uint8_t lie[RECORD_MAX_HEADER_BYTES];
	struct writer writer = writer_of(lie, sizeof(lie));

	start_pair(NULL);
	spy.allowance = 5000;
	spy.clogged = client_socket;
	EXPECT_OK(cci_send(pair.client, message, sizeof(message), CONTEXT(1), CCI_FLAG_NO_COPY));
	WAIT_UNTIL(spy.allowance == 0);
	/* An honest report after the lie would be refused for going back. */
	WAIT_UNTIL(connection_stats(pair.server).bytes_received > 5000);
	expect_no_event(&server);
	record_write(&writer, (struct stream_record){.type = RECORD_REPORT});
	write_u64(&writer, CCI_CTP_MESSAGE_OVERHEAD + sizeof(message));
	raw_send(server_socket, lie, sizeof(lie) - writer.left);

	expect_completion(&client, 1, CCI_SUCCESS);
	spy.clogged = 0;
	WAIT_UNTIL(node_stats(&client).dropped_malformed == 1);
	expect_disconnected(pair.server);
}
END_TEST

START_TEST(send_that_finds_no_memory_for_a_buffer_leaves_later)
{
	start_pair(NULL);
	struct pair other = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	/* This takes the one buffer that the endpoint has. */
	spy.clogged = client_socket;
	EXPECT_OK(send_numbered(pair.client, 1, 8, CCI_FLAG_SILENT));
	expect_no_event(&client);
	heap_fail_at((uint32_t)_i);
	int status = send_numbered(other.client, 2, 8, CCI_FLAG_SILENT);

	(void)heap_stop_failing();
	if (status == CCI_SUCCESS)
		expect_message(&server, 2, 8);
	else
		EXPECT_STATUS(status, CCI_ENOMEM);
	spy.clogged = 0;
	expect_message(&server, 1, 8);
}
END_TEST

START_TEST(idle_connections_hold_no_buffer)
{
	cci_connection_t *connections[200];

	start_pair("zero_copy_threshold = 1 GiB");
	for (size_t i = 0; i < COUNT_OF(connections); i++)
		connections[i] = pair_open(&client, &server, CCI_CONN_ATTR_RO).client;
	size_t before = usage_memory_bytes();

	/* Nearly every message then waits in a buffer for a while. */
	spy.cutting = 1;
	for (size_t i = 0; i < COUNT_OF(connections); i++) {
		EXPECT_OK(send_numbered(connections[i], 1, KIB(32), CCI_FLAG_BLOCKING));
		expect_message(&server, 1, KIB(32));
	}
	ck_assert_uint_lt(usage_memory_bytes(), before + COUNT_OF(connections) * KIB(8));
}
END_TEST

void add_write_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "writes");

	tcase_add_loop_test(topic, traffic_is_exact_however_the_calls_are_cut, 0, 6);
	tcase_add_test(topic, small_messages_that_wait_share_a_write);
	tcase_add_test(topic, memory_that_is_deregistered_in_mid_write_is_not_read_again);
	tcase_add_test(topic, peer_that_reports_bytes_which_never_left_is_dropped);
	tcase_add_loop_test(topic, send_that_finds_no_memory_for_a_buffer_leaves_later, 1, 4);
	tcase_add_test(topic, idle_connections_hold_no_buffer);
}
