/* Threads that share sockets and epoll sets, or wait beside each other. */
#include "fixtures.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>

enum {
	CROWD = 6,
	ROUNDS = 300,
	STREAM_BYTES = 20000000
};

static int pair[2];
static int poller;
static _Atomic pid_t sleeper;
static _Atomic size_t taken;

static pthread_t start(void *(*routine)(void *), void *argument)
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, routine, argument) == 0, "no thread");
	return thread;
}

static intptr_t join(pthread_t thread)
{
	void *result = NULL;

	REQUIRE(pthread_join(thread, &result) == 0, "no thread");
	return (intptr_t)result;
}

static pthread_t start_sleeper(void *(*routine)(void *))
{
	pthread_t thread = start(routine, NULL);

	WAIT_UNTIL(sleeper);
	await_asleep(sleeper);
	sleep_ms(QUIET_MS);
	return thread;
}

static void *serve_echo(void *fd)
{
	echo(*(int *)fd, -1);
	return NULL;
}

static void *ask_for_echoes(void *fd)
{
	for (int i = 0; i < ROUNDS; i++) {
		expect_echo(*(int *)fd);
		if (i % 50 == 0)
			sleep_ms(1);
	}
	close(*(int *)fd);
	return NULL;
}

START_TEST(each_thread_of_a_crowd_is_woken_for_its_own_connection)
{
	int pairs[CROWD][2];
	pthread_t threads[CROWD][2];

	for (int i = 0; i < CROWD; i++)
		local_pair(pairs[i]);
	for (int i = 0; i < CROWD; i++) {
		threads[i][0] = start(ask_for_echoes, &pairs[i][0]);
		threads[i][1] = start(serve_echo, &pairs[i][1]);
	}
	for (int i = 0; i < 2 * CROWD; i++)
		join(threads[i / 2][i % 2]);
	ck_assert_uint_ge(totals_now().sent_on_path, path ? 1000 * ROUNDS * CROWD : 0);
}
END_TEST

static void *write_stream(void *fd)
{
	put_bytes(*(int *)fd, 0, STREAM_BYTES);
	return NULL;
}

/* With a stop in the middle, all that is in flight goes back to TCP under both threads. */
START_TEST(one_thread_writes_while_another_reads)
{
	struct remote remote = remote_start(echo);
	pthread_t writer = start(write_stream, &remote.fd);

	take_bytes(remote.fd, 0, STREAM_BYTES / 2);
	if (_i)
		EXPECT_SYSCALL(
			setsockopt(remote.fd, SOL_SOCKET, SO_RCVLOWAT, &(int){1}, sizeof(int)));
	take_bytes(remote.fd, STREAM_BYTES / 2, STREAM_BYTES / 2);
	join(writer);
	close(remote.fd);
	child_join(&remote.child);
	ck_assert_uint_ge(totals_now().returned, path && _i ? 2 : 0);
}
END_TEST

static void *read_a_byte(void *unused)
{
	(void)unused;
	sleeper = gettid();
	return (void *)read(pair[0], &(char){0}, 1);
}

START_TEST(a_shutdown_ends_another_threads_read)
{
	local_pair(pair);

	pthread_t reader = start_sleeper(read_a_byte);

	EXPECT_SYSCALL(shutdown(pair[0], _i ? SHUT_RD : SHUT_RDWR));
	ck_assert_int_eq(join(reader), 0);
}
END_TEST

START_TEST(a_read_keeps_its_socket_open_after_a_close)
{
	local_pair(pair);

	pthread_t reader = start_sleeper(read_a_byte);

	EXPECT_SYSCALL(close(pair[0]));
	put_bytes(pair[1], 0, 1);
	ck_assert_int_eq(join(reader), 1);
	expect_end(pair[1]);
}
END_TEST

static void *wait_for_an_event(void *unused)
{
	struct epoll_event event = {0};

	(void)unused;
	sleeper = gettid();
	return epoll_wait(poller, &event, 1, PATIENCE_MS) == 1 ? event.data.ptr : NULL;
}

START_TEST(a_waiting_thread_gets_events_of_a_socket_that_is_added_meanwhile)
{
	local_pair(pair);
	poller = epoll_create1(EPOLL_CLOEXEC);

	pthread_t waiter = start_sleeper(wait_for_an_event);

	EXPECT_SYSCALL(
		epoll_ctl(poller, EPOLL_CTL_ADD, pair[0], &(struct epoll_event){EPOLLIN, {pair}}));
	put_bytes(pair[1], 0, 1);
	ck_assert_int_eq(join(waiter), (intptr_t)pair);
}
END_TEST

