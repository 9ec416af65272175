/* A pipe closes behind its last words, and leaves its port and descriptor free. */
#include "fixture.h"

#include <signal.h>

static void reject_next(void)
{
	cci_event_t *request = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);

	spy.is_blind = true;
	EXPECT_OK(cci_reject(request));
	EXPECT_OK(cci_return_event(request));
	spy.is_blind = false;
}

/* The number that the server's next socket will have, once the test has made one of its own. */
static int second_free_descriptor(void)
{
	int first = dup(0);
	int second = dup(0);

	close(first);
	close(second);
	return second;
}

static void expect_rejection(int fd)
{
	uint8_t answer[2 * GREETING_BYTES];

	ck_assert_uint_eq(raw_read_all(fd, answer, sizeof(answer)), GREETING_BYTES);
	ck_assert_uint_eq(answer[GREETING_PREAMBLE_BYTES], VERDICT_REJECTED);
}

START_TEST(reject_that_found_no_room_arrives_though_the_client_goes_on_sending)
{
	static const uint8_t noise[1000];

	start_pair(NULL);
	size_t before = open_descriptors();

	int servers_end = second_free_descriptor();
	int fd = raw_request();

	spy.clogged = servers_end;
	reject_next();
	for (int i = 0; i < 100; i++)
		raw_send(fd, noise, sizeof(noise));
	ck_assert_int_eq(recv(fd, &(char){0}, 1, MSG_DONTWAIT), -1);
	spy.clogged = 0;
	expect_rejection(fd);
	close(fd);
	WAIT_UNTIL(open_descriptors() == before);
}
END_TEST

START_TEST(reject_is_not_followed_by_a_reset_for_unread_input)
{
	start_pair(NULL);
	int fd = raw_request();
	cci_event_t *request = expect_event(&server, CCI_EVENT_CONNECT_REQUEST);

	spy.is_blind = true;
	raw_send(fd, "unread", 6);
	EXPECT_OK(cci_reject(request));
	expect_rejection(fd);
	spy.is_blind = false;
}
END_TEST

START_TEST(pipe_whose_last_words_never_leave_is_closed_in_the_end)
{
	start_pair("bufsize = 4 KiB");
	size_t before = open_descriptors();
	int fd = raw_request();
	uint8_t pong[RECORD_WORD_BYTES];
	struct writer writer = writer_of(pong, sizeof(pong));

	accept_next(&server, 1);
	EXPECT_SYSCALL(read(fd, (uint8_t[GREETING_BYTES]){0}, GREETING_BYTES));
	record_write(&writer, (struct stream_record){.type = RECORD_PING});
	EXPECT_SYSCALL(setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){4096}, sizeof(int)));
	raw_send(fd, pong, sizeof(pong));
	cci_connection_t *connection = expect_accept(&server, 1);

	option_set(connection, CCI_OPT_CONN_SEND_TIMEOUT, 50000);
	send_series(connection, 2, MAX_MESSAGE_BYTES, 0);
	expect_completions(&server, 2, CCI_ETIMEDOUT);
	expect_no_cpu_use(QUIET_MS);
	WAIT_UNTIL(open_descriptors() == before + 1);
}
END_TEST

START_TEST(last_acks_arrive_behind_output_that_was_lent)
{
	start_pair(NULL);
	struct region local = region_open(&server, KIB(100), 1, READ_AND_WRITE);
	struct region remote = region_open(&client, KIB(100), 0, READ_AND_WRITE);

	spy.allowance = 5000;
	spy.clogged = server_socket;
	option_set(pair.server, CCI_OPT_CONN_SEND_TIMEOUT, 0);
	EXPECT_OK(region_transfer(pair.server, &local, &remote, 1, CCI_FLAG_WRITE));
	WAIT_UNTIL(spy.allowance == 0);
	EXPECT_OK(send_numbered(pair.client, 2, 8, 0));
	expect_message(&server, 2, 8);
	option_set(pair.server, CCI_OPT_CONN_SEND_TIMEOUT, 1000);
	expect_completion(&server, 1, CCI_ETIMEDOUT);

	/* The operation is over, so the memory is the program's again. */
	memset(local.bytes, 0xff, local.length);
	spy.clogged = 0;
	expect_completion(&client, 2, CCI_SUCCESS);
	ck_assert(region_holds(&remote, 1));
}
END_TEST

START_TEST(port_is_busy_while_it_listens_and_free_at_once_afterwards)
{
	cci_endpoint_t *rival = NULL;

	start_pair(NULL);
	for (int i = 0; i < 3; i++) {
		struct node old = server;

		EXPECT_STATUS(cci_create_endpoint_at(NULL, uri_port(old.uri), 0, &rival, NULL),
			      CCI_EBUSY);
		ck_assert_ptr_nonnull(strstr(cci_last_error(), uri_port(old.uri)));
		/* The server closes this one first, so its end stays on in the kernel. */
		int fd = raw_request();

		reject_next();
		expect_rejection(fd);
		node_close(&old);
		server = node_open_at(NULL, uri_port(old.uri));
		expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
	}
}
END_TEST

START_TEST(write_to_a_pipe_that_was_reset_raises_no_signal)
{
	start_pair(NULL);
	signal(SIGPIPE, SIG_DFL);
	spy.is_blind = true;
	EXPECT_SYSCALL(shutdown(client_socket, SHUT_WR));
	EXPECT_OK(send_numbered(pair.client, 1, _i ? MAX_MESSAGE_BYTES : 8, 0));
	spy.is_blind = false;
	expect_completion(&client, 1, CCI_ERR_DISCONNECTED);
}
END_TEST

void add_closing_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "closing");

	tcase_add_test(topic, reject_that_found_no_room_arrives_though_the_client_goes_on_sending);
	tcase_add_test(topic, reject_is_not_followed_by_a_reset_for_unread_input);
	tcase_add_test(topic, pipe_whose_last_words_never_leave_is_closed_in_the_end);
	tcase_add_test(topic, last_acks_arrive_behind_output_that_was_lent);
	tcase_add_test(topic, port_is_busy_while_it_listens_and_free_at_once_afterwards);
	tcase_add_loop_test(topic, write_to_a_pipe_that_was_reset_raises_no_signal, 0, 2);
}
