/* Posted operations after a death, a timeout or a failed allocation at one exact moment. */
#include "trio.h"

static uint32_t datagrams_left; /* that get out of the victim */

static bool ration_victim(const struct datagram *datagram)
{
	if (datagram->from != victim)
		return true;
	if (!datagrams_left)
		return false;
	datagrams_left--;
	return true;
}

START_TEST(an_address_that_never_answered_leaves_no_timer)
{
	host_kill(server);
	post(client, CCI_OP_SEND, 0, 1);
	world_run_for(2 * TIMEOUT_NS);
	ck_assert_ptr_null(world.agenda.root);
	ck_assert_int_eq(next_status(client), CCI_ETIMEDOUT);
}
END_TEST

START_TEST(a_send_lost_behind_a_waiting_flush_fails_the_next_flush)
{
	post(client, CCI_OP_SEND, CCI_FLAG_AT_MATCH, 1);
	post(client, CCI_OP_FLUSH, 0, 0);
	host_kill(server);
	post(client, CCI_OP_SEND, CCI_FLAG_AT_REUSE, 1);
	ck_assert_int_eq(next_status(client), CCI_SUCCESS);
	world_run_for(3 * TIMEOUT_NS);
	ck_assert_int_eq(next_status(client), CCI_ETIMEDOUT);
	ck_assert_int_eq(next_status(client), CCI_ETIMEDOUT);
	post(client, CCI_OP_FLUSH, 0, 0);
	ck_assert_int_eq(next_status(client), CCI_ETIMEDOUT);
	post(client, CCI_OP_FLUSH, 0, 0);
	ck_assert_int_eq(next_status(client), CCI_SUCCESS);
}
END_TEST

START_TEST(a_flush_behind_cancelled_work_keeps_its_timeout_while_the_connection_closes)
{
	post(client, CCI_OP_SEND, CCI_FLAG_SILENT, 1);
	host_kill(server);
	post(client, CCI_OP_SEND, 0, 1);
	ck_assert_int_eq(cci_cancel(client->endpoint, NULL), CCI_SUCCESS);
	ck_assert_int_eq(next_status(client), CCI_ECANCELED);
	post(client, CCI_OP_FLUSH, 0, 0);
	ck_assert_int_eq(cci_address_remove(client->endpoint, address_of(server, client)),
			 CCI_SUCCESS);
	world_run_for(TIMEOUT_NS + MILLISECOND);
	ck_assert_int_eq(next_status(client), CCI_ETIMEDOUT);
}
END_TEST

/* The victim's message fills the server's room and stops half way, and the client's is held up. */
static void hold_client_behind_victim(void)
{
	set_option(server, CCI_OPT_ENDPT_UNEXPECTED_BYTES, 1);
	set_option(client, CCI_OPT_ENDPT_SEND_TIMEOUT, 10 * TIMEOUT_NS / MICROSECOND);
	post(server, CCI_OP_RECV, CCI_FLAG_SILENT, 1);
	post(victim, CCI_OP_SEND, 0, 1);
	datagrams_left = 2;
	network.filter = ration_victim;
	post(victim, CCI_OP_SEND, 0, CCI_OP_EAGER_BYTES);
	post(client, CCI_OP_SEND, 0, 1);
	ck_assert_int_eq(next_status(client), CCI_EAGAIN);
}

START_TEST(a_peer_that_dies_in_mid_message_gives_back_the_unexpected_room)
{
	hold_client_behind_victim();
	host_kill(victim);
	world_run_for(3 * TIMEOUT_NS);
	ck_assert_int_eq(next_status(client), CCI_SUCCESS);
}
END_TEST

START_TEST(a_message_matched_as_it_arrives_gives_back_the_unexpected_room)
{
	hold_client_behind_victim();
	post_op(server, (cci_op_t){.kind = CCI_OP_RECV, .address = address_of(victim, server)});
	network.filter = NULL;
	world_run_for(TIMEOUT_NS);
	ck_assert_int_eq(next_status(server), CCI_EMSGSIZE);
	ck_assert_int_eq(next_status(client), CCI_SUCCESS);
}
END_TEST

