/* A peer of version 1 is refused at once, whichever end calls. */
#include "suite.h"
#include "support/key.h"

static const struct meeting {
	const struct carrier *carrier;
	bool is_keyed;
	const char *old_opening, *refusal;
	const char *opening, *old_refusal;
} meetings[] = {
	{&datagram_carrier, false, "old-sock-opening", "reject-of-version", "any-hello",
	 "old-sock-refusal"},
	{&pipe_carrier, false, "old-tcp-opening", "reject-by-program", "any-greeting",
	 "old-tcp-refusal"},
#if HAS_OPENSSL
	{&datagram_carrier, true, "old-keyed-sock-opening", "reject-of-version", "any-hello",
	 "old-sock-refusal"},
	{&pipe_carrier, true, "old-keyed-tcp-opening", "key-refusal", "any-greeting",
	 "old-keyed-tcp-refusal"},
#endif
};

static void start(const struct meeting *meeting)
{
	struct key_file key = key_file_create(FIRST_KEY);

	old_peer_start(meeting->carrier, meeting->is_keyed ? key.setting : NULL, 0);
	old_peer.is_keyed = meeting->is_keyed;
	recording_load("keyed.txt");
	recording_load("version-1.txt");
}

START_TEST(client_of_version_1_is_refused)
{
	const struct meeting *meeting = &meetings[_i];

	start(meeting);
	if (meeting->carrier == &datagram_carrier)
		datagram_carrier.listen();
	else
		pipe_call_library();
	play(meeting->old_opening);
	expect(meeting->refusal);
	expect_no_event(&library);
}
END_TEST

START_TEST(server_of_version_1_refuses_for_good)
{
	const struct meeting *meeting = &meetings[_i];

	start(meeting);
	meeting->carrier->listen();
	connect_start(&library, old_peer_uri(), CCI_CONN_ATTR_RO, 1, 0);
	expect(meeting->opening);
	play(meeting->old_refusal);
	expect_connect(&library, 1, CCI_ECONNREFUSED);
}
END_TEST

void add_version_1_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "version-1", NULL, old_peer_stop);
	const int count = sizeof(meetings) / sizeof(*meetings);

	tcase_add_loop_test(topic, client_of_version_1_is_refused, 0, count);
	tcase_add_loop_test(topic, server_of_version_1_refuses_for_good, 0, count);
}
