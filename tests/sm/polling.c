/* Programs that only poll, and so take the core's short cuts, with and without the thread flag. */
#include "suite.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
	/* More calls than it takes to get the lock's bias. */
	WARM_UP_POLLS = 700,
	/* A bias that lasts this long is won back as easily the next time. */
	BIAS_MS = 2,
	COUNT = 2000,
	INTRUSIONS = 40
};

static struct node client, server;
static struct pair pair;

static void start(int index)
{
	library_start(&sm_device, NULL);
	client = poller_open_with(index ? CCI_ENDPOINT_SINGLE_THREAD : 0);
	server = poller_open_with(index ? CCI_ENDPOINT_SINGLE_THREAD : 0);
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
}

static void warm_up(const struct node *node)
{
	cci_event_t *event = NULL;

	for (int i = 0; i < WARM_UP_POLLS; i++)
		EXPECT_STATUS(cci_get_event(node->endpoint, &event), CCI_EAGAIN);
}

static cci_event_t *poll_for_event(const struct node *node)
{
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;
	cci_event_t *event = NULL;

	while (cci_get_event(node->endpoint, &event) != CCI_SUCCESS)
		REQUIRE(now_ms() < give_up_ms, "no event came");
	return event;
}

/* One end's account of a conversation in which both number their messages. */
struct talker {
	const struct node *node;
	cci_connection_t *connection;
	uint32_t sent, completed, received;
};

static uint32_t length_of(uint32_t number)
{
	return number % 97 ? number % 130 : number % 5000;
}

static void take_events(struct talker *talker, uint32_t capacity)
{
	cci_event_t *events[200];
	uint32_t count = 0;

	(void)cci_get_events(talker->node->endpoint, events, capacity, &count);
	for (uint32_t i = 0; i < count; i++) {
		if (events[i]->type == CCI_EVENT_RECV) {
			check_message(events[i], talker->received, length_of(talker->received));
			talker->received++;
		} else {
			EXPECT_OK(events[i]->send.status);
			REQUIRE(events[i]->send.context == CONTEXT(talker->completed++),
				"completion %u is out of order", talker->completed - 1);
		}
	}
	EXPECT_OK(cci_return_events(events, count));
}

/* Bursts of every length, in both directions, and now and then too few receive buffers. */
START_TEST(every_message_arrives_and_completes_once_in_order)
{
	uint64_t seed = (uint64_t)_i;
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;

	start(_i % 2);

	struct talker talkers[] = {{&client, pair.client, 0, 0, 0},
				   {&server, pair.server, 0, 0, 0}};

	if (_i >= 2)
		option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 20);
	while (talkers[0].completed + talkers[1].completed + talkers[0].received +
		       talkers[1].received <
	       4 * COUNT) {
		struct talker *talker = &talkers[draw(&seed, 2)];
		uint32_t burst = draw(&seed, 4) ? 0 : draw(&seed, 40) ? 1 + draw(&seed, 3) : 300;

		for (; burst && talker->sent < COUNT; burst--, talker->sent++)
			EXPECT_OK(send_numbered(talker->connection, talker->sent,
						length_of(talker->sent),
						draw(&seed, 50) ? 0 : CCI_FLAG_MORE));
		take_events(talker, draw(&seed, 2) ? 1 : 200);
		REQUIRE(now_ms() < give_up_ms, "the conversation has stalled");
	}
}
END_TEST

START_TEST(endpoint_works_on_when_its_program_stops_polling)
{
	start(_i);

	struct region remote = region_open(&server, MIB(1), 1, READ_AND_WRITE);

	warm_up(&server);
	expect_exact_rma(&client, pair.client, &remote);

	/* A run long enough to be held back, and an ack that waits for a reply. */
	warm_up(&server);
	send_series(pair.server, 100, 8, CCI_FLAG_SILENT);
	expect_messages(&client, 100, 8);
	warm_up(&server);
	EXPECT_OK(send_numbered(pair.client, 5, 8, 0));
	check_message(poll_for_event(&server), 5, 8);
	expect_completion(&client, 5, CCI_SUCCESS);
}
END_TEST

