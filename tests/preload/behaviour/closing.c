/* What reaches the peer when a program closes, ends or dies. */
#include "fixtures.h"

#include "support/usage.h"

#include <fcntl.h>
#include <sys/resource.h>

enum {
	/* Any kernel takes this much with no reader. */
	LAST_BYTES = 40000,
	BULK_BYTES = 5000000
};

static enum farewell {
	BY_CLOSE,
	BY_SHUTDOWN,
	BY_EXIT,
	BY_QUICK_EXIT,
	BY_EXEC,
	BY_CLOSE_AT_THE_LIMIT,
	FAREWELL_COUNT
} farewell;

static size_t farewell_bytes;

static void use_every_descriptor(void)
{
	EXPECT_SYSCALL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}));
	while (open("/dev/null", O_RDONLY) >= 0)
		continue;
}

static void write_and_go(int fd, int channel)
{
	await_cue(channel);
	put_bytes(fd, 0, farewell_bytes);
	if (farewell == BY_CLOSE_AT_THE_LIMIT)
		use_every_descriptor();
	if (farewell == BY_SHUTDOWN)
		EXPECT_SYSCALL(shutdown(fd, SHUT_WR));
	if (farewell == BY_CLOSE || farewell == BY_CLOSE_AT_THE_LIMIT)
		EXPECT_SYSCALL(close(fd));
	if (farewell == BY_EXEC)
		execlp("true", "true", NULL);
	if (farewell == BY_QUICK_EXIT || farewell == BY_CLOSE_AT_THE_LIMIT)
		_exit(EXIT_SUCCESS);
}

START_TEST(bytes_written_just_before_the_end_arrive)
{
	farewell = _i % FAREWELL_COUNT;
	farewell_bytes = _i < FAREWELL_COUNT ? LAST_BYTES : BULK_BYTES;

	struct remote remote = remote_start(write_and_go);

	cue(remote.child.channel);
	if (farewell_bytes == LAST_BYTES)
		child_join(&remote.child);
	take_bytes(remote.fd, 0, farewell_bytes);
	expect_end(remote.fd);
	ck_assert_uint_eq(totals_now().reset, 0);
}
END_TEST

static void read_to_the_end(int fd, int channel)
{
	cue(channel);
	take_bytes(fd, 0, 100);
	expect_end(fd);
}

/* The writer has forked before, and its child is long gone. */
static void write_to_a_stopped_reader(int channel, const void *unused)
{
	struct remote remote = remote_start(read_to_the_end);
	pid_t child = fork();

	(void)unused;
	if (!child)
		_exit(EXIT_SUCCESS);
	expect_exit(child);
	await_cue(remote.child.channel);
	child_pause(&remote.child);
	put_bytes(remote.fd, 0, 100);
	if (farewell == BY_SHUTDOWN)
		EXPECT_SYSCALL(shutdown(remote.fd, SHUT_WR));
	EXPECT_SYSCALL(close(remote.fd));
	child_resume(&remote.child);
	child_join(&remote.child);
	cue(channel);
}

START_TEST(a_close_does_not_wait_for_a_stopped_peer)
{
	farewell = _i;

	struct child writer = child_start(write_to_a_stopped_reader, NULL);

	await_cue(writer.channel);
	child_join(&writer);
	ck_assert_uint_eq(totals_now().reset, 0);
}
END_TEST

/* Gives how much the socket has accepted. */
static size_t fill_up(int fd)
{
	static uint8_t bytes[10000];
	size_t done = 0;

	for (ssize_t count = 0; count >= 0; done += count > 0 ? count : 0) {
		fill_bytes(bytes, done, sizeof(bytes));
		count = send(fd, bytes, sizeof(bytes), MSG_DONTWAIT);
	}
	REQUIRE(errno == EAGAIN, "a write failed: %s", strerror(errno));
	return done;
}

static void read_what_is_left(int fd, int channel)
{
	size_t written = 0;

	cue(channel);
	channel_receive(channel, &written, sizeof(written));

	size_t count = take_rest(fd, 0);

	REQUIRE(errno ? errno == ECONNRESET : count == written,
		"%zu of %zu bytes came, and then: %s", count, written, strerror(errno));
}

static void fill_up_and_wait(int fd, int channel)
{
	await_cue(channel);

	size_t written = fill_up(fd);

	channel_send(channel, &written, sizeof(written));
	await_cue(channel);
}

static void accept_and_read(int channel, const void *listener)
{
	int fd = accept(*(const int *)listener, NULL, NULL);

	move(fd, true);
	read_what_is_left(fd, channel);
}

static void connect_and_fill_up(int channel, const void *address)
{
	int fd = connect_to(address);

	move(fd, false);
	fill_up_and_wait(fd, channel);
}

