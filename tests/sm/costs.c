/* System calls, memory and wake-ups, counted and not timed. */
#include "calls.h"
#include "suite.h"

#include <poll.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
	CONNECTIONS = 16,
	MESSAGES = 400,
	/* Three ticks, after which a connection is no longer read at every poll. */
	QUIET_US = 300,
	NAPS = 500
};

static struct node client, server;
static struct pair pairs[CONNECTIONS];

static void open_pollers(uint32_t count)
{
	library_start(&sm_device, NULL);
	client = poller_open();
	server = poller_open();
	for (uint32_t i = 0; i < count; i++)
		pairs[i] = pair_open(&client, &server, CCI_CONN_ATTR_RO);
}

static void poll_both(uint32_t *received)
{
	cci_event_t *event = NULL;

	EXPECT_STATUS(cci_get_event(client.endpoint, &event), CCI_EAGAIN);
	if (cci_get_event(server.endpoint, &event) == CCI_SUCCESS) {
		check_message(event, (*received)++, 64);
		EXPECT_OK(cci_return_event(event));
	}
}

static void pass_messages(uint32_t count, uint32_t connections)
{
	for (uint32_t sent = 0, received = 0; sent < count; sent++) {
		EXPECT_OK(
			send_numbered(pairs[sent % connections].client, sent, 64, CCI_FLAG_SILENT));
		while (received == sent)
			poll_both(&received);
	}
}

static uint64_t now_us(void)
{
	struct timespec now;

	EXPECT_SYSCALL(clock_gettime(CLOCK_MONOTONIC, &now));
	return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

/*
 * Over one connection, and over many that have gone quiet. A poller that is preempted counts as
 * asleep, so this waits for a run in which that did not happen. Each end may look at its sockets
 * once in 100 us.
 */
START_TEST(pollers_make_no_system_call_for_a_message)
{
	const uint32_t connections = _i ? CONNECTIONS : 1;
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;
	uint64_t start_us = 0;

	open_pollers(connections);
	pass_messages(connections, connections);
	do {
		REQUIRE(now_ms() < give_up_ms, "%u wake-ups and %u looks", calls.bells,
			calls.looks);
		start_us = now_us();
		calls.bells = 0;
		calls.looks = 0;
		for (uint32_t received = 0; now_us() < start_us + QUIET_US;)
			poll_both(&received);
		pass_messages(CONNECTIONS, connections);
	} while (calls.bells || calls.looks > 2 * ((now_us() - start_us) / 100 + 1));
}
END_TEST

START_TEST(quiet_connection_touches_a_page_each_way)
{
	static struct mapping rings[2 * CONNECTIONS];
	static unsigned char is_resident[1024];
	const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);

	open_pollers(CONNECTIONS);
	pass_messages(MESSAGES, 2);
	ck_assert_uint_eq(find_mappings("memfd:cci-rings", rings, COUNT_OF(rings)),
			  COUNT_OF(rings));
	for (size_t i = 0; i < COUNT_OF(rings); i++) {
		size_t length = rings[i].end - rings[i].start;
		size_t pages = 0;

		EXPECT_SYSCALL(mincore((void *)rings[i].start, length, is_resident));
		for (size_t page = 0; page < length / page_bytes; page++)
			pages += is_resident[page] & 1;
		ck_assert_uint_eq(pages, 2);
	}
	expect_no_cpu_use(QUIET_MS);
}
END_TEST

static void dawdle(uint64_t *seed)
{
	for (volatile uint32_t left = draw(seed, 1U << draw(seed, 14)); left; left--)
		;
}

/*
 * Both ends sleep on their handles, at every distance from the other's news. In the second run
 * that news is also room, in rings that cannot grow.
 */
START_TEST(sleeper_misses_no_wake_up)
{
	const uint32_t length = _i ? 9000 : 8;
	uint64_t seed = 1;

	struct peer peer = peer_start(&(struct peer_spec){.device = sm_device});

	library_start(&sm_device, NULL);
	client = node_open();

	cci_connection_t *connection = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);

	calls.lacks_pages = true;
	for (uint32_t i = 0; i < NAPS; i++) {
		cci_event_t *event = NULL;

		dawdle(&seed);
		EXPECT_OK(send_numbered(connection, i, length, CCI_FLAG_SILENT));
		dawdle(&seed);
		while (cci_get_event(client.endpoint, &event) != CCI_SUCCESS)
			REQUIRE(poll(&(struct pollfd){client.handle, POLLIN, 0}, 1, PATIENCE_MS),
				"echo %u never woke the handle", i);
		check_message(event, i, length);
		EXPECT_OK(cci_return_event(event));
	}
	peer_stop(&peer);
}
END_TEST

void add_cost_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "costs");

	tcase_add_loop_test(topic, pollers_make_no_system_call_for_a_message, 0, 2);
	tcase_add_test(topic, quiet_connection_touches_a_page_each_way);
	tcase_add_loop_test(topic, sleeper_misses_no_wake_up, 0, 2);
}
