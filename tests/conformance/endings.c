/* What destroy, finalize, exit and a peer's disconnect do to work that is under way. */
#include "conformance.h"
#include "support/posting.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum {
	FEW_BUFFERS = 16,
	MESSAGE_BYTES = 1000,
	LATE_SENDS = 10
};

#define MANY scaled(4000, 300)

enum end {
	BY_DESTROY,
	BY_FINALIZE,
	BY_EXIT,
	BY_EXIT_AFTER_HANDLERS,
	BY_EXIT_OF_A_USER_OF_OPENSSL,
	BY_EXIT_FROM_A_SIGNAL_IN_A_WAIT,
	END_COUNT
};

/* An exit from a signal handler is unsafe by the letter, and the very thing under test. */
const char *__tsan_default_options(void);

const char *__tsan_default_options(void)
{
	return "report_signal_unsafe=0";
}

static void exit_now(int signal_number)
{
	(void)signal_number;
	exit(EXIT_SUCCESS); /* NOLINT(bugprone-signal-handler,cert-sig30-c): as MPI's libraries do
			     */
}

static void connect_to_parent(int channel)
{
	char uri[NODE_URI_BYTES];

	channel_receive(channel, uri, sizeof(uri));
	library_start(&device, NULL);
	client = node_open();
	pair.client = connect_to(&client, uri, CCI_CONN_ATTR_RO);
}

static void accept_child(const struct child *child)
{
	setup_library();
	server = node_open();
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, FEW_BUFFERS);
	channel_send(child->channel, server.uri, sizeof(server.uri));
	accept_next(&server, 1);
	pair.server = expect_accept(&server, 1);
}

static void send_many(void)
{
	send_series(pair.client, MANY, MESSAGE_BYTES, CCI_FLAG_SILENT);
}

static void finalize_at_exit(void)
{
	(void)cci_finalize();
}

/* It then frees its state in an exit handler, which a keyed endpoint must be done by. */
static void start_openssl_first(void)
{
	const uint64_t load_crypto_strings = 2;
	void *library = dlopen("libcrypto.so.3", RTLD_NOW);
	int (*start)(uint64_t, const void *) = NULL;

	REQUIRE(library, "%s", dlerror());
	*(void **)&start = dlsym(library, "OPENSSL_init_crypto");
	ck_assert_int_eq(start(load_crypto_strings, NULL), 1);
}

static void send_and_end(int channel, const void *argument)
{
	const enum end end = (uintptr_t)argument;
	cci_event_t *event = NULL;

	/* Registered before the library starts, so it runs after any handler of the library's. */
	if (end == BY_EXIT_AFTER_HANDLERS)
		ck_assert_int_eq(atexit(send_many), 0);
	if (end == BY_EXIT_OF_A_USER_OF_OPENSSL && traits.is_keyed)
		start_openssl_first();
	connect_to_parent(channel);
	if (end == BY_EXIT_AFTER_HANDLERS)
		return;
	send_many();
	if (end == BY_DESTROY)
		node_close(&client);
	if (end == BY_FINALIZE)
		EXPECT_OK(cci_finalize());
	if (end == BY_DESTROY || end == BY_FINALIZE)
		_exit(EXIT_SUCCESS);
	if (end != BY_EXIT_FROM_A_SIGNAL_IN_A_WAIT)
		return;

	ck_assert_int_eq(atexit(finalize_at_exit), 0);
	signal(SIGTERM, exit_now);
	channel_send(channel, "", 1);
	fail_at(__FILE__, __LINE__, "the wait gave %d",
		cci_wait_event(client.endpoint, &event, NULL));
}

/* Leaves it paused if so. */
static bool pauses_in_its_sleep(const struct child *child)
{
	char path[64];
	char text[256] = "";

	snprintf(path, sizeof(path), "/proc/%d/syscall", child->pid);
	child_pause(child);
	FILE *file = fopen(path, "re");

	REQUIRE(file && fgets(text, sizeof(text), file), "cannot read %s", path);
	fclose(file);
	if (strtol(text, NULL, 10) == SYS_ppoll)
		return true;
	child_resume(child);
	return false;
}