START_TEST(poller_sees_timeouts_on_time_and_deaths)
{
	struct peer peer = peer_start(&(struct peer_spec){.device = sm_device});

	start(_i);

	cci_connection_t *patient = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
	cci_connection_t *hasty = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);

	option_set(hasty, CCI_OPT_CONN_SEND_TIMEOUT, QUIET_MS * 1000);
	child_pause(&peer.process);
	warm_up(&client);

	uint64_t start_ms = now_ms();

	EXPECT_OK(send_numbered(hasty, 1, 8, 0));
	EXPECT_OK(send_numbered(patient, 2, 8, 0));
	EXPECT_STATUS(poll_for_event(&client)->send.status, CCI_ETIMEDOUT);
	ck_assert_uint_ge(now_ms() - start_ms, QUIET_MS);
	child_kill(&peer.process);
	EXPECT_STATUS(poll_for_event(&client)->send.status, CCI_ERR_DISCONNECTED);
}
END_TEST

static atomic_uint polls;
static atomic_bool is_over;

/* Each time, it waits until the poller has had the calls that win the bias back. */
static void *intrude(void *connection)
{
	for (uint32_t i = 0; i < INTRUSIONS; i++) {
		uint32_t before = polls;

		WAIT_UNTIL(polls - before > WARM_UP_POLLS);
		sleep_ms(BIAS_MS);
		EXPECT_OK(send_numbered(connection, i, 8,
					i % 4 ? CCI_FLAG_SILENT : CCI_FLAG_BLOCKING));
	}
	is_over = true;
	return NULL;
}

START_TEST(second_thread_is_safe_on_a_single_thread_endpoint)
{
	pthread_t intruder;
	uint32_t sent = 0;
	uint32_t received[2] = {0};

	start(1);

	struct pair second = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	ck_assert_int_eq(pthread_create(&intruder, NULL, intrude, (void *)second.client), 0);
	while (!is_over || received[0] < sent || received[1] < INTRUSIONS) {
		cci_event_t *event = NULL;

		if (!is_over && sent == received[0] && polls % 16 == 0)
			EXPECT_OK(send_numbered(pair.client, sent++, 8, CCI_FLAG_SILENT));
		EXPECT_STATUS(cci_get_event(client.endpoint, &event), CCI_EAGAIN);
		atomic_fetch_add_explicit(&polls, 1, memory_order_relaxed);
		if (polls % 4 || cci_get_event(server.endpoint, &event) != CCI_SUCCESS)
			continue;
		check_message(event, received[event->recv.connection == second.server]++, 8);
		EXPECT_OK(cci_return_event(event));
	}
	ck_assert_int_eq(pthread_join(intruder, NULL), 0);
}
END_TEST

static void *send_until_cancelled(void *argument)
{
	(void)argument;
	for (;;) {
		cci_event_t *event = NULL;

		if (cci_get_event(client.endpoint, &event) == CCI_SUCCESS)
			EXPECT_OK(cci_return_event(event));
		if (++polls % 8 == 0)
			(void)send_numbered(pair.client, 0, 8, CCI_FLAG_SILENT);
	}
	return NULL;
}

/* Its sends wake a sleeping peer, with a system call that is a cancellation point. */
START_TEST(cancelled_poller_leaves_the_endpoint_usable)
{
	start(_i);
	for (int i = 0; i < 10; i++) {
		pthread_t poller;

		polls = 0;
		ck_assert_int_eq(pthread_create(&poller, NULL, send_until_cancelled, NULL), 0);
		WAIT_UNTIL(polls > WARM_UP_POLLS);
		ck_assert_int_eq(pthread_cancel(poller), 0);
		ck_assert_int_eq(pthread_join(poller, NULL), 0);
		expect_delivery(pair.server, &client);
	}
}
END_TEST

void add_polling_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "polling");

	tcase_add_loop_test(topic, every_message_arrives_and_completes_once_in_order, 0, 4);
	tcase_add_loop_test(topic, endpoint_works_on_when_its_program_stops_polling, 0, 2);
	tcase_add_loop_test(topic, poller_sees_timeouts_on_time_and_deaths, 0, 2);
	tcase_add_test(topic, second_thread_is_safe_on_a_single_thread_endpoint);
	tcase_add_loop_test(topic, cancelled_poller_leaves_the_endpoint_usable, 0, 2);
}
