/* Programs that count on having the descriptors to themselves. */
#include "fixtures.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum {
	FIRST_SWEPT = 32,
	LIMIT = 400,
	UNREAD_BYTES = 20000
};

static enum sweep {
	BY_CLOSE,
	BY_CLOSEFROM,
	BY_SYSCALL,
	BY_DUP2,
	BY_OPENING_ALL,
	SWEEP_COUNT
} sweep;

static void set_limit(rlim_t count)
{
	struct rlimit limit;

	EXPECT_SYSCALL(getrlimit(RLIMIT_NOFILE, &limit));
	limit.rlim_cur = count < limit.rlim_max ? count : limit.rlim_max;
	EXPECT_SYSCALL(setrlimit(RLIMIT_NOFILE, &limit));
}

static void open_all(int first)
{
	int count = 0;

	while (socket(AF_UNIX, SOCK_DGRAM, 0) >= 0)
		count++;
	REQUIRE(count >= LIMIT - first, "only %d descriptors were free", count);
}

static void sweep_and_echo(int fd, int channel)
{
	const int first = FIRST_SWEPT;

	await_unread(fd, UNREAD_BYTES);
	if (sweep == BY_CLOSEFROM)
		closefrom(first);
	if (sweep == BY_SYSCALL)
		EXPECT_SYSCALL(syscall(SYS_close_range, first, ~0U, 0));
	if (sweep == BY_OPENING_ALL)
		open_all(first);
	for (int other = first; other < LIMIT; other++) {
		if (sweep == BY_CLOSE)
			REQUIRE(close(other) == -1 && errno == EBADF, "descriptor %d was open",
				other);
		if (sweep == BY_DUP2)
			EXPECT_SYSCALL(dup2(STDERR_FILENO, other));
	}
	cue(channel);
	echo(fd, channel);
	closefrom(first);
}

START_TEST(a_connection_survives_a_program_that_takes_every_other_descriptor)
{
	sweep = _i;
	closefrom(FIRST_SWEPT);
	set_limit(LIMIT);

	struct remote remote = remote_start(sweep_and_echo);

	put_bytes(remote.fd, 0, UNREAD_BYTES);
	await_cue(remote.child.channel);
	take_bytes(remote.fd, 0, UNREAD_BYTES);
	expect_echo(remote.fd);
	ck_assert_uint_eq(totals_now().returned, path && sweep >= BY_DUP2 ? 2 : 0);
	close(remote.fd);
	child_join(&remote.child);
}
END_TEST

