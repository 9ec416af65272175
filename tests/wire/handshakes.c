/* Opening and closing. The loop tests run on sock and on a stream. */
#include "suite.h"

enum {
	PIECE_BYTES = 432,
	CONNECT_DATA_BYTES = 900
};

static const uint8_t *connect_data(void)
{
	static uint8_t data[CONNECT_DATA_BYTES];

	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = (uint8_t)('a' + i / PIECE_BYTES);
	return data;
}

static bool is_sock(void)
{
	return old_peer.carrier == &datagram_carrier;
}

START_TEST(request_brings_its_attribute_data_and_limit)
{
	old_peer_start(carriers[_i], NULL, 0);
	old_peer.carrier->approach();
	if (is_sock()) {
		play("request-piece-2");
		play("request-piece-0");
		play("request-piece-1");
	} else {
		play("request-with-data");
	}
	cci_event_t *event = expect_event(&library, CCI_EVENT_CONNECT_REQUEST);

	ck_assert_int_eq(event->request.attribute, CCI_CONN_ATTR_RU);
	ck_assert_uint_eq(event->request.data_len, CONNECT_DATA_BYTES);
	ck_assert_mem_eq(event->request.data_ptr, connect_data(), CONNECT_DATA_BYTES);
	EXPECT_OK(cci_accept(event, CONTEXT(1)));
	EXPECT_OK(cci_return_event(event));
	expect("accept");
	play("ping");
	ck_assert_uint_eq(expect_accept(&library, 1)->max_send_size, OLD_MAX_MESSAGE);
}
END_TEST

START_TEST(program_rejects)
{
	old_peer_start(carriers[_i], NULL, 0);
	old_peer.carrier->approach();
	play("request-ro");
	cci_event_t *event = expect_event(&library, CCI_EVENT_CONNECT_REQUEST);

	ck_assert_int_eq(event->request.attribute, CCI_CONN_ATTR_RO);
	EXPECT_OK(cci_reject(event));
	EXPECT_OK(cci_return_event(event));
	expect("reject-by-program");
}
END_TEST

START_TEST(limit_rejects)
{
	old_peer_start(carriers[_i], "max_pending = 1", 0);
	struct node other = node_open();

	connect_start(&other, library.uri, CCI_CONN_ATTR_RO, 1, 0);
	cci_event_t *pending = expect_event(&library, CCI_EVENT_CONNECT_REQUEST);

	old_peer.carrier->approach();
	play("request-ro");
	expect("reject-at-limit");
	EXPECT_OK(cci_reject(pending));
}
END_TEST

START_TEST(another_version_is_rejected_in_this_one)
{
	old_peer_start(carriers[_i], NULL, 0);
	old_peer.carrier->approach();
	play(is_sock() ? "hello-of-version-9" : "request-of-version-9");
	expect(is_sock() ? "reject-of-version" : "reject-by-program");
}
END_TEST

START_TEST(address_vector_accepts_its_connect_data)
{
	char text[5];
	char uri[NODE_URI_BYTES];

	old_peer_start(carriers[_i], NULL, CCI_ENDPOINT_ADDRESSES);
	old_peer.carrier->approach();
	play("request-by-address");
	expect("accept");
	play("ping");
	expect_frame(2, "its-identity");
	play_frame(0, "tagged");
	POST(&library, RECV, PART(text, sizeof(text)), .channel = 0x0a0b0c0d, .ignore = UINT64_MAX);
	struct outcome match = EXPECT_NEXT(&library, MATCH, 0, CCI_SUCCESS);

	snprintf(uri, sizeof(uri), "%s://127.0.0.1:9?id=e1e2e3e4e5e6e7e8",
		 old_peer.carrier->transport);
	ck_assert_ptr_eq(strstr(match.uri, uri), match.uri);
}
END_TEST

START_TEST(ping_is_served_without_an_event)
{
	old_peer_start(carriers[_i], NULL, 0);
	old_peer.carrier->approach();
	play("request-of-ping");
	expect("accept");
	play("ping");
	play("data-head");
	play("data-tail");
	expect(is_sock() ? "ack-of-data" : "report-of-data");
	expect_no_event(&library);
}
END_TEST

static void let_library_call(const struct carrier *carrier)
{
	old_peer_start(carrier, NULL, 0);
	carrier->listen();
	EXPECT_OK(cci_connect(library.endpoint, old_peer_uri(), connect_data(), CONNECT_DATA_BYTES,
			      CCI_CONN_ATTR_RU, CONTEXT(1), 0, NULL));
	expect("its-hello");
	if (!is_sock()) {
		play("our-ticket");
		expect("its-request");
		return;
	}
	play("our-cookie");
	expect("its-piece-0");
	expect("its-piece-1");
	expect("its-piece-2");
}

START_TEST(library_calls_and_is_accepted)
{
	let_library_call(carriers[_i]);
	play("our-accept");
	cci_connection_t *connection = expect_connect(&library, 1, CCI_SUCCESS);

	ck_assert_uint_eq(connection->max_send_size, OLD_MAX_MESSAGE);
	expect(is_sock() ? "its-packet" : "pong");
	play_frame(0, "message");
	expect_text("hello");
}
END_TEST

START_TEST(library_calls_and_is_rejected)
{
	let_library_call(carriers[_i]);
	play("our-reject");
	expect_connect(&library, 1, CCI_ECONNREFUSED);
}
END_TEST

START_TEST(old_peer_closes)
{
	old_peer_start(carriers[_i], NULL, 0);
	ask_for_notices();
	connect_with("request-ro");
	play("close");
	EXPECT_NEXT(&library, CLOSED, 1, CCI_ERR_DISCONNECTED);
	ck_assert_uint_eq(node_stats(&library).dropped_malformed, 0);
	if (is_sock())
		expect("reset-from-library");
}
END_TEST

START_TEST(library_closes)
{
	old_peer_start(carriers[_i], NULL, 0);
	EXPECT_OK(cci_disconnect(connect_with("request-ro")));
	expect(is_sock() ? "close-from-library" : "close");
}
END_TEST

void add_handshake_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "handshakes", NULL, old_peer_stop);

	tcase_add_loop_test(topic, request_brings_its_attribute_data_and_limit, 0, CARRIERS);
	tcase_add_loop_test(topic, program_rejects, 0, CARRIERS);
	tcase_add_loop_test(topic, limit_rejects, 0, CARRIERS);
	tcase_add_loop_test(topic, another_version_is_rejected_in_this_one, 0, CARRIERS);
	tcase_add_loop_test(topic, address_vector_accepts_its_connect_data, 0, CARRIERS);
	tcase_add_loop_test(topic, ping_is_served_without_an_event, 0, CARRIERS);
	tcase_add_loop_test(topic, library_calls_and_is_accepted, 0, CARRIERS);
	tcase_add_loop_test(topic, library_calls_and_is_rejected, 0, CARRIERS);
	tcase_add_loop_test(topic, old_peer_closes, 0, CARRIERS);
	tcase_add_loop_test(topic, library_closes, 0, CARRIERS);
}
