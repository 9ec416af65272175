/* A poller with no OS handle reads its busiest socket directly, and must miss nothing for it. */
#include "fixture.h"

static struct node poller;
static struct pair busy;

/* Unlike next_event, it never sleeps. */
static cci_event_t *poll_event(void)
{
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;
	cci_event_t *event = NULL;

	while (cci_get_event(poller.endpoint, &event) != CCI_SUCCESS)
		REQUIRE(now_ms() < give_up_ms, "no event came");
	return event;
}

static void ping_pong(uint32_t rounds)
{
	for (uint32_t i = 0; i < rounds; i++) {
		EXPECT_OK(send_numbered(busy.client, i, 64, CCI_FLAG_SILENT));
		cci_event_t *event = poll_event();

		check_message(event, i, 64);
		EXPECT_OK(cci_return_event(event));
		EXPECT_OK(send_numbered(busy.server, i, 64, CCI_FLAG_SILENT));
		expect_message(&client, i, 64);
	}
}

/* The poller peeks only once the socket has left the epoll set. */
static void ping_pong_until_detached(void)
{
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;

	ping_pong(1);
	for (spy.peeks = 0; !spy.peeks; ping_pong(1))
		REQUIRE(now_ms() < give_up_ms, "the poller never favoured its socket");
}

static void become_busy(void)
{
	char *uri = NULL;

	start_pair(NULL);
	EXPECT_OK(cci_create_endpoint(NULL, 0, &poller.endpoint, NULL));
	EXPECT_OK(cci_get_opt(poller.endpoint, CCI_OPT_ENDPT_URI, &uri));
	snprintf(poller.uri, sizeof(poller.uri), "%s", uri);
	free(uri);
	busy = pair_open(&client, &poller, CCI_CONN_ATTR_RO);
	ping_pong_until_detached();
}

START_TEST(busy_poller_takes_new_connections_and_their_messages_in_turn)
{
	become_busy();
	struct pair first = busy;
	struct pair second = pair_open(&client, &poller, CCI_CONN_ATTR_RO);

	for (uint32_t i = 0; i < 20; i++) {
		busy = i % 2 ? first : second;
		ping_pong(i * 5 + 1);
	}
}
END_TEST

START_TEST(busy_poller_gets_each_byte_once_however_its_reads_are_cut)
{
	become_busy();
	spy.cutting = 88172645;
	ping_pong(1000);
}
END_TEST

START_TEST(busy_poller_that_walks_away_still_acknowledges)
{
	become_busy();
	for (int i = 0; i < 3; i++) {
		sleep_ms(5);
		EXPECT_OK(send_numbered(busy.client, 7, 64, CCI_FLAG_BLOCKING));
		expect_message(&poller, 7, 64);
		ping_pong_until_detached();
	}
	expect_no_wake_ups(QUIET_MS);
}
END_TEST

START_TEST(busy_poller_goes_on_to_fill_its_socket)
{
	become_busy();
	struct region remote = region_open(&client, MIB(16), 0, READ_AND_WRITE);

	ping_pong_until_detached();
	expect_exact_rma(&poller, busy.server, &remote);
	ping_pong_until_detached();
}
END_TEST

START_TEST(busiest_connection_may_be_closed_by_either_end)
{
	become_busy();
	size_t before = open_descriptors();

	ping_pong_until_detached();
	EXPECT_OK(cci_disconnect(_i ? busy.client : busy.server));
	expect_disconnected(_i ? busy.server : busy.client);
	WAIT_UNTIL(open_descriptors() == before - 2);
}
END_TEST

void add_polling_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "polling");

	tcase_add_test(topic, busy_poller_takes_new_connections_and_their_messages_in_turn);
	tcase_add_test(topic, busy_poller_gets_each_byte_once_however_its_reads_are_cut);
	tcase_add_test(topic, busy_poller_that_walks_away_still_acknowledges);
	tcase_add_test(topic, busy_poller_goes_on_to_fill_its_socket);
	tcase_add_loop_test(topic, busiest_connection_may_be_closed_by_either_end, 0, 2);
}
