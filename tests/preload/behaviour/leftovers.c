/* Bytes that are still unread when their writer goes, and readers that pass the shim by. */
#include "fixtures.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

enum {
	READ_BYTES = 4000,
	/* More than the reader's kernel takes at first. */
	TOTAL_BYTES = 200000,
	REST_BYTES = TOTAL_BYTES - READ_BYTES,
	/* Enough for a shim to look for its peer. */
	MEETING_CALLS = 16,
	/* Half as long as a meeting may take. */
	END_MS = 5000
};

static enum ending {
	BY_CLOSE,
	BY_EXIT,
	BY_QUICK_EXIT,
	BY_SIGNAL,
	ENDINGS
} ending;

static enum reader {
	BY_CAT,
	BY_STDIO,
	BY_SPLICE,
	BY_SENDFILE,
	BY_RAW_READ,
	READERS
} reader;

static void write_and_go(int fd, int channel)
{
	WAIT_UNTIL(!would_reset(fd));
	await_cue(channel);
	put_bytes(fd, 0, TOTAL_BYTES);
	cue(channel);
	await_cue(channel);
	if (ending == BY_CLOSE)
		EXPECT_SYSCALL(close(fd));
	if (ending == BY_QUICK_EXIT)
		quick_exit(EXIT_SUCCESS);
}

static void end_writer(const struct child *writer)
{
	if (ending == BY_SIGNAL) {
		child_kill(writer);
		return;
	}
	cue(writer->channel);
	child_join(writer);
}

static ssize_t read_by_cat(int fd, uint8_t *bytes, size_t length)
{
	int file = memfd_create("output", MFD_CLOEXEC);
	pid_t child = fork();

	if (!child) {
		if (dup2(fd, STDIN_FILENO) >= 0 && dup2(file, STDOUT_FILENO) >= 0)
			execlp("cat", "cat", NULL);
		_exit(EXIT_FAILURE);
	}
	expect_exit(child);
	return pread(file, bytes, length, 0);
}

static ssize_t read_some(int fd, uint8_t *bytes, size_t length)
{
	static FILE *file;
	static int ends[2];
	ssize_t count = 0;

	switch (reader) {
	case BY_CAT:
		return read_by_cat(fd, bytes, length);
	case BY_STDIO:
		file = file ? file : fdopen(fd, "r");
		count = (ssize_t)fread(bytes, 1, length, file);
		return ferror(file) ? -1 : count;
	case BY_RAW_READ:
		return read_unseen(fd, bytes, length);
	default:
		if (!ends[1])
			EXPECT_SYSCALL(pipe(ends));
		count = reader == BY_SPLICE ? splice(fd, NULL, ends[1], NULL, length, 0)
					    : sendfile(ends[1], fd, NULL, length);
		return count > 0 ? read(ends[0], bytes, count) : count;
	}
}

/* Gives how many bytes came, and sets errno to the error, or to 0. */
static size_t read_rest(int fd, size_t offset)
{
	static uint8_t bytes[TOTAL_BYTES];
	size_t done = 0;
	ssize_t count = 0;

	while ((count = read_some(fd, bytes, sizeof(bytes))) > 0) {
		check_bytes(bytes, offset + done, count);
		done += count;
	}
	if (!count)
		errno = 0;
	return done;
}

static void expect_rest(int fd, size_t offset)
{
	const size_t count = read_rest(fd, offset);

	REQUIRE(count == TOTAL_BYTES - offset && !errno, "%zu of %zu bytes came, and then: %s",
		count, TOTAL_BYTES - offset, strerror(errno));
}

static struct remote start_writer(void)
{
	struct remote remote = remote_start(write_and_go);

	cue(remote.child.channel);
	take_bytes(remote.fd, 0, READ_BYTES);
	await_cue(remote.child.channel);
	return remote;
}

START_TEST(what_was_written_before_the_end_reaches_any_reader)
{
	ending = _i / READERS;
	reader = _i % READERS;

	const struct remote remote = start_writer();

	end_writer(&remote.child);
	expect_rest(remote.fd, READ_BYTES);
	ck_assert_uint_eq(totals_now().reset, 0);
}
END_TEST

static void write_with_a_small_buffer(int fd, int channel)
{
	__typeof__(setsockopt) *set_unseen = NULL;

	find_in_libc("setsockopt", (void *)&set_unseen);
	EXPECT_SYSCALL(set_unseen(fd, SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int)));
	write_and_go(fd, channel);
}

START_TEST(what_the_kernel_cannot_take_at_once_follows_as_it_is_read)
{
	ending = BY_EXIT;
	reader = _i;

	const struct remote remote = remote_start(write_with_a_small_buffer);

	cue(remote.child.channel);
	await_cue(remote.child.channel);
	end_writer(&remote.child);
	expect_rest(remote.fd, 0);
}
END_TEST

START_TEST(a_killed_writer_never_leaves_a_raw_reader_short_without_an_error)
{
	const struct remote remote = start_writer();

	reader = BY_RAW_READ;
	sleep_ms(QUIET_MS);
	child_kill(&remote.child);

	const size_t count = read_rest(remote.fd, READ_BYTES);

	REQUIRE(errno ? errno == ECONNRESET && path == PATH_SOCK : count == REST_BYTES,
		"%zu bytes came, and then: %s", count, strerror(errno));
}
END_TEST

static void read_raw_when_cued(int channel, const void *listener)
{
	int fd = accept(*(const int *)listener, NULL, NULL);

	move(fd, true);
	cue(channel);
	await_cue(channel);
	reader = BY_RAW_READ;
	expect_rest(fd, 0);
}