START_TEST(a_killed_writers_bytes_arrive_or_the_reader_gets_a_reset)
{
	struct sockaddr_in address;
	int listener = listen_on_loopback(&address);
	struct child reader = child_start(accept_and_read, &listener);
	struct child writer = child_start(connect_and_fill_up, &address);
	size_t written = 0;

	await_cue(reader.channel);
	if (_i)
		child_pause(&reader);
	cue(writer.channel);
	channel_receive(writer.channel, &written, sizeof(written));
	child_kill(&writer);
	child_resume(&reader);
	channel_send(reader.channel, &written, sizeof(written));
	child_join(&reader);
}
END_TEST

static void write_and_rest(int fd, int channel)
{
	put_bytes(fd, 0, 1000);
	WAIT_UNTIL(!would_reset(fd));
	cue(channel);
	await_cue(channel);
}

START_TEST(a_peer_that_is_killed_while_idle_ends_the_stream_cleanly)
{
	struct remote remote = remote_start(write_and_rest);

	await_cue(remote.child.channel);
	child_kill(&remote.child);
	take_bytes(remote.fd, 0, 1000);
	expect_end(remote.fd);
}
END_TEST

static void shut_and_wait(int fd, int channel)
{
	put_bytes(fd, 0, 1000);
	WAIT_UNTIL(!would_reset(fd));
	cue(channel);
	await_cue(channel);
	EXPECT_SYSCALL(shutdown(fd, SHUT_WR));
	cue(channel);
	await_cue(channel);
}

static void accept_and_expect_a_clean_end(int channel, const void *listener)
{
	int fd = accept(*(const int *)listener, NULL, NULL);

	move(fd, true);
	await_cue(channel);
	take_bytes(fd, 0, 1000);
	expect_end(fd);
}

static void connect_and_shut(int channel, const void *address)
{
	int fd = connect_to(address);

	move(fd, false);
	shut_and_wait(fd, channel);
	close(fd);
}

START_TEST(a_writer_that_ends_after_its_shutdown_needs_no_answer_from_the_reader)
{
	struct sockaddr_in address;
	int listener = listen_on_loopback(&address);
	struct child reader = child_start(accept_and_expect_a_clean_end, &listener);
	struct child writer = child_start(connect_and_shut, &address);

	await_cue(writer.channel);
	child_pause(&reader);
	cue(writer.channel);
	await_cue(writer.channel);
	if (_i) {
		cue(writer.channel);
		child_join(&writer);
	} else {
		child_kill(&writer);
	}
	child_resume(&reader);
	cue(reader.channel);
	child_join(&reader);
}
END_TEST

static void ignore_what_comes(int fd, int channel)
{
	/* Its own last write must not be the reason for the reset. */
	WAIT_UNTIL(!would_reset(fd));
	cue(channel);
	await_unread(fd, 100);
	WAIT_UNTIL(!path || would_reset(fd) || totals_now().returned == 2);
	await_unread(fd, 100);
	cue(channel);
	await_cue(channel);
}

START_TEST(a_peer_that_is_killed_with_bytes_unread_resets_the_connection)
{
	struct remote remote = remote_start(ignore_what_comes);

	await_cue(remote.child.channel);
	put_bytes(remote.fd, 0, 100);
	await_cue(remote.child.channel);
	child_kill(&remote.child);
	ck_assert_uint_eq(take_rest(remote.fd, 0), 0);
	ck_assert_int_eq(errno, ECONNRESET);
}
END_TEST

static void read_and_rest(int fd, int channel)
{
	take_bytes(fd, 0, 100);
	WAIT_UNTIL(!would_reset(fd));
	cue(channel);
	await_cue(channel);
}

START_TEST(a_peer_that_is_killed_while_stopped_resets_only_if_it_had_bytes_unread)
{
	struct remote remote = remote_start(read_and_rest);

	put_bytes(remote.fd, 0, 100);
	await_cue(remote.child.channel);
	child_pause(&remote.child);
	put_bytes(remote.fd, 100, _i);
	child_kill(&remote.child);
	ck_assert_uint_eq(take_rest(remote.fd, 0), 0);
	ck_assert_int_eq(errno, _i ? ECONNRESET : 0);
}
END_TEST

START_TEST(a_death_would_reset_while_neglected_bytes_are_going_back)
{
	struct remote remote = remote_start(write_and_rest);

	await_cue(remote.child.channel);
	child_pause(&remote.child);
	/* They start back after a second, and the peer cannot take them. */
	sleep_ms(1600);
	WAIT_UNTIL(!path || would_reset(remote.fd) || totals_now().returned == 2);
	child_resume(&remote.child);
	take_bytes(remote.fd, 0, 1000);
	WAIT_UNTIL(!would_reset(remote.fd));
	cue(remote.child.channel);
	child_join(&remote.child);
}
END_TEST

