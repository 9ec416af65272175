/* What becomes of posted work when a peer closes, falls silent or dies. */
#include "posted.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each is a context and a tag. */
enum work {
	NAMED_RECEIVE = 1,
	OPEN_RECEIVE,
	UNMATCHED_SEND,
	WAITING_SHORT,
	WAITING_LONG,
	UNDER_WAY,
	FLUSH
};

#define WORK(work) .context = CONTEXT(work), .tag = (work)

static void send_what_will_wait(const struct node *node, cci_connection_t *connection)
{
	POST(node, SEND, .connection = connection, FROM_PATTERN(WAITING_LONG, LONG_BYTES),
	     .tag = WAITING_LONG);
	POST(node, SEND, .connection = connection, FROM_PATTERN(WAITING_SHORT, 8),
	     .tag = WAITING_SHORT, .flags = CCI_FLAG_BLOCKING);
}

static void start_clients_work(void)
{
	option_set(client.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
	POST(&client, RECV, TO_SERVER, WORK(NAMED_RECEIVE));
	POST(&client, RECV, WORK(OPEN_RECEIVE));
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(UNMATCHED_SEND, LONG_BYTES),
	     .tag = UNMATCHED_SEND);
	POST(&client, FLUSH, TO_SERVER, .context = CONTEXT(FLUSH));
	await_arrival(pair.client);
}

/* CLOSED is awaited first, so the rest must have been set aside by then. */
static void expect_clients_work_to_fail(cci_status_t status, cci_event_type_t under_way)
{
	struct outcome closed = EXPECT_SOON(&client, CLOSED, number_of(pair.client), status);
	cci_event_t *late = NULL;

	ck_assert_ptr_eq(closed.connection, pair.client);
	EXPECT_STATUS(cci_get_event(client.endpoint, &late), CCI_EAGAIN);
	EXPECT_SOON(&client, MATCH, NAMED_RECEIVE, status);
	EXPECT_SOON(&client, SEND, UNMATCHED_SEND, status);
	if (under_way != CCI_EVENT_NONE)
		expect_outcome_at(__FILE__, __LINE__, false, &client, under_way, UNDER_WAY, status);
	EXPECT_NEXT(&client, SEND, FLUSH, status);
	EXPECT_OK(cci_cancel(client.endpoint, CONTEXT(OPEN_RECEIVE)));
	EXPECT_NEXT(&client, MATCH, OPEN_RECEIVE, CCI_ECANCELED);
}

static void expect_only_the_short_message_to_outlive_its_sender(void)
{
	EXPECT_STATUS(TRY_POST(&client, RECV, TO_SERVER, WORK(NAMED_RECEIVE)),
		      CCI_ERR_DISCONNECTED);
	EXPECT_STATUS(TRY_POST(&client, SEND, TO_SERVER), CCI_ERR_DISCONNECTED);
	POST(&client, RECV, TO_SERVER, INTO_SCRATCH(WAITING_SHORT, 8), .tag = WAITING_SHORT);
	EXPECT_MATCH(&client, WAITING_SHORT, WAITING_SHORT, 8);
	POST(&client, RECV, INTO_SCRATCH(WAITING_LONG, LONG_BYTES), .tag = WAITING_LONG);
	EXPECT_NEXT(&client, MATCH, WAITING_LONG, CCI_ERR_DISCONNECTED);
	EXPECT_OK(cci_disconnect(pair.client));
	expect_drained(&client);
}