static int count_low_descriptors(void)
{
	int count = 0;

	for (int fd = 0; fd < LIMIT / 2; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

START_TEST(the_low_descriptors_stay_free)
{
	const int before = count_low_descriptors();

	expect_echo(remote_start(echo).fd);
	/* The socket and the child's channel. */
	WAIT_UNTIL(count_low_descriptors() == before + 2);
}
END_TEST

static void accept_and_echo(int channel, const void *listener)
{
	int fd = accept(*(const int *)listener, NULL, NULL);

	move(fd, false);
	echo(fd, channel);
}

START_TEST(closed_standard_descriptors_stay_closed)
{
	struct sockaddr_in address;
	const int listener = listen_on_loopback(&address);
	const struct child server = child_start(accept_and_echo, &listener);
	const int fd = connect_to(&address);

	/* The shim then finds no room among the high numbers. */
	set_limit(LIMIT);
	for (int high = LIMIT / 2; _i && high < LIMIT; high++)
		EXPECT_SYSCALL(dup2(listener, high));
	for (int standard = 0; standard <= STDERR_FILENO; standard++)
		close(standard);
	move(fd, true);
	expect_echo(fd);
	for (int standard = 0; standard <= STDERR_FILENO; standard++)
		WAIT_UNTIL(fcntl(standard, F_GETFD) == -1);
	close(fd);
	child_join(&server);
}
END_TEST

START_TEST(select_takes_the_limit_as_its_end_with_an_ordinary_set)
{
	struct {
		fd_set readable;
		uint8_t beyond[4096];
	} memory;

	set_limit(20000);

	struct remote remote = remote_start(echo);

	put_bytes(remote.fd, 0, 1);
	for (int i = 0; i < 2; i++) {
		memset(&memory, 0xff, sizeof(memory));
		FD_ZERO(&memory.readable);
		FD_SET(remote.fd, &memory.readable);
		ck_assert_int_eq(select(getdtablesize(), &memory.readable, NULL, NULL, NULL), 1);
		ck_assert_ptr_null(memchr(memory.beyond, 0, sizeof(memory.beyond)));
		EXPECT_SYSCALL(
			setsockopt(remote.fd, SOL_SOCKET, SO_RCVLOWAT, &(int){1}, sizeof(int)));
	}
}
END_TEST

START_TEST(a_number_that_stdio_has_closed_is_as_new)
{
	struct remote remote = remote_start(echo);
	struct epoll_event event = {EPOLLIN, {0}};
	int poller = epoll_create1(EPOLL_CLOEXEC);
	int ends[2];

	EXPECT_SYSCALL(epoll_ctl(poller, EPOLL_CTL_ADD, remote.fd, &event));
	ck_assert_int_eq(fclose(fdopen(remote.fd, "w")), 0);
	child_join(&remote.child);
	EXPECT_SYSCALL(pipe(ends));
	ck_assert(ends[0] == remote.fd || ends[1] == remote.fd);
	EXPECT_SYSCALL(epoll_ctl(poller, EPOLL_CTL_ADD, remote.fd, &event));
}
END_TEST

START_TEST(an_interest_and_options_from_before_the_connect_survive_the_move)
{
	struct sockaddr_in address;
	int listener = listen_on_loopback(&address);
	struct child server = child_start(accept_and_echo, &listener);
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	int poller = epoll_create1(EPOLL_CLOEXEC);
	struct epoll_event event = {EPOLLIN | EPOLLET, {.u64 = 42}};
	int seconds = 77;

	EXPECT_SYSCALL(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event));
	EXPECT_SYSCALL(setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, sizeof(seconds)));
	EXPECT_SYSCALL(connect(fd, (struct sockaddr *)&address, sizeof(address)));
	move(fd, true);
	put_bytes(fd, 0, 1);
	event = (struct epoll_event){0};
	ck_assert_int_eq(epoll_wait(poller, &event, 1, PATIENCE_MS), 1);
	ck_assert(event.events == EPOLLIN && event.data.u64 == 42);
	take_bytes(fd, 0, 1);
	seconds = 0;
	EXPECT_SYSCALL(
		getsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, &(socklen_t){sizeof(seconds)}));
	ck_assert_int_eq(seconds, 77);
	close(fd);
	child_join(&server);
}
END_TEST

START_TEST(an_epoll_set_can_itself_be_waited_on)
{
	struct remote remote = remote_start(echo);
	struct epoll_event event = {EPOLLIN, {0}};
	int inner = epoll_create1(EPOLL_CLOEXEC);
	int outer = epoll_create1(EPOLL_CLOEXEC);

	EXPECT_SYSCALL(epoll_ctl(inner, EPOLL_CTL_ADD, remote.fd, &event));
	put_bytes(remote.fd, 0, 1);
	if (_i)
		EXPECT_SYSCALL(epoll_ctl(outer, EPOLL_CTL_ADD, inner, &event));
	ck_assert_int_eq(_i ? epoll_wait(outer, &event, 1, PATIENCE_MS)
			    : poll(&(struct pollfd){inner, POLLIN, 0}, 1, PATIENCE_MS),
			 1);
	ck_assert_int_eq(epoll_wait(inner, &event, 1, 0), 1);
	take_bytes(remote.fd, 0, 1);
}
END_TEST

void descriptors_add(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "descriptors", totals_reset, NULL);

	tcase_add_loop_test(topic,
			    a_connection_survives_a_program_that_takes_every_other_descriptor, 0,
			    SWEEP_COUNT);
	tcase_add_test(topic, the_low_descriptors_stay_free);
	tcase_add_loop_test(topic, closed_standard_descriptors_stay_closed, 0, 2);
	tcase_add_test(topic, select_takes_the_limit_as_its_end_with_an_ordinary_set);
	tcase_add_test(topic, a_number_that_stdio_has_closed_is_as_new);
	tcase_add_test(topic, an_interest_and_options_from_before_the_connect_survive_the_move);
	tcase_add_loop_test(topic, an_epoll_set_can_itself_be_waited_on, 0, 2);
}
