/* Signals and timeouts in calls that block. */
#include "fixtures.h"

#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/time.h>

static _Atomic int handled;
static int pair[2];
static sigjmp_buf way_out;

static void count(int number)
{
	(void)number;
	handled++;
}

static void on_signal(int number, void (*handler)(int), int flags)
{
	EXPECT_SYSCALL(sigaction(
		number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL));
}

static void tick_every(long period_us)
{
	EXPECT_SYSCALL(
		setitimer(ITIMER_REAL, &(struct itimerval){{0, period_us}, {0, period_us}}, NULL));
}

static void setup(void)
{
	totals_reset();
	local_pair(pair);
}

static int watch(int fd)
{
	int poller = epoll_create1(EPOLL_CLOEXEC);

	EXPECT_SYSCALL(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {0}}));
	return poller;
}

static int select_one(int fd, const sigset_t *mask)
{
	fd_set readable;

	FD_ZERO(&readable);
	FD_SET(fd, &readable);
	return mask ? pselect(fd + 1, &readable, NULL, NULL, NULL, mask)
		    : select(fd + 1, &readable, NULL, NULL, NULL);
}

#define EXPECT_EINTR(call) REQUIRE((call) == -1 && errno == EINTR, "%s was not interrupted", #call)

START_TEST(a_handler_interrupts_every_wait_and_restarts_only_a_transfer_with_no_timeout)
{
	struct pollfd wanted = {pair[0], POLLIN, 0};
	int poller = watch(pair[0]);

	on_signal(SIGALRM, count, _i ? SA_RESTART : 0);
	if (_i)
		EXPECT_SYSCALL(setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO,
					  &(struct timeval){100, 0}, sizeof(struct timeval)));
	tick_every(2000);
	EXPECT_EINTR(read(pair[0], &(char){0}, 1));
	EXPECT_EINTR(poll(&wanted, 1, -1));
	EXPECT_EINTR(select_one(pair[0], NULL));
	EXPECT_EINTR(epoll_wait(poller, &(struct epoll_event){0}, 1, -1));
	tick_every(0);
	ck_assert_int_ge(handled, 4);
}
END_TEST

static void write_at_the_fifth(int number)
{
	(void)number;
	if (++handled == 5 && write(pair[1], "!", 1) != 1)
		abort();
}

START_TEST(a_read_goes_on_after_a_handler_that_restarts_calls)
{
	char letter = 0;

	ck_assert(signal(SIGALRM, write_at_the_fifth) != SIG_ERR);
	tick_every(1000);
	ck_assert_int_eq(read(pair[0], &letter, 1), 1);
	tick_every(0);
	ck_assert_int_eq(letter, '!');
	ck_assert(signal(SIGALRM, SIG_IGN) == write_at_the_fifth);
}
END_TEST

START_TEST(a_blocked_write_gives_what_it_has_done_at_a_signal_or_a_timeout)
{
	static uint8_t bytes[MIB(32)];

	fill_bytes(bytes, 0, sizeof(bytes));
	on_signal(SIGALRM, count, SA_RESTART);
	if (_i)
		tick_every(20000);
	else
		EXPECT_SYSCALL(setsockopt(pair[0], SOL_SOCKET, SO_SNDTIMEO,
					  &(struct timeval){0, 20000}, sizeof(struct timeval)));

	ssize_t done = write(pair[0], bytes, sizeof(bytes));

	tick_every(0);
	ck_assert(done > 0 && done < (ssize_t)sizeof(bytes));
	close(pair[0]);
	take_bytes(pair[1], 0, done);
	expect_end(pair[1]);
}
END_TEST

START_TEST(a_calls_own_mask_lets_in_a_signal_that_was_waiting)
{
	struct pollfd wanted = {pair[0], POLLIN, 0};
	sigset_t usual;
	sigset_t blocked;

	on_signal(SIGUSR1, count, SA_RESETHAND);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &blocked, &usual);
	raise(SIGUSR1);
	if (_i == 0)
		EXPECT_EINTR(ppoll(&wanted, 1, NULL, &usual));
	else if (_i == 1)
		EXPECT_EINTR(select_one(pair[0], &usual));
	else
		EXPECT_EINTR(epoll_pwait(watch(pair[0]), &(struct epoll_event){0}, 1, -1, &usual));
	ck_assert_int_eq(handled, 1);
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	ck_assert(sigismember(&blocked, SIGUSR1));
	ck_assert(signal(SIGUSR1, SIG_IGN) == SIG_DFL);
}
END_TEST