static void disconnect_drops_what_waits_and_finishes_what_is_under_way(void)
{
	const size_t length = KIB(scaled(2048, 300));

	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	option_set(client.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
	POST(&client, RECV, TO_SERVER, WORK(NAMED_RECEIVE));
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(UNMATCHED_SEND, length), .tag = UNMATCHED_SEND);
	POST(&server, SEND, .connection = pair.server, FROM_PATTERN(UNDER_WAY, length),
	     .tag = UNDER_WAY);
	send_what_will_wait(&server, pair.server);
	POST(&client, RECV, INTO_SCRATCH(UNDER_WAY, length), .tag = UNDER_WAY);
	EXPECT_OK(cci_disconnect(pair.client));

	EXPECT_STATUS(try_peek(&client, OP(RECV, ANY_TAG)), CCI_ENOMSG);
	EXPECT_SOON(&client, MATCH, NAMED_RECEIVE, CCI_ERR_DISCONNECTED);
	EXPECT_MATCH(&client, UNDER_WAY, UNDER_WAY, length);
	POST(&server, RECV, INTO_SCRATCH(UNMATCHED_SEND, length), .tag = UNMATCHED_SEND);
	EXPECT_MATCH(&server, UNMATCHED_SEND, UNMATCHED_SEND, length);
	EXPECT_NEXT(&client, SEND, UNMATCHED_SEND, CCI_SUCCESS);
	EXPECT_SOON(&server, SEND, UNDER_WAY, CCI_SUCCESS);
	EXPECT_NEXT(&server, SEND, WAITING_LONG, CCI_ERR_DISCONNECTED);
	expect_no_event(&client);
}

static void long_send_outlasts_its_disconnect_only_by_the_send_timeout(void)
{
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	POST(&client, SEND, TO_SERVER, FROM_PATTERN(UNMATCHED_SEND, LONG_BYTES));
	await_arrival(pair.client);
	option_set(pair.client, CCI_OPT_CONN_SEND_TIMEOUT, SHORT_TIMEOUT_MS * 1000);
	EXPECT_OK(cci_disconnect(pair.client));
	struct outcome send = outcome_of(expect_event(&client, CCI_EVENT_SEND));

	ck_assert(send.number == UNMATCHED_SEND && send.status != CCI_SUCCESS);
}

static void peer_that_closes_fails_what_depends_on_it(void)
{
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	start_clients_work();
	send_what_will_wait(&server, pair.server);
	EXPECT_STATUS(node_abandon(&server), CCI_ETIMEDOUT);
	ck_assert(strstr(cci_last_error(), "dropped 1 unfinished operations, with 66537 bytes"));
	expect_clients_work_to_fail(CCI_ERR_DISCONNECTED, CCI_EVENT_NONE);
	expect_only_the_short_message_to_outlive_its_sender();
}

START_TEST(closing_completes_every_operation_on_both_sides)
{
	disconnect_drops_what_waits_and_finishes_what_is_under_way();
	long_send_outlasts_its_disconnect_only_by_the_send_timeout();
	peer_that_closes_fails_what_depends_on_it();
}
END_TEST

/* Every part is the same memory, so the message is 16 GiB long and cannot end before the kill. */
static const size_t part_bytes = MIB(64);
static uint8_t *arrivals;

static void post_endless(const struct node *node, cci_op_t *op, void *bytes)
{
	struct iovec parts[CCI_OP_MAX_PARTS];

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		parts[i] = (struct iovec){bytes, part_bytes};
	op->parts = parts;
	op->part_count = COUNT_OF(parts);
	EXPECT_OK(cci_post(node->endpoint, op));
}

