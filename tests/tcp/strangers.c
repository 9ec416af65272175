/* Clients that send text, nothing or half a message, and a process with no descriptor left. */
#include "fixture.h"

#include <sys/resource.h>

enum {
	STRANGERS = 4
};

static struct rlimit usual_limit;

static void forbid_new_descriptors(void)
{
	int lowest_free = dup(0);

	close(lowest_free);
	EXPECT_SYSCALL(getrlimit(RLIMIT_NOFILE, &usual_limit));
	EXPECT_SYSCALL(setrlimit(RLIMIT_NOFILE,
				 &(struct rlimit){(rlim_t)lowest_free, usual_limit.rlim_max}));
}

static void allow_new_descriptors(void)
{
	EXPECT_SYSCALL(setrlimit(RLIMIT_NOFILE, &usual_limit));
}

static void expect_closed(int fd)
{
	ssize_t count = read(fd, &(char){0}, 1);

	REQUIRE(count == 0 || (count < 0 && errno == ECONNRESET), "the stranger was not dropped");
}

START_TEST(text_is_counted_and_dropped_while_traffic_goes_on)
{
	static const char line[] = "GET / HTTP/1.0\r\n\r\n";
	int fd = raw_socket();

	start_pair(NULL);
	struct stream_state *traffic = stream_begin(&(struct stream){
		&client, &server, pair.client, .count = 500, .window = 50, .max_length = 5000});

	raw_connect(fd, &server);
	raw_send(fd, line, strlen(line));
	expect_closed(fd);
	stream_finish(traffic);
	ck_assert_uint_eq(node_stats(&server).dropped_malformed, 1);
	expect_no_event(&server);
}
END_TEST

START_TEST(peer_that_dies_at_any_byte_of_a_message_delivers_none_of_it_and_leaves_nothing)
{
	start_pair(NULL);
	size_t before = open_descriptors();

	spy.allowance = (size_t)_i;
	spy.clogged = client_socket;
	EXPECT_OK(send_numbered(pair.client, 1, 8, 0));
	WAIT_UNTIL(spy.allowance == 0);
	EXPECT_SYSCALL(shutdown(client_socket, SHUT_WR));
	expect_completion(&client, 1, CCI_ERR_DISCONNECTED);
	spy.clogged = 0;
	WAIT_UNTIL(open_descriptors() == before - 2);
	expect_no_event(&server);
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
}
END_TEST

START_TEST(strangers_give_their_descriptors_to_clients_and_connects)
{
	struct peer peer = peer_start(&(struct peer_spec){.device = device});
	int strangers[STRANGERS];

	start_pair(NULL);
	size_t before = open_descriptors();

	for (int i = 0; i < STRANGERS; i++) {
		strangers[i] = raw_socket();
		raw_connect(strangers[i], &server);
		raw_greet(strangers[i], &(struct stream_greeting){.verdict = VERDICT_HELLO},
			  i % 2 ? GREETING_BYTES - 1 : 0);
	}
	WAIT_UNTIL(open_descriptors() == before + (size_t)2 * STRANGERS);
	int newcomer = raw_socket();

	forbid_new_descriptors();
	raw_say_hello(newcomer);
	raw_show_ticket(newcomer);
	cci_event_t *event = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);

	expect_echoes(&server, connect_to(&server, peer.uri, CCI_CONN_ATTR_RO));
	expect_closed(strangers[0]);
	expect_closed(strangers[1]);
	expect_delivery(pair.client, &server);
	ck_assert_uint_ge(node_stats(&server).dropped_no_room, 2);
	allow_new_descriptors();
	EXPECT_OK(cci_reject(event));
	peer_stop(&peer);
}
END_TEST

START_TEST(strangers_get_a_quarter_of_the_descriptor_limit)
{
	start_pair(NULL);
	size_t before = open_descriptors();

	EXPECT_SYSCALL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, 200}));
	for (int i = 0; i < 80; i++)
		raw_connect(raw_socket(), &server);
	WAIT_UNTIL(node_stats(&server).dropped_no_room == 30);
	ck_assert_uint_eq(open_descriptors(), before + 80 + 50);
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
}
END_TEST

START_TEST(without_descriptors_clients_wait_and_connections_go_on)
{
	int waiting = raw_socket();

	start_pair(NULL);
	forbid_new_descriptors();
	raw_say_hello(waiting);
	expect_no_cpu_use(200);
	stream_run(&(struct stream){&client, &server, pair.client, .count = 100, .window = 10,
				    .max_length = MAX_MESSAGE_BYTES});
	expect_no_event(&server);

	EXPECT_STATUS(
		cci_connect(client.endpoint, server.uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL),
		CCI_ENOMEM);
	ck_assert_ptr_nonnull(strstr(cci_last_error(), "ulimit -n"));
	allow_new_descriptors();
	raw_show_ticket(waiting);
	EXPECT_OK(cci_reject(expect_event(&server, CCI_EVENT_CONNECT_REQUEST)));
}
END_TEST

void add_stranger_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "strangers");

	tcase_add_test(topic, text_is_counted_and_dropped_while_traffic_goes_on);
	tcase_add_loop_test(
		topic,
		peer_that_dies_at_any_byte_of_a_message_delivers_none_of_it_and_leaves_nothing, 0,
		16);
	tcase_add_test(topic, strangers_give_their_descriptors_to_clients_and_connects);
	tcase_add_test(topic, strangers_get_a_quarter_of_the_descriptor_limit);
	tcase_add_test(topic, without_descriptors_clients_wait_and_connections_go_on);
}