static void interrupt_its_wait(const struct child *sender)
{
	char token = 0;

	channel_receive(sender->channel, &token, 1);
	WAIT_UNTIL(pauses_in_its_sleep(sender));
	EXPECT_SYSCALL(kill(sender->pid, SIGTERM));
	child_resume(sender);
}

START_TEST(every_end_delivers_to_a_slow_reader)
{
	struct child sender = child_start(send_and_end, CONTEXT(_i));

	accept_child(&sender);
	if (_i == BY_EXIT_FROM_A_SIGNAL_IN_A_WAIT)
		interrupt_its_wait(&sender);
	for (uint32_t number = 0; number < MANY; number++) {
		expect_message(&server, number, MESSAGE_BYTES);
		/* That runs a turn, and so many reports take the sender past a change of key. */
		if (_i == BY_EXIT_OF_A_USER_OF_OPENSSL)
			option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, FEW_BUFFERS);
		/* In all, longer than any fixed wait that an end might be tempted by. */
		if (_i == BY_DESTROY && number % (MANY / 20) == 0)
			sleep_ms(60);
	}
	child_join(&sender);
	expect_disconnected(pair.server);
}
END_TEST

static void poll_until_a_signal_exits(int channel, const void *finalizes)
{
	cci_event_t *event = NULL;

	connect_to_parent(channel);
	if (finalizes)
		ck_assert_int_eq(atexit(finalize_at_exit), 0);
	for (int i = 0; i < 1000; i++)
		EXPECT_STATUS(cci_get_event(client.endpoint, &event), CCI_EAGAIN);
	signal(SIGALRM, exit_now);
	EXPECT_SYSCALL(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL));
	for (;;)
		(void)cci_get_event(client.endpoint, &event);
}

/* A poller holds the lock most of the time. */
START_TEST(exit_from_a_signal_handler_never_deadlocks)
{
	struct child poller = child_start(poll_until_a_signal_exits, CONTEXT(_i % 2));

	accept_child(&poller);
	child_join(&poller);
}
END_TEST

static void take_one_and_exit(int channel, const void *unused)
{
	(void)unused;
	connect_to_parent(channel);
	expect_event(&client, CCI_EVENT_RECV);
}

START_TEST(exit_sends_the_acks_that_it_owes_and_tells_the_peer)
{
	struct child reader = child_start(take_one_and_exit, NULL);

	accept_child(&reader);
	EXPECT_OK(send_numbered(pair.server, 1, 64, 0));
	expect_completion(&server, 1, CCI_SUCCESS);
	child_join(&reader);
	expect_disconnected(pair.server);
}
END_TEST

static void fill_the_reader(void)
{
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, FEW_BUFFERS);
	send_series(pair.client, FEW_BUFFERS, MESSAGE_BYTES, CCI_FLAG_BLOCKING);
	send_series(pair.client, 100, MESSAGE_BYTES, CCI_FLAG_SILENT);
	WAIT_UNTIL(connection_stats(pair.client).rnr_received);
}

static void expect_error_to_say(const char *text)
{
	REQUIRE(strstr(cci_last_error(), text), "\"%s\" lacks \"%s\"", cci_last_error(), text);
}

START_TEST(destroy_gives_up_on_a_paused_reader_and_says_what_it_dropped)
{
	ck_assert_uint_eq(option_get(client.endpoint, CCI_OPT_ENDPT_LINGER), 5000000);
	option_set(client.endpoint, CCI_OPT_ENDPT_LINGER, SHORT_TIMEOUT_MS * 1000);
	fill_the_reader();
	uint64_t start_ms = now_ms();

	EXPECT_STATUS(cci_destroy_endpoint(client.endpoint), CCI_ERR_RNR);
	expect_error_to_say("dropped 100 unfinished operations, with 100400 bytes");
	ck_assert_uint_ge(now_ms() - start_ms, SHORT_TIMEOUT_MS - 1);
	node_close(&server);
	expect_nothing_left_open();
}
END_TEST

static void linger_for_ever(const struct node *node)
{
	option_set(node->endpoint, CCI_OPT_ENDPT_LINGER, UINT32_MAX);
}

START_TEST(peer_that_has_closed_does_not_make_destroy_fail)
{
	linger_for_ever(&client);
	fill_the_reader();
	if (_i == 0)
		EXPECT_OK(cci_disconnect(pair.server));
	else
		node_close(&server);
	node_close(&client);
}
END_TEST