static void connect_and_write(int channel, const void *address)
{
	int fd = connect_to(address);

	move(fd, false);
	await_cue(channel);

	/* What is written after a fork must not wait for the reader's answer to it. */
	pid_t child = ending == BY_EXIT ? fork() : -1;

	if (!child)
		_exit(EXIT_SUCCESS);
	if (child > 0)
		expect_exit(child);
	cue(channel);
	write_and_go(fd, channel);
}

START_TEST(a_writer_ends_without_its_stopped_reader_and_loses_nothing)
{
	struct sockaddr_in address;
	int listener = listen_on_loopback(&address);

	ending = _i;

	const struct child stopped = child_start(read_raw_when_cued, &listener);
	const struct child writer = child_start(connect_and_write, &address);

	await_cue(stopped.channel);
	child_pause(&stopped);
	cue(writer.channel);
	await_cue(writer.channel);
	cue(writer.channel);
	await_cue(writer.channel);
	end_writer(&writer);
	cue(stopped.channel);
	child_resume(&stopped);
	child_join(&stopped);
}
END_TEST

/* The bytes are on their way back to TCP while the first reads take them. */
START_TEST(raw_reads_between_others_never_get_a_byte_twice)
{
	ending = BY_CLOSE;
	reader = BY_RAW_READ;

	const struct remote remote = start_writer();
	size_t done = READ_BYTES;

	cue(remote.child.channel);
	for (; path && !totals_now().returned && done < TOTAL_BYTES / 8; done++)
		take_bytes(remote.fd, done, 1);
	take_bytes(remote.fd, done, 3 * TOTAL_BYTES / 4);
	expect_rest(remote.fd, done + 3 * TOTAL_BYTES / 4);
	child_join(&remote.child);
}
END_TEST

START_TEST(a_program_that_polls_through_the_shim_and_reads_past_it_gets_its_bytes)
{
	const struct remote remote = remote_start(echo);
	struct pollfd wanted = {remote.fd, POLLIN, 0};
	uint8_t byte = 0;

	put_bytes(remote.fd, 5, 1);
	EXPECT_SYSCALL(fcntl(remote.fd, F_SETFL, O_NONBLOCK));
	WAIT_UNTIL(poll(&wanted, 1, 0) == 1 && read_unseen(remote.fd, &byte, 1) == 1);
	check_bytes(&byte, 5, 1);
}
END_TEST

static void write_in_two_bursts(int channel, const void *address)
{
	int fd = connect_to(address);

	for (size_t at = 0; at < 2 * MEETING_CALLS;) {
		await_cue(channel);
		for (int i = 0; i < MEETING_CALLS; i++)
			put_bytes(fd, at++, 1);
		cue(channel);
	}
	await_cue(channel);
}

static void read_two_bursts_and_the_end(int channel, const void *listener)
{
	int fd = accept(*(const int *)listener, NULL, NULL);

	cue(channel);
	await_cue(channel);
	for (size_t at = 0; at < MEETING_CALLS; at++)
		take_bytes(fd, at, 1);
	cue(channel);
	take_bytes(fd, MEETING_CALLS, MEETING_CALLS);
	REQUIRE(poll(&(struct pollfd){fd, POLLIN, 0}, 1, END_MS) == 1, "the stream does not end");
	expect_end(fd);
}

static void cue_and_await(const struct child *child)
{
	cue(child->channel);
	await_cue(child->channel);
}

static void switch_to(const struct child *next, const struct child *running)
{
	sleep_ms(QUIET_MS);
	child_pause(running);
	child_resume(next);
}

/* The two take turns, so that the writer goes between its offer and the reader's request. */
START_TEST(the_stream_ends_with_a_writer_that_goes_just_before_the_move)
{
	struct sockaddr_in address;
	int listener = listen_on_loopback(&address);
	const struct child taker = child_start(read_two_bursts_and_the_end, &listener);
	const struct child writer = child_start(write_in_two_bursts, &address);

	ending = _i ? BY_SIGNAL : BY_EXIT;
	await_cue(taker.channel);
	cue_and_await(&writer);
	cue_and_await(&taker);
	child_pause(&taker);
	cue_and_await(&writer);
	switch_to(&taker, &writer);
	switch_to(&writer, &taker);
	sleep_ms(QUIET_MS);
	end_writer(&writer);
	child_resume(&taker);
	child_join(&taker);
}
END_TEST

void leftovers_add(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "leftovers", totals_reset, NULL);

	tcase_add_loop_test(topic, what_was_written_before_the_end_reaches_any_reader, 0,
			    (path == PATH_SOCK ? BY_SIGNAL : ENDINGS) * READERS);
	tcase_add_test(topic, a_killed_writer_never_leaves_a_raw_reader_short_without_an_error);
	if (path == PATH_SM)
		tcase_add_loop_test(topic,
				    what_the_kernel_cannot_take_at_once_follows_as_it_is_read, 0,
				    READERS);
	/* Between hosts, an exit waits for the reader's shim. */
	if (path != PATH_SOCK)
		tcase_add_loop_test(topic,
				    a_writer_ends_without_its_stopped_reader_and_loses_nothing, 0,
				    ENDINGS);
	if (path != PATH_SOCK)
		tcase_add_loop_test(
			topic, the_stream_ends_with_a_writer_that_goes_just_before_the_move, 0, 2);
	tcase_add_test(topic, raw_reads_between_others_never_get_a_byte_twice);
	tcase_add_test(topic,
		       a_program_that_polls_through_the_shim_and_reads_past_it_gets_its_bytes);
}
