/* What only streams have. */
#include "suite.h"

enum {
	FLOOD_COUNT = 250,
	FLOOD_FRAME_BYTES = 0x1234,
	HELLO_FRAME_BYTES = 9
};

static void start(void)
{
	old_peer_start(&pipe_carrier, "reassembly_memory = 1 MiB", 0);
}

START_TEST(ping_is_answered)
{
	connect_with("request-ro");
	expect("pong");
}
END_TEST

static cci_event_t *stall_the_library(void)
{
	option_set(library.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	connect_with("request-ro");
	play("data-head");
	play("data-tail");
	expect("report-of-data");
	return hold_text("hello");
}

START_TEST(data_is_reported_and_so_is_a_stall)
{
	cci_event_t *held = stall_the_library();

	play("data-unwanted");
	expect("report-of-stall");
	EXPECT_OK(cci_return_event(held));
	expect_text("more");
}
END_TEST

START_TEST(library_rewinds_a_lane_that_it_cannot_keep)
{
	cci_event_t *held = stall_the_library();
	struct bytes flood = recording_make("data-flood");

	for (size_t i = 0; i < FLOOD_COUNT; i++)
		play("data-flood");
	expect("its-rewind");
	uint64_t kept = number_at(recording_recall("offset")->at, sizeof(kept)) - HELLO_FRAME_BYTES;

	/* The rest of the frame that it was cut off in, and then another message. */
	ck_assert_uint_lt(kept, (uint64_t)FLOOD_COUNT * FLOOD_FRAME_BYTES);
	bytes_drop(&flood, flood.length - FLOOD_FRAME_BYTES + kept % FLOOD_FRAME_BYTES);
	option_set(library.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 2 * FLOOD_COUNT);
	EXPECT_OK(cci_return_event(held));
	for (size_t i = 0; i < kept / FLOOD_FRAME_BYTES; i++)
		EXPECT_OK(cci_return_event(expect_event(&library, CCI_EVENT_RECV)));
	play("our-rewound");
	pipe_carrier.send_lane(0, &flood);
	play_frame(0, "message");
	EXPECT_OK(cci_return_event(expect_event(&library, CCI_EVENT_RECV)));
	expect_text("hello");
}
END_TEST

START_TEST(send_is_stalled_rewound_and_completed)
{
	cci_connection_t *connection = connect_with("request-ro");

	send_text(connection, "hello", 2);
	expect("its-data");
	play("our-stall");
	WAIT_UNTIL(connection_stats(connection).rnr_received == 1);
	play("our-rewind");
	expect("its-rewound");
	pipe_carrier.report(0, 0);
	expect("its-resend");
	expect_no_event(&library);
	play("our-report");
	expect_completion(&library, 2, CCI_SUCCESS);
}
END_TEST

START_TEST(uu_uses_lane_0)
{
	cci_connection_t *connection = connect_with("request-uu");

	ck_assert_int_eq(connection->attribute, CCI_CONN_ATTR_UU);
	play("uu-two-messages");
	expect_text("hello");
	expect_text("more");
	send_text(connection, "hello", 2);
	expect("its-data");
}
END_TEST

void add_record_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "records", start, old_peer_stop);

	tcase_add_test(topic, ping_is_answered);
	tcase_add_test(topic, data_is_reported_and_so_is_a_stall);
	tcase_add_test(topic, library_rewinds_a_lane_that_it_cannot_keep);
	tcase_add_test(topic, send_is_stalled_rewound_and_completed);
	tcase_add_test(topic, uu_uses_lane_0);
}
