/* Posted operations after a death, a timeout or a failed allocation at one exact moment. */
#include "network.h"
#include "support/runner.h"

#include <cci/ext.h>

#define TIMEOUT_NS SECOND

static struct host *server, *client, *victim;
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

static void set_option(const struct host *host, cci_opt_name_t name, uint32_t value)
{
	ck_assert_int_eq(cci_set_opt(host->endpoint, name, &value), CCI_SUCCESS);
}

static void open_hosts(void)
{
	world_reset(1);
	network = (struct network){.delay_ns = 50 * MICROSECOND};
	server = hosts_create(3);
	client = server + 1;
	victim = server + 2;
	for (struct host *host = server; host <= victim; host++) {
		host->endpoint_flags = CCI_ENDPOINT_ADDRESSES;
		ck_assert_int_eq(host_open(host), CCI_SUCCESS);
		set_option(host, CCI_OPT_ENDPT_SEND_TIMEOUT, TIMEOUT_NS / MICROSECOND);
	}
}

/* To or from the server, or all peers if the host is the server. It then has the time to arrive. */
static void post(const struct host *host, cci_op_kind_t kind, int flags, size_t length)
{
	static uint8_t bytes[CCI_OP_EAGER_BYTES];
	cci_op_t op = {.size = sizeof(op),
		       .kind = kind,
		       .flags = flags,
		       .parts = &(struct iovec){bytes, length},
		       .part_count = length != 0};

	if (host != server)
		ck_assert_int_eq(cci_address_insert(host->endpoint, server->uri, &op.address),
				 CCI_SUCCESS);
	ck_assert_int_eq(cci_post(host->endpoint, &op), CCI_SUCCESS);
	world_run_for(10 * MILLISECOND);
}

/* Gives EAGAIN if there is no event. */
static int next_status(const struct host *host)
{
	cci_event_t *event = NULL;
	int status = cci_get_event(host->endpoint, &event);

	if (status != CCI_SUCCESS)
		return status;
	status = (int)event->send.status;
	ck_assert_int_eq(cci_return_event(event), CCI_SUCCESS);
	return status;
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
	cci_op_t receive = {.size = sizeof(receive), .kind = CCI_OP_RECV};

	hold_client_behind_victim();
	ck_assert_int_eq(cci_address_insert(server->endpoint, victim->uri, &receive.address),
			 CCI_SUCCESS);
	ck_assert_int_eq(cci_post(server->endpoint, &receive), CCI_SUCCESS);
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

int main(void)
{
	Suite *suite = suite_create("aftermath of posted operations");
	TCase *topic = runner_add_topic(suite, "aftermath", open_hosts, hosts_destroy);

	tcase_add_test(topic, an_address_that_never_answered_leaves_no_timer);
	tcase_add_test(topic, a_send_lost_behind_a_waiting_flush_fails_the_next_flush);
	tcase_add_test(topic, a_peer_that_dies_in_mid_message_gives_back_the_unexpected_room);
	tcase_add_test(topic, a_message_matched_as_it_arrives_gives_back_the_unexpected_room);
	tcase_add_test(topic, a_flush_without_memory_is_refused_and_never_ends_early);
	return runner_run(suite);
}