static void *serve_in_turn(void *stop)
{
	static _Atomic int servers;
	struct epoll_event event = {0};
	char letter = 0;

	while (epoll_wait(poller, &event, 1, PATIENCE_MS) == 1 && event.data.ptr != stop) {
		REQUIRE(++servers == 1, "two threads got a one-shot event");
		REQUIRE(recv(pair[0], &letter, 1, MSG_DONTWAIT) == 1 &&
				write(pair[0], &letter, 1) == 1,
			"an event with no byte");
		taken++;
		servers--;
		event.events = EPOLLIN | EPOLLONESHOT;
		EXPECT_SYSCALL(epoll_ctl(poller, EPOLL_CTL_MOD, pair[0], &event));
	}
	return event.data.ptr;
}

START_TEST(a_one_shot_goes_to_one_thread_before_and_after_the_move)
{
	struct sockaddr_in address;
	int listener = listen_on_loopback(&address);
	int stop[2];
	pthread_t threads[3];

	pair[1] = connect_to(&address);
	pair[0] = accept(listener, NULL, NULL);
	poller = epoll_create1(EPOLL_CLOEXEC);
	EXPECT_SYSCALL(pipe(stop));
	EXPECT_SYSCALL(
		epoll_ctl(poller, EPOLL_CTL_ADD, stop[0], &(struct epoll_event){EPOLLIN, {stop}}));
	EXPECT_SYSCALL(epoll_ctl(poller, EPOLL_CTL_ADD, pair[0],
				 &(struct epoll_event){EPOLLIN | EPOLLONESHOT, {pair}}));
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		threads[i] = start(serve_in_turn, stop);
	move(pair[1], true);
	put_bytes(pair[1], 0, ROUNDS);
	take_bytes(pair[1], 0, ROUNDS);
	close(stop[1]);
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		ck_assert_int_eq(join(threads[i]), (intptr_t)stop);
	ck_assert_uint_gt(taken, ROUNDS);
}
END_TEST

static void close_socket(void *fd)
{
	close(*(int *)fd);
}

static void *read_until_cancelled(void *unused)
{
	pthread_cleanup_push(close_socket, &pair[0]);
	(void)read_a_byte(unused);
	pthread_cleanup_pop(false);
	return NULL;
}

START_TEST(a_blocked_read_can_be_cancelled)
{
	local_pair(pair);

	pthread_t reader = start_sleeper(read_until_cancelled);

	ck_assert_int_eq(pthread_cancel(reader), 0);
	ck_assert_int_eq(join(reader), (intptr_t)PTHREAD_CANCELED);
	expect_end(pair[1]);
}
END_TEST

static void *write_later(void *unused)
{
	put_bytes(pair[0], 0, 1000);
	return unused;
}

static void end_the_first_thread(int fd, int channel)
{
	(void)channel;
	pair[0] = fd;
	(void)start(write_later, NULL);
	pthread_exit(NULL);
}

START_TEST(a_process_ends_with_its_last_thread)
{
	struct remote remote = remote_start(end_the_first_thread);

	take_bytes(remote.fd, 0, 1000);
	expect_end(remote.fd);
	child_join(&remote.child);
}
END_TEST

static void *fork_once(void *unused)
{
	sleeper = gettid();

	const pid_t child = fork();

	if (!child)
		_exit(EXIT_SUCCESS);
	expect_exit(child);
	return unused;
}

/* The stopped peer keeps the fork waiting, and a move makes descriptors. */
START_TEST(a_connection_moves_while_another_thread_forks)
{
	const struct remote remote = remote_start(echo);

	child_pause(&remote.child);

	const pthread_t forker = start(fork_once, NULL);

	WAIT_UNTIL(sleeper);
	sleep_ms(QUIET_MS);
	local_pair(pair);
	join(forker);
	child_resume(&remote.child);
	expect_echo(remote.fd);
}
END_TEST

void threads_add(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "threads", totals_reset, NULL);

	tcase_add_test(topic, each_thread_of_a_crowd_is_woken_for_its_own_connection);
	tcase_add_loop_test(topic, one_thread_writes_while_another_reads, 0, 2);
	tcase_add_loop_test(topic, a_shutdown_ends_another_threads_read, 0, 2);
	tcase_add_test(topic, a_read_keeps_its_socket_open_after_a_close);
	tcase_add_test(topic, a_waiting_thread_gets_events_of_a_socket_that_is_added_meanwhile);
	tcase_add_test(topic, a_one_shot_goes_to_one_thread_before_and_after_the_move);
	tcase_add_test(topic, a_connection_moves_while_another_thread_forks);
	/* The sanitizers lose track of a stack that is unwound. */
	if (!IS_PLAIN_BUILD)
		return;
	tcase_add_test(topic, a_blocked_read_can_be_cancelled);
	tcase_add_test(topic, a_process_ends_with_its_last_thread);
}
