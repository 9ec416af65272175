/*
 * Credits keep every send within the receives that are posted. Soft-RoCE counts the sends that are
 * not, and iWARP would end their connections.
 */
#include "verbs.h"

enum {
	CONNECTIONS = 8,
	LENGTH = 3000
};

static const char *const queues[] = {NULL, "receive_segments = 4"};

static double times_not_ready(void)
{
	if (!guest_device() || is_iwarp(&client))
		return 0;
	return port_figure("hw_counters/rcvd_rnr_err") + port_figure("hw_counters/send_rnr_err");
}

/* Several times what the shared queue holds, at a process that posts no receives meanwhile. */
START_TEST(flood_at_a_paused_peer_never_finds_it_not_ready)
{
	const uint32_t each = _i == 0 ? 100 : 20;
	cci_connection_t *connections[CONNECTIONS];
	uint32_t echoed[CONNECTIONS] = {0};

	open_client_and_peer(queues[_i]);
	double before = times_not_ready();

	for (uint32_t i = 0; i < CONNECTIONS; i++) {
		connect_start(&client, peer.uri, CCI_CONN_ATTR_RO, i, 0);
		connections[i] = expect_connect(&client, i, CCI_SUCCESS);
		/* This has it borrow a share of the receives. */
		send_series(connections[i], 10, LENGTH, CCI_FLAG_SILENT);
		expect_messages(&client, 10, LENGTH);
	}
	child_pause(&peer.process);
	for (uint32_t i = 0; i < CONNECTIONS; i++)
		send_series(connections[i], each, LENGTH, CCI_FLAG_SILENT);
	expect_no_cpu_use(200);
	child_resume(&peer.process);

	for (uint32_t i = 0; i < CONNECTIONS * each; i++) {
		cci_event_t *event = expect_event(&client, CCI_EVENT_RECV);

		check_message(event, echoed[(uintptr_t)event->recv.connection->context]++, LENGTH);
		EXPECT_OK(cci_return_event(event));
	}
	ck_assert_double_eq(times_not_ready(), before);
	peer_stop(&peer);
}
END_TEST

void add_flood_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "floods", NULL, teardown_library);

	tcase_add_loop_test(topic, flood_at_a_paused_peer_never_finds_it_not_ready, 0,
			    COUNT_OF(queues));
}
