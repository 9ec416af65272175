/* The library as a guest in a process: output, descriptors, signals, threads and fork. */
#include "conformance.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	/* Longer than a second, so that a timer of that common period shows. */
	IDLE_MS = 1100
};

static void setup_mark(void)
{
	setup_config();
	usage_mark();
}

static void start_and_connect(void)
{
	library_init();
	client = node_open();
	server = node_open();
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	expect_delivery(pair.client, &server);
}

static void capture(int descriptor)
{
	EXPECT_SYSCALL(dup2(memfd_create("captured", MFD_CLOEXEC), descriptor));
}

static off_t captured_bytes(FILE *stream)
{
	fflush(stream);
	return lseek(fileno(stream), 0, SEEK_END);
}

START_TEST(nothing_goes_to_stdout_even_when_debugging)
{
	int real_stderr = dup(STDERR_FILENO);

	EXPECT_SYSCALL(setenv("CCI_DEBUG", "all", 1));
	capture(STDOUT_FILENO);
	capture(STDERR_FILENO);
	start_and_connect();
	EXPECT_STATUS(cci_disconnect(NULL), CCI_EINVAL);
	EXPECT_OK(cci_finalize());

	ck_assert_int_eq(captured_bytes(stdout), 0);
	ck_assert_int_gt(captured_bytes(stderr), 0);
	EXPECT_SYSCALL(dup2(real_stderr, STDERR_FILENO));
	EXPECT_SYSCALL(unsetenv("CCI_DEBUG"));
	library_init();
}
END_TEST

START_TEST(every_descriptor_is_close_on_exec)
{
	start_and_connect();
	struct id_list descriptors = usage_new_descriptors();

	ck_assert_uint_gt(descriptors.count, 0);
	for (size_t i = 0; i < descriptors.count; i++)
		ck_assert_int_eq(fcntl(descriptors.ids[i], F_GETFD), FD_CLOEXEC);
}
END_TEST

static sighandler_t handler_of(int signal_number)
{
	struct sigaction action = {0};

	sigaction(signal_number, NULL, &action);
	return action.sa_handler;
}

START_TEST(signal_handlers_and_the_caller_mask_are_left_alone)
{
	sighandler_t handlers[NSIG];

	/* The test runner may have passed SIGPIPE down ignored, which would hide one. */
	signal(SIGPIPE, SIG_DFL);
	for (int number = 1; number < NSIG; number++)
		handlers[number] = handler_of(number);
	uint64_t blocked = usage_blocked_signals(gettid());

	start_and_connect();
	node_close(&server);
	expect_disconnected(pair.client);

	ck_assert_uint_eq(usage_blocked_signals(gettid()), blocked);
	for (int number = 1; number < NSIG; number++)
		REQUIRE(handler_of(number) == handlers[number], "signal %d was taken", number);
}
END_TEST

START_TEST(background_threads_have_names_and_block_signals)
{
	static const int signals[] = {SIGHUP,  SIGINT,	SIGQUIT, SIGUSR1,  SIGUSR2, SIGALRM,
				      SIGTERM, SIGCHLD, SIGIO,	 SIGWINCH, SIGPROF};
	char inherited[USAGE_NAME_BYTES];
	char name[USAGE_NAME_BYTES];

	usage_thread_name(gettid(), inherited);
	start_and_connect();
	expect_no_wake_ups(SHORT_TIMEOUT_MS);
	struct id_list threads = usage_new_threads();

	ck_assert_uint_gt(threads.count, 0);
	for (size_t i = 0; i < threads.count; i++) {
		uint64_t blocked = usage_blocked_signals(threads.ids[i]);

		usage_thread_name(threads.ids[i], name);
		ck_assert_str_ne(name, inherited);
		for (size_t j = 0; j < COUNT_OF(signals); j++)
			REQUIRE(blocked >> (signals[j] - 1) & 1, "%s takes signal %d", name,
				signals[j]);
	}
}
END_TEST

START_TEST(idle_endpoints_with_many_connections_never_wake)
{
	struct node without_handle = {0};

	start_and_connect();
	EXPECT_OK(cci_create_endpoint(NULL, 0, &without_handle.endpoint, NULL));
	for (uint32_t i = 0; i < scaled(100, 12); i++) {
		pair = pair_open(&without_handle, &server, i % UNICAST_ATTRIBUTES);
		expect_delivery(pair.client, &server);
		expect_delivery(pair.server, &without_handle);
	}
	expect_no_wake_ups(IDLE_MS);
}
END_TEST

static void use_inherited_endpoint(int channel, const void *held_event)
{
	cci_event_t *event = NULL;

	EXPECT_STATUS(cci_get_event(server.endpoint, &event), CCI_EINVAL);
	EXPECT_STATUS(cci_return_event(held_event), CCI_EINVAL);
	EXPECT_STATUS(send_numbered(pair.client, 1, 8, 0), CCI_EINVAL);
	EXPECT_STATUS(cci_disconnect(pair.client), CCI_EINVAL);
	EXPECT_STATUS(cci_destroy_endpoint(client.endpoint), CCI_EINVAL);
	close(channel);
	/* Programs do this from atexit. Whatever it gives, the parent must not suffer. */
	cci_finalize();
}

