/* With a key. The library serves; tests/keyed shows that its client agrees with its server. */
#include "session.h"
#include "suite.h"
#include "support/key.h"

static void start(const struct carrier *carrier)
{
	struct key_file key = key_file_create(FIRST_KEY);

	old_peer_start(carrier, key.setting, 0);
	old_peer.is_keyed = true;
	recording_load("keyed.txt");
	ask_for_notices();
}

static void send_first_flight(const char *key)
{
	start(&datagram_carrier);
	datagram_carrier.listen();
	session_start(key);
	play("keyed-hello");
	expect("cookie");
	play("flight-1");
}

static void connect_sealed(void)
{
	send_first_flight(FIRST_KEY);
	expect("flight-2");
	old_peer.sealer = session_finish();
	play("flight-3");
	play("sealed-request");
	cci_event_t *event = expect_event(&library, CCI_EVENT_CONNECT_REQUEST);

	ck_assert_uint_eq(event->request.data_len, 2);
	ck_assert_mem_eq(event->request.data_ptr, "hi", 2);
	EXPECT_OK(cci_accept(event, CONTEXT(1)));
	EXPECT_OK(cci_return_event(event));
	expect("sealed-accept");
	play("sealed-ping");
	expect_accept(&library, 1);
	expect("sealed-ack-of-ping");
}

START_TEST(sealed_datagrams_outlast_a_change_of_key)
{
	connect_sealed();
	session_skip_to_next_run();
	play("sealed-data");
	expect_text("hello");
	play("sealed-close");
	EXPECT_NEXT(&library, CLOSED, 1, CCI_ERR_DISCONNECTED);
	expect("keyed-reset-from-library");
}
END_TEST

START_TEST(reset_counts_with_its_token)
{
	connect_sealed();
	play("keyed-reset");
	EXPECT_NEXT(&library, CLOSED, 1, CCI_ERR_DISCONNECTED);
}
END_TEST

START_TEST(sock_rejects_another_key_and_none)
{
	send_first_flight(SECOND_KEY);
	expect("reject-of-other-key");
	datagram_play_verbatim("hello-with-checksum");
	expect("reject-without-key");
}
END_TEST

START_TEST(sock_without_a_key_rejects_one)
{
	old_peer_start(&datagram_carrier, NULL, 0);
	recording_load("keyed.txt");
	datagram_carrier.listen();
	play("keyed-hello");
	expect("reject-with-key");
}
END_TEST

static void send_first_parcel(const char *key)
{
	start(&pipe_carrier);
	session_start(key);
	pipe_call_library();
	play("first-parcel");
}

START_TEST(parcels_hold_the_stream)
{
	send_first_parcel(FIRST_KEY);
	expect("answer-parcel");
	const struct sealer *sealer = session_finish();

	play("last-parcel");
	old_peer.sealer = sealer;
	play("hello");
	expect("ticket");
	play("request-ro");
	accept_next(&library, 1);
	expect("accept");
	play("data-head");
	play("data-tail");
	expect_accept(&library, 1);
	expect_text("hello");
	expect("report-of-data");
}
END_TEST

START_TEST(stream_refuses_another_key)
{
	send_first_parcel(SECOND_KEY);
	expect("key-refusal");
}
END_TEST

void add_keyed_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "keyed", NULL, old_peer_stop);

	tcase_add_test(topic, sealed_datagrams_outlast_a_change_of_key);
	tcase_add_test(topic, reset_counts_with_its_token);
	tcase_add_test(topic, sock_rejects_another_key_and_none);
	tcase_add_test(topic, sock_without_a_key_rejects_one);
	tcase_add_test(topic, parcels_hold_the_stream);
	tcase_add_test(topic, stream_refuses_another_key);
}