START_TEST(ends_that_are_both_full_finalize_together)
{
	linger_for_ever(&client);
	linger_for_ever(&server);
	fill_the_reader();
	option_set(client.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	send_series(pair.server, 100, MESSAGE_BYTES, CCI_FLAG_SILENT);
	POST(&server, SEND, .connection = pair.server, .flags = CCI_FLAG_AT_MATCH);
	EXPECT_OK(cci_finalize());
	library_init();
}
END_TEST

START_TEST(sends_that_a_disconnected_peer_drops_fail)
{
	struct pair other = pair_open(&client, &server, _i);

	/* Its own sends keep the server's end open, until the client takes them. */
	option_set(client.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, FEW_BUFFERS);
	option_set(server.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	send_series(other.server, 100, MESSAGE_BYTES, CCI_FLAG_SILENT);
	EXPECT_OK(send_numbered(other.client, 0, 64, CCI_FLAG_BLOCKING));
	for (uint32_t number = 0; number < LATE_SENDS; number++)
		EXPECT_OK(send_numbered(other.client, number, 64, CCI_FLAG_SILENT));
	POST(&client, SEND, .connection = other.client, .context = CONTEXT(LATE_SENDS));
	POST(&client, FLUSH, .connection = other.client, .context = CONTEXT(LATE_SENDS + 1));
	EXPECT_OK(cci_disconnect(other.server));
	EXPECT_STATUS(send_numbered(other.client, 0, 64, CCI_FLAG_BLOCKING), CCI_ERR_DISCONNECTED);
	EXPECT_STATUS(send_numbered(other.client, 0, 64, 0), CCI_ERR_DISCONNECTED);

	for (uint32_t messages = 0, failures = 0; messages < 100 || failures < LATE_SENDS + 2;) {
		cci_event_t *event = next_event(&client);

		if (event->type == CCI_EVENT_RECV) {
			check_message(event, messages++, MESSAGE_BYTES);
		} else {
			EXPECT_STATUS(event->send.status, CCI_ERR_DISCONNECTED);
			REQUIRE(event->send.context == CONTEXT(failures++),
				"a failure is out of turn");
		}
		EXPECT_OK(cci_return_event(event));
	}
	expect_no_event(&server);
}
END_TEST

START_TEST(finalize_fails_if_a_stopped_peer_had_data_coming)
{
	option_set(client.endpoint, CCI_OPT_ENDPT_LINGER, SHORT_TIMEOUT_MS * 1000);
	child_pause(&peer.process);
	send_series(pair.client, 3, MESSAGE_BYTES, CCI_FLAG_SILENT);
	EXPECT_STATUS(cci_finalize(), CCI_ETIMEDOUT);
	expect_error_to_say("dropped 3 unfinished operations");
	child_kill(&peer.process);
	library_init();
}
END_TEST

START_TEST(destroy_with_nothing_pending_does_not_linger_for_a_stopped_peer)
{
	linger_for_ever(&client);
	child_pause(&peer.process);
	node_close(&client);
	child_kill(&peer.process);
}
END_TEST

void add_ending_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "exits", NULL, teardown_library);

	tcase_add_loop_test(topic, every_end_delivers_to_a_slow_reader, 0, END_COUNT);
	tcase_add_loop_test(topic, exit_from_a_signal_handler_never_deadlocks, 0, scaled(8, 2));
	tcase_add_test(topic, exit_sends_the_acks_that_it_owes_and_tells_the_peer);

	topic = runner_add_topic(suite, "linger", setup_pair, teardown_library);
	tcase_add_test(topic, destroy_gives_up_on_a_paused_reader_and_says_what_it_dropped);
	tcase_add_loop_test(topic, peer_that_has_closed_does_not_make_destroy_fail, 0, 2);
	tcase_add_test(topic, ends_that_are_both_full_finalize_together);
	tcase_add_loop_test(topic, sends_that_a_disconnected_peer_drops_fail, 0,
			    RELIABLE_ATTRIBUTES);

	topic = runner_add_topic(suite, "stopped", setup_peer, teardown_library);
	tcase_add_test(topic, finalize_fails_if_a_stopped_peer_had_data_coming);
	tcase_add_test(topic, destroy_with_nothing_pending_does_not_linger_for_a_stopped_peer);
}