START_TEST(a_flush_without_memory_is_refused_and_never_ends_early)
{
	const cci_op_t flush = {.size = sizeof(flush), .kind = CCI_OP_FLUSH};
	uint32_t refusals = 0;

	post(client, CCI_OP_SEND, CCI_FLAG_AT_MATCH, 1);
	/* Enough of them to use up the blocks that the pools have cached. */
	for (uint64_t i = 0; i < 300; i++) {
		world.failing_allocation = world.allocations + 1 + i % 3;

		int status = cci_post(client->endpoint, &flush);

		world.failing_allocation = 0;
		ck_assert(status == CCI_SUCCESS || status == CCI_ENOMEM);
		refusals += status == CCI_ENOMEM;
		ck_assert_int_eq(next_status(client), CCI_EAGAIN);
	}
	ck_assert_uint_gt(refusals, 0);
	post(server, CCI_OP_RECV, 0, 1);
	for (uint32_t i = 0; i < 1 + 300 - refusals; i++)
		ck_assert_int_eq(next_status(client), CCI_SUCCESS);
	ck_assert_int_eq(next_status(client), CCI_EAGAIN);
}
END_TEST

/* Acks, pings and offers are shorter than any datagram with a long message's data. */
static bool drop_clients_data(const struct datagram *datagram)
{
	return datagram->from != client || datagram->length < 256;
}

START_TEST(a_matched_message_whose_data_never_comes_times_out_though_its_sender_answers)
{
	set_option(client, CCI_OPT_ENDPT_SEND_TIMEOUT, 100 * TIMEOUT_NS / MICROSECOND);
	post(client, CCI_OP_SEND, 0, 2 * CCI_OP_EAGER_BYTES);
	network.filter = drop_clients_data;
	post(server, CCI_OP_RECV, 0, 2 * CCI_OP_EAGER_BYTES);
	world_run_for(TIMEOUT_NS * 9 / 10);
	ck_assert_int_eq(next_status(server), CCI_EAGAIN);
	world_run_for(2 * TIMEOUT_NS);
	ck_assert_int_eq(next_status(server), CCI_ETIMEDOUT);
}
END_TEST

START_TEST(a_matched_message_that_makes_progress_may_outlast_the_timeout)
{
	network.filter = ration_victim;
	datagrams_left = UINT32_MAX;
	post(victim, CCI_OP_SEND, 0, 2 * CCI_OP_EAGER_BYTES);
	datagrams_left = 0;
	post(server, CCI_OP_RECV, 0, 2 * CCI_OP_EAGER_BYTES);
	for (int i = 0; i < 40; i++) {
		datagrams_left = 2;
		world_run_for(TIMEOUT_NS / 10);
	}
	ck_assert_int_eq(next_status(server), CCI_EAGAIN);
	network.filter = NULL;
	world_run_for(TIMEOUT_NS);
	ck_assert_int_eq(next_status(server), CCI_SUCCESS);
}
END_TEST