START_TEST(forked_child_cannot_use_or_harm_inherited_endpoints)
{
	start_and_connect();
	send_series(pair.client, 2, 64, CCI_FLAG_BLOCKING);
	cci_event_t *held = next_event(&server);
	struct child child = child_start(use_inherited_endpoint, held);

	child_join(&child);
	EXPECT_OK(cci_return_event(held));
	expect_message(&server, 1, 64);
	stream_run(&(struct stream){&client, &server, pair.client, .count = 100, .window = 10,
				    .max_length = 5000});
}
END_TEST

static void wait_for_the_end(int channel, const void *unused)
{
	char token = 0;

	(void)unused;
	channel_send(channel, &token, 1);
	channel_receive(channel, &token, 1);
}

START_TEST(forked_child_does_not_keep_the_port_in_use)
{
	char token = 0;

	start_and_connect();
	struct child child = child_start(wait_for_the_end, NULL);

	channel_receive(child.channel, &token, 1);
	node_close(&server);
	ck_assert_str_eq(node_open_at(NULL, service_of(&server)).uri, server.uri);
	child_kill(&child);
}
END_TEST

static void dawdle(void)
{
	sleep_ms(SHORT_TIMEOUT_MS);
}

/* A child of posix_spawn or system runs no fork handler, and holds every descriptor until exec. */
static pid_t start_slow_child(bool runs_handlers)
{
	pid_t pid = runs_handlers ? fork() : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);

	EXPECT_SYSCALL(pid);
	if (pid == 0) {
		dawdle();
		syscall(SYS_exit_group, 0);
	}
	return pid;
}

START_TEST(an_address_can_be_opened_again_at_once_however_slow_a_new_child_is)
{
	/* Before the library's handler. */
	ck_assert_int_eq(pthread_atfork(NULL, NULL, dawdle), 0);
	start_and_connect();

	pid_t pid = start_slow_child(_i);

	node_close(&server);

	struct node successor = node_open_at(NULL, service_of(&server));

	ck_assert_str_eq(successor.uri, server.uri);
	expect_delivery(pair_open(&client, &successor, CCI_CONN_ATTR_RO).client, &successor);
	EXPECT_SYSCALL(kill(pid, SIGKILL));
	EXPECT_SYSCALL(waitpid(pid, NULL, 0));
}
END_TEST

static void call_the_parent(int channel, const void *unused)
{
	char uri[NODE_URI_BYTES];

	(void)unused;
	channel_receive(channel, uri, sizeof(uri));
	library_init();
	struct node own = node_open();

	send_series(connect_to(&own, uri, CCI_CONN_ATTR_RO), 10, 64, CCI_FLAG_BLOCKING);
	EXPECT_OK(cci_finalize());
}

START_TEST(forked_child_may_init_and_make_its_own_endpoint)
{
#ifdef __SANITIZE_THREAD__
	/* It cannot follow a child that starts threads if the parent had any. */
	library_init();
	struct child child = child_start(call_the_parent, NULL);

	server = node_open();
#else
	start_and_connect();
	struct child child = child_start(call_the_parent, NULL);
#endif

	channel_send(child.channel, server.uri, sizeof(server.uri));
	accept_next(&server, 1);
	expect_accept(&server, 1);
	expect_messages(&server, 10, 64);
	child_join(&child);
}
END_TEST

static void work_as_a_daemon(int channel, const void *unused)
{
	(void)channel;
	(void)unused;
	library_init();
	EXPECT_OK(cci_finalize());
	client = node_open();
	server = node_open();
	expect_delivery(pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &server);
	EXPECT_OK(cci_finalize());
	EXPECT_STATUS(cci_finalize(), CCI_ERROR);
}

START_TEST(an_init_from_before_the_fork_holds_in_the_child)
{
	library_init();
	struct child child = child_start(work_as_a_daemon, NULL);

	child_join(&child);
}
END_TEST

void add_process_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "process", setup_mark, teardown_library);

	tcase_add_test(topic, nothing_goes_to_stdout_even_when_debugging);
	tcase_add_test(topic, every_descriptor_is_close_on_exec);
	tcase_add_test(topic, an_init_from_before_the_fork_holds_in_the_child);
	tcase_add_test(topic, signal_handlers_and_the_caller_mask_are_left_alone);
	tcase_add_test(topic, background_threads_have_names_and_block_signals);
	tcase_add_test(topic, idle_endpoints_with_many_connections_never_wake);
	tcase_add_test(topic, forked_child_cannot_use_or_harm_inherited_endpoints);
	tcase_add_test(topic, forked_child_does_not_keep_the_port_in_use);
	tcase_add_loop_test(
		topic, an_address_can_be_opened_again_at_once_however_slow_a_new_child_is, 0, 2);
	tcase_add_test(topic, forked_child_may_init_and_make_its_own_endpoint);
}
