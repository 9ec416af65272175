/* Who gets in. */
#include "fixture.h"

static const struct mismatch {
	const char *client_keys, *server_keys, *reason;
} mismatches[] = {
	{FIRST_KEY, SECOND_KEY, "a peer has another key"},
	{FIRST_KEY "\n" SECOND_KEY, SECOND_KEY, "a peer has another key"},
	{NULL, FIRST_KEY, "a peer has a key, and this device has no key_file"},
	{FIRST_KEY, NULL, "a peer has no key, and this device has a key_file"},
};

/* The connect has no timeout, so only a refusal can end it. */
START_TEST(peer_without_the_key_is_refused_and_raises_no_request)
{
	const struct mismatch *mismatch = &mismatches[_i / TRANSPORTS];

	/* The reason must show without being asked for. */
	EXPECT_SYSCALL(unsetenv("CCI_DEBUG"));
	device_add("client", _i % TRANSPORTS, mismatch->client_keys);
	device_add("server", _i % TRANSPORTS, mismatch->server_keys);
	library_init();
	struct node client = node_open_on("client");
	struct node server = node_open_on("server");

	connect_start(&client, server.uri, CCI_CONN_ATTR_RO, 1, 0);
	expect_connect(&client, 1, CCI_ECONNREFUSED);
	expect_no_event(&server);
	EXPECT_TEXT(log_text(), mismatch->reason);
}
END_TEST

START_TEST(server_takes_any_of_its_keys)
{
	device_add("server", _i, "# old\n" FIRST_KEY "\r\n\n  " SECOND_KEY " # new\n");
	device_add("first", _i, FIRST_KEY);
	device_add("second", _i, SECOND_KEY "\n");
	library_init();
	struct node server = node_open_on("server");
	struct node first = node_open_on("first");
	struct node second = node_open_on("second");

	expect_delivery(pair_open(&first, &server, CCI_CONN_ATTR_RO).client, &server);
	expect_delivery(pair_open(&second, &server, CCI_CONN_ATTR_UU).client, &server);
}
END_TEST

/* The server rejects what it is asked, so the client's connect fails either way. */
static bool request_arrives(const struct node *client, const struct node *server)
{
	cci_event_t *event = NULL;
	bool has_arrived = false;

	sleep_ms(QUIET_MS);
	connect_start(client, server->uri, CCI_CONN_ATTR_RO, 1, PATIENCE_MS);
	while (cci_get_event(client->endpoint, &event) != CCI_SUCCESS) {
		if (cci_get_event(server->endpoint, &event) == CCI_SUCCESS) {
			ck_assert_int_eq(event->type, CCI_EVENT_CONNECT_REQUEST);
			EXPECT_OK(cci_reject(event));
			EXPECT_OK(cci_return_event(event));
			has_arrived = true;
		}
		sleep_ms(1);
	}
	ck_assert_int_eq(event->type, CCI_EVENT_CONNECT);
	EXPECT_STATUS(event->connect.status, CCI_ECONNREFUSED);
	EXPECT_OK(cci_return_event(event));
	return has_arrived;
}

START_TEST(keys_change_without_stopping)
{
	struct key_file servers = device_add("server", _i, FIRST_KEY);
	struct key_file clients = device_add("client", _i, FIRST_KEY);

	device_add("left-behind", _i, FIRST_KEY);
	library_init();
	struct node server = node_open_on("server");
	struct node client = node_open_on("client");
	struct node left_behind = node_open_on("left-behind");
	struct pair old = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	ck_assert(request_arrives(&left_behind, &server));
	key_file_rewrite(&servers, SECOND_KEY);
	key_file_rewrite(&clients, SECOND_KEY);
	WAIT_UNTIL(!request_arrives(&left_behind, &server));
	WAIT_UNTIL(request_arrives(&client, &server));
	expect_delivery(old.client, &server);
	expect_delivery(old.server, &client);
}
END_TEST

START_TEST(file_that_goes_bad_leaves_the_earlier_keys)
{
	struct key_file file = device_add("test", SOCK, FIRST_KEY);

	library_init();
	struct node server = node_open();
	struct node client = node_open();

	key_file_rewrite(&file, "half a ke");
	WAIT_UNTIL(request_arrives(&client, &server) &&
		   strstr(log_text(), "keeping the earlier keys"));
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
}
END_TEST

void add_admission_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "admission", setup_log, teardown_library);

	tcase_add_loop_test(topic, peer_without_the_key_is_refused_and_raises_no_request, 0,
			    COUNT_OF(mismatches) * TRANSPORTS);
	tcase_add_loop_test(topic, server_takes_any_of_its_keys, 0, TRANSPORTS);
	tcase_add_loop_test(topic, keys_change_without_stopping, 0, TRANSPORTS);
	tcase_add_test(topic, file_that_goes_bad_leaves_the_earlier_keys);
}