START_TEST(receives_that_come_and_go_do_not_put_off_a_dead_peers_closed_event)
{
	set_option(client, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
	post(client, CCI_OP_SEND, CCI_FLAG_SILENT, 1);
	host_kill(server);
	for (int i = 0; i < 4; i++) {
		post(client, CCI_OP_RECV, 0, 1);
		ck_assert_int_eq(cci_cancel(client->endpoint, NULL), CCI_SUCCESS);
		ck_assert_int_eq(next_status(client), CCI_ECANCELED);
		world_run_for(TIMEOUT_NS * 3 / 10);
	}
	ck_assert_int_eq(next_status(client), CCI_ETIMEDOUT);
}
END_TEST

START_TEST(a_device_failure_fails_every_posted_receive)
{
	const cci_op_t from_anyone = {.size = sizeof(cci_op_t), .kind = CCI_OP_RECV};
	cci_event_t *event = NULL;

	post_op(client, from_anyone);
	post_op(client, (cci_op_t){.kind = CCI_OP_RECV, .address = address_of(victim, client)});
	post(client, CCI_OP_SEND, CCI_FLAG_SILENT, 1);
	client->address_gone = true;
	post(client, CCI_OP_SEND, 0, 1);
	ck_assert_int_eq(cci_get_event(client->endpoint, &event), CCI_SUCCESS);
	ck_assert_int_eq(event->type, CCI_EVENT_ENDPOINT_DEVICE_FAILED);
	ck_assert_int_eq(cci_return_event(event), CCI_SUCCESS);
	/* The second send, and both receives. */
	for (int i = 0; i < 3; i++)
		ck_assert_int_eq(next_status(client), CCI_ERR_DEVICE_DEAD);
	ck_assert_int_eq(next_status(client), CCI_EAGAIN);
	ck_assert_int_eq(cci_post(client->endpoint, &from_anyone), CCI_ERR_DEVICE_DEAD);
}
END_TEST

START_TEST(a_write_never_goes_on_into_the_next_region_with_its_key)
{
	enum {
		KEY = 7,
		/* More than a frame holds. */
		LENGTH = MIB + 4096
	};
	static uint8_t source[LENGTH];
	static uint8_t first[LENGTH];
	static uint8_t second[LENGTH];
	cci_region_t region = {sizeof(region), CCI_FLAG_WRITE, first, LENGTH, .key = KEY};
	cci_rma_handle_t *handle = NULL;

	memset(source, 1, LENGTH);
	ck_assert_int_eq(cci_rma_expose(server->endpoint, &region, &handle), CCI_SUCCESS);
	post(victim, CCI_OP_SEND, CCI_FLAG_SILENT, 1);
	datagrams_left = 2;
	network.filter = ration_victim;
	post_op(victim, (cci_op_t){.kind = CCI_OP_WRITE,
				   .address = address_of(server, victim),
				   .key = KEY,
				   .parts = &(struct iovec){source, LENGTH},
				   .part_count = 1});
	ck_assert(first[0] && !first[LENGTH - 1]);
	ck_assert_int_eq(cci_rma_deregister(server->endpoint, handle), CCI_SUCCESS);
	region.start = second;
	ck_assert_int_eq(cci_rma_expose(server->endpoint, &region, &handle), CCI_SUCCESS);
	network.filter = NULL;
	world_run_for(TIMEOUT_NS);
	ck_assert_int_eq(next_status(victim), CCI_ERR_RMA_HANDLE);
	ck_assert_ptr_null(memchr(second, 1, LENGTH));
}
END_TEST

static bool drop_servers_data(const struct datagram *datagram)
{
	struct wire_header header;
	struct reader body;

	return datagram->from != server || !datagram_open(datagram, &header, &body) ||
	       !(header.flags & WIRE_DATA);
}

START_TEST(a_stall_after_a_long_message_keeps_the_order_of_completions)
{
	post(server, CCI_OP_RECV, 0, CCI_OP_EAGER_BYTES + 1);
	post(client, CCI_OP_SEND, 0, CCI_OP_EAGER_BYTES + 1);
	ck_assert_int_eq(next_status(client), CCI_SUCCESS);

	/* The write's verdict is held up, the first message is kept, and the second stalls. */
	set_option(server, CCI_OPT_ENDPT_UNEXPECTED_BYTES, 1);
	network.filter = drop_servers_data;
	post_op(client,
		(cci_op_t){.kind = CCI_OP_WRITE, .address = address_of(server, client), .key = 1});
	post(client, CCI_OP_SEND, 0, 1);
	post(client, CCI_OP_SEND, 0, 1);
	world_run_for(TIMEOUT_NS / 4);
	ck_assert_int_eq(next_status(client), CCI_EAGAIN);
	network.filter = NULL;
	world_run_for(TIMEOUT_NS / 2);
	ck_assert_int_eq(next_status(client), CCI_ERR_RMA_HANDLE);
	ck_assert_int_eq(next_status(client), CCI_SUCCESS);
	ck_assert_int_eq(next_status(client), CCI_EAGAIN);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("aftermath of posted operations");
	TCase *topic = runner_add_topic(suite, "aftermath", open_hosts, hosts_destroy);

	tcase_add_test(topic, an_address_that_never_answered_leaves_no_timer);
	tcase_add_test(topic, a_send_lost_behind_a_waiting_flush_fails_the_next_flush);
	tcase_add_test(topic,
		       a_flush_behind_cancelled_work_keeps_its_timeout_while_the_connection_closes);
	tcase_add_test(topic, a_peer_that_dies_in_mid_message_gives_back_the_unexpected_room);
	tcase_add_test(topic, a_message_matched_as_it_arrives_gives_back_the_unexpected_room);
	tcase_add_test(topic, a_flush_without_memory_is_refused_and_never_ends_early);
	tcase_add_test(
		topic,
		a_matched_message_whose_data_never_comes_times_out_though_its_sender_answers);
	tcase_add_test(topic, a_matched_message_that_makes_progress_may_outlast_the_timeout);
	tcase_add_test(topic, receives_that_come_and_go_do_not_put_off_a_dead_peers_closed_event);
	tcase_add_test(topic, a_device_failure_fails_every_posted_receive);
	tcase_add_test(topic, a_write_never_goes_on_into_the_next_region_with_its_key);
	tcase_add_test(topic, a_stall_after_a_long_message_keeps_the_order_of_completions);
	return runner_run(suite);
}