static void send_until_bytes_arrive(const struct node *node, cci_connection_t *connection)
{
	uint8_t *source = mmap(NULL, part_bytes, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	REQUIRE(source != MAP_FAILED, "mmap: %s", strerror(errno));
	source[0] = 1;
	post_endless(node, OP(SEND, .connection = connection, WORK(UNDER_WAY)), source);
	WAIT_UNTIL(*(volatile uint8_t *)arrivals == 1);
}

static void victim_main(int channel, const void *is_sender)
{
	char go = 0;

	library_start(&device, NULL);
	server = node_open();
	channel_send(channel, server.uri, sizeof(server.uri));
	accept_next(&server, 2);
	pair.server = expect_accept(&server, 2);
	send_what_will_wait(&server, pair.server);
	channel_receive(channel, &go, 1);
	if (is_sender) {
		send_until_bytes_arrive(&server, pair.server);
		raise(SIGKILL);
	}
	post_endless(&server, OP(RECV, WORK(UNDER_WAY)), arrivals);
	for (;;)
		pause();
}

START_TEST(peer_killed_in_mid_message_fails_the_survivors_operations)
{
	const bool victim_sends = _i;
	char uri[NODE_URI_BYTES];

	arrivals = shared_memory(part_bytes);
	struct child victim = child_start(victim_main, CONTEXT(victim_sends));

	setup_library();
	client = node_open();
	channel_receive(victim.channel, uri, sizeof(uri));
	pair.client = connect_to(&client, uri, CCI_CONN_ATTR_RO);
	start_clients_work();
	await_unexpected(&client, OP(RECV, .tag = WAITING_SHORT));
	cci_status_t death = prepare_for_death(pair.client);

	channel_send(victim.channel, "", 1);
	if (victim_sends) {
		post_endless(&client, OP(RECV, WORK(UNDER_WAY)), arrivals);
		expect_clients_work_to_fail(death, CCI_EVENT_MATCH);
		child_kill(&victim);
	} else {
		send_until_bytes_arrive(&client, pair.client);
		child_kill(&victim);
		expect_clients_work_to_fail(death, CCI_EVENT_SEND);
	}
	expect_only_the_short_message_to_outlive_its_sender();
}
END_TEST

/* Each connection has one reason to notice, and they all wait at the same time. */
START_TEST(silent_peer_is_given_up_while_anything_waits_for_it)
{
	struct node watcher = node_open();
	cci_connection_t *watched = connect_to(&watcher, peer.uri, CCI_CONN_ATTR_RO);
	cci_connection_t *named = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	cci_connection_t *flushed = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	cci_connection_t *const connections[] = {watched, named, flushed, pair.client};

	POST(&client, SEND, TO_SERVER, FROM_PATTERN(UNMATCHED_SEND, LONG_BYTES));
	await_arrival(pair.client);
	child_pause(&peer.process);
	for (size_t i = 0; i < COUNT_OF(connections); i++)
		option_set(connections[i], CCI_OPT_CONN_SEND_TIMEOUT, SHORT_TIMEOUT_MS * 1000);
	option_set(watcher.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED);
	POST(&client, RECV, .connection = named, WORK(NAMED_RECEIVE));
	POST(&client, SEND, .connection = flushed, WORK(UNDER_WAY), .flags = CCI_FLAG_AT_REUSE);
	EXPECT_SOON(&client, SEND, UNDER_WAY, CCI_SUCCESS);
	POST(&client, SEND, .connection = flushed, WORK(WAITING_SHORT),
	     .flags = CCI_FLAG_AT_REUSE | CCI_FLAG_SILENT);
	POST(&client, FLUSH, .context = CONTEXT(FLUSH));

	EXPECT_SOON(&client, MATCH, NAMED_RECEIVE, CCI_ETIMEDOUT);
	EXPECT_SOON(&client, SEND, UNMATCHED_SEND, CCI_ETIMEDOUT);
	EXPECT_SOON(&client, SEND, WAITING_SHORT, CCI_ETIMEDOUT);
	EXPECT_SOON(&client, SEND, FLUSH, CCI_ETIMEDOUT);
	ck_assert_ptr_eq(EXPECT_NEXT(&watcher, CLOSED, 1, CCI_ETIMEDOUT).connection, watched);
	expect_drained(&client);
	expect_drained(&watcher);
	child_kill(&peer.process);
}
END_TEST

void add_departure_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "departures", setup_nodes),
		       closing_completes_every_operation_on_both_sides);
	tcase_add_loop_test(posted_topic(suite, "deaths", NULL),
			    peer_killed_in_mid_message_fails_the_survivors_operations, 0, 2);
	tcase_add_test(posted_topic(suite, "silence", setup_peer),
		       silent_peer_is_given_up_while_anything_waits_for_it);
}