START_TEST(a_close_ends_the_stream_though_the_last_heir_goes_before_the_peer_answers)
{
	struct remote remote = remote_start(read_to_the_end);
	int gate[2];

	await_cue(remote.child.channel);
	EXPECT_SYSCALL(pipe(gate));
	child_pause(&remote.child);
	put_bytes(remote.fd, 0, 100);

	pid_t heir = fork();

	if (!heir) {
		close(gate[1]);
		expect_end(gate[0]);
		_exit(EXIT_SUCCESS);
	}
	close(remote.fd);
	close(gate[1]);
	expect_exit(heir);
	sleep_ms(QUIET_MS);
	child_resume(&remote.child);
	child_join(&remote.child);
}
END_TEST

START_TEST(writing_to_a_peer_that_has_shut_both_directions_soon_fails)
{
	int pair[2];

	local_pair(pair);
	put_bytes(pair[0], 0, 1000);
	await_unread(pair[1], 1000);
	EXPECT_SYSCALL(shutdown(pair[1], SHUT_RDWR));
	WAIT_UNTIL(send(pair[0], "", 1, MSG_NOSIGNAL) < 0);
	ck_assert(errno == EPIPE || errno == ECONNRESET);
	take_bytes(pair[1], 0, 1000);
}
END_TEST

static void leave_bytes_unread(int fd, int channel)
{
	(void)channel;
	await_unread(fd, 100);
	if (farewell == BY_CLOSE)
		close(fd);
}

START_TEST(ending_with_bytes_unread_resets_the_connection)
{
	farewell = _i ? BY_CLOSE : BY_EXIT;

	struct remote remote = remote_start(leave_bytes_unread);

	put_bytes(remote.fd, 0, 100);
	ck_assert_uint_eq(take_rest(remote.fd, 0), 0);
	ck_assert_int_eq(errno, ECONNRESET);
	child_join(&remote.child);
}
END_TEST

START_TEST(bytes_that_nobody_reads_go_back_to_tcp_and_outlive_their_writer)
{
	struct remote remote = remote_start(fill_up_and_wait);
	size_t written = 0;

	cue(remote.child.channel);
	channel_receive(remote.child.channel, &written, sizeof(written));
	WAIT_UNTIL(!path || totals_now().returned == 2);
	cue(remote.child.channel);
	child_join(&remote.child);
	take_bytes(remote.fd, 0, written);
	expect_end(remote.fd);
}
END_TEST

static void shrink_and_serve(int channel, const void *listener)
{
	int fd = accept(*(const int *)listener, NULL, NULL);

	EXPECT_SYSCALL(setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int)));
	move(fd, false);
	put_bytes(fd, 0, LAST_BYTES);
	await_cue(channel);
}

START_TEST(a_reader_may_wait_for_more_than_the_window_before_it_reads)
{
	struct sockaddr_in address;
	int listener = listen_on_loopback(&address);
	struct child writer = child_start(shrink_and_serve, &listener);
	int fd = connect_to(&address);

	move(fd, true);
	await_unread(fd, LAST_BYTES);
	take_bytes(fd, 0, LAST_BYTES);
	cue(writer.channel);
	child_join(&writer);
}
END_TEST

START_TEST(an_idle_connection_wakes_no_thread)
{
	usage_mark();

	struct remote remote = remote_start(echo);

	expect_echo(remote.fd);
	expect_no_wake_ups(200);
	expect_echo(remote.fd);
}
END_TEST

void closing_add(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "closing", totals_reset, NULL);

	tcase_add_loop_test(topic, bytes_written_just_before_the_end_arrive, 0, 2 * FAREWELL_COUNT);
	tcase_add_loop_test(topic, a_close_does_not_wait_for_a_stopped_peer, BY_CLOSE,
			    BY_SHUTDOWN + 1);
	tcase_add_loop_test(topic, a_killed_writers_bytes_arrive_or_the_reader_gets_a_reset, 0, 2);
	tcase_add_test(topic, a_peer_that_is_killed_while_idle_ends_the_stream_cleanly);
	/* Between hosts, an exit waits for the acks. */
	tcase_add_loop_test(topic,
			    a_writer_that_ends_after_its_shutdown_needs_no_answer_from_the_reader,
			    0, path == PATH_SOCK ? 1 : 2);
	tcase_add_test(topic, a_peer_that_is_killed_with_bytes_unread_resets_the_connection);
	if (path != PATH_SOCK)
		tcase_add_loop_test(
			topic,
			a_peer_that_is_killed_while_stopped_resets_only_if_it_had_bytes_unread, 0,
			2);
	tcase_add_test(topic, a_death_would_reset_while_neglected_bytes_are_going_back);
	tcase_add_test(topic,
		       a_close_ends_the_stream_though_the_last_heir_goes_before_the_peer_answers);
	tcase_add_test(topic, writing_to_a_peer_that_has_shut_both_directions_soon_fails);
	tcase_add_loop_test(topic, ending_with_bytes_unread_resets_the_connection, 0, 2);
	tcase_add_test(topic, bytes_that_nobody_reads_go_back_to_tcp_and_outlive_their_writer);
	tcase_add_test(topic, a_reader_may_wait_for_more_than_the_window_before_it_reads);
	tcase_add_test(topic, an_idle_connection_wakes_no_thread);
}