static void jump(int number)
{
	siglongjmp(way_out, number);
}

START_TEST(a_handler_may_jump_out_of_a_read)
{
	on_signal(SIGALRM, jump, SA_RESETHAND);
	if (!sigsetjmp(way_out, true)) {
		EXPECT_SYSCALL(
			setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 5000}}, NULL));
		ck_abort_msg("the read gave %zd", read(pair[0], &(char){0}, 1));
	}
	put_bytes(pair[1], 0, 1000);
	take_bytes(pair[0], 0, 1000);
}
END_TEST

static void write_a_mark(int number)
{
	const int error = errno;

	(void)number;
	handled += write(pair[0], "!", 1) == 1;
	errno = error;
}

START_TEST(a_handler_may_write_to_the_socket_that_its_thread_is_using)
{
	int marks = 0;
	char letter = 0;

	on_signal(SIGALRM, write_a_mark, SA_RESTART);
	tick_every(200);
	for (int i = 0; marks < 200; i++) {
		const char sent = (char)('a' + i % 26);

		REQUIRE(write(pair[0], &sent, 1) == 1, "a write failed: %s", strerror(errno));
		while (read(pair[1], &letter, 1) == 1 && letter == '!')
			marks++;
		REQUIRE(letter == sent, "%c came in place of %c", letter, sent);
	}
	tick_every(0);
	await_unread(pair[1], handled - marks);
}
END_TEST

static void exit_at_once(int number)
{
	(void)number;
	exit(EXIT_SUCCESS); /* NOLINT(bugprone-signal-handler,cert-sig30-c): as programs do */
}

static ssize_t await_signal(void *channel, const char *bytes, size_t length)
{
	(void)bytes;
	cue(*(int *)channel);
	pause();
	return (ssize_t)length;
}

static bool is_in_allocator;

static void exit_from_a_handler(int fd, int channel)
{
	on_signal(SIGTERM, exit_at_once, 0);
	put_bytes(fd, 0, 1000);
	if (is_in_allocator) {
		/* It prints while it holds the allocator's lock. */
		stderr = fopencookie(&channel, "w", (cookie_io_functions_t){.write = await_signal});
		setbuf(stderr, NULL);
		malloc_stats();
	}
	cue(channel);
	for (;;)
		(void)recv(fd, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT);
}

START_TEST(exit_from_a_handler_ends_the_process_whatever_it_has_interrupted)
{
	is_in_allocator = _i;
	/* As when there are more threads than arenas. */
	(void)mallopt(M_ARENA_MAX, 1);

	const struct remote remote = remote_start(exit_from_a_handler);

	await_cue(remote.child.channel);
	/* The shim needs the allocator to take these, and then to give them back. */
	for (size_t i = 0; is_in_allocator && i < 30; i++)
		put_bytes(remote.fd, 1000 * i, 1000);
	EXPECT_SYSCALL(kill(remote.child.pid, SIGTERM));
	child_join(&remote.child);
	take_bytes(remote.fd, 0, 1000);
}
END_TEST

void signals_add(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "signals", setup, NULL);

	tcase_add_loop_test(
		topic, a_handler_interrupts_every_wait_and_restarts_only_a_transfer_with_no_timeout,
		0, 2);
	tcase_add_test(topic, a_read_goes_on_after_a_handler_that_restarts_calls);
	tcase_add_loop_test(topic, a_blocked_write_gives_what_it_has_done_at_a_signal_or_a_timeout,
			    0, 2);
	tcase_add_loop_test(topic, a_calls_own_mask_lets_in_a_signal_that_was_waiting, 0, 3);
	tcase_add_test(topic, a_handler_may_jump_out_of_a_read);
	tcase_add_test(topic, a_handler_may_write_to_the_socket_that_its_thread_is_using);
	/* A sanitizer has its own allocator. */
	tcase_add_loop_test(runner_add_topic(suite, "exits", totals_reset, NULL),
			    exit_from_a_handler_ends_the_process_whatever_it_has_interrupted, 0,
			    1 + IS_PLAIN_BUILD);
}
