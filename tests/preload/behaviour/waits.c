/* The rarer ways to wait for a socket, and what is left once none has moved for a while. */
#include "fixtures.h"

#include "support/usage.h"

#include <sys/epoll.h>
#include <sys/select.h>

enum {
	BYTES = 30000,
	/* More than the shim has room for on its stack. */
	CROWD = 300
};

/* A fortified program calls these. */
int __poll_chk(struct pollfd *fds, nfds_t count, int timeout_ms, size_t room);
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
		const sigset_t *mask, size_t room);

enum way {
	BY_FORTIFIED_POLL,
	BY_FORTIFIED_PPOLL,
	BY_POLL_IN_A_CROWD,
	BY_SELECT_IN_A_CROWD,
	BY_EPOLL_PWAIT2,
	BY_COPY_OF_AN_EPOLL_SET,
	WAYS
};

static int silent[CROWD];

static int wait_by_epoll(enum way way, int fd, int timeout_ms, const struct timespec *timeout)
{
	struct epoll_event event = {EPOLLIN, {0}};
	int set = epoll_create1(EPOLL_CLOEXEC);

	EXPECT_SYSCALL(epoll_ctl(set, EPOLL_CTL_ADD, fd, &event));
	if (way == BY_EPOLL_PWAIT2) {
		int count = epoll_pwait2(set, &event, 1, timeout, NULL);

		/* Linux has had it since 5.11. */
		return count < 0 && errno == ENOSYS ? epoll_wait(set, &event, 1, timeout_ms)
						    : count;
	}

	int copy = dup(set);

	close(set);
	return epoll_wait(copy, &event, 1, timeout_ms);
}

static int wait_by(enum way way, int fd, int timeout_ms)
{
	const struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
	struct pollfd fds[CROWD + 1] = {{fd, POLLIN, 0}};
	fd_set set;

	FD_ZERO(&set);
	FD_SET(fd, &set);
	for (int i = 0; i < CROWD; i++) {
		fds[i + 1] = (struct pollfd){silent[i], POLLIN, 0};
		FD_SET(silent[i], &set);
	}
	switch (way) {
	case BY_FORTIFIED_POLL:
		return __poll_chk(fds, 1, timeout_ms, sizeof(fds));
	case BY_FORTIFIED_PPOLL:
		return __ppoll_chk(fds, 1, &timeout, NULL, sizeof(fds));
	case BY_POLL_IN_A_CROWD:
		return poll(fds, COUNT_OF(fds), timeout_ms);
	case BY_SELECT_IN_A_CROWD:
		return pselect(FD_SETSIZE, &set, NULL, NULL, &timeout, NULL);
	default:
		return wait_by_epoll(way, fd, timeout_ms, &timeout);
	}
}

START_TEST(any_way_of_waiting_sees_moved_bytes_and_leaves_them_moved)
{
	struct remote remote = remote_start(echo);
	const uint64_t before = totals_now().received_on_path;
	int ends[2];

	EXPECT_SYSCALL(pipe(ends));
	for (int i = 0; i < CROWD; i++)
		silent[i] = dup(ends[0]);
	ck_assert_int_eq(wait_by(_i, remote.fd, 1), 0);
	put_bytes(remote.fd, 0, 1);
	ck_assert_int_eq(wait_by(_i, remote.fd, PATIENCE_MS), 1);
	take_bytes(remote.fd, 0, 1);
	close(remote.fd);
	child_join(&remote.child);
	ck_assert_uint_eq(totals_now().received_on_path - before, path ? 2 : 0);
}
END_TEST

static void write_and_close(int fd, int channel)
{
	(void)channel;
	put_bytes(fd, 0, BYTES);
	close(fd);
}

/* The bytes lie in the library's buffers, and the library is unloaded. */
START_TEST(unread_bytes_outlive_the_shims_own_descriptors)
{
	struct remote remote = remote_start(write_and_close);

	child_join(&remote.child);
	await_unread(remote.fd, BYTES);

	const struct id_list open = usage_new_descriptors();

	for (size_t i = 0; i < open.count; i++)
		if (open.ids[i] > remote.fd)
			EXPECT_SYSCALL(dup2(STDIN_FILENO, open.ids[i]));
	take_bytes(remote.fd, 0, BYTES);
	expect_end(remote.fd);
}
END_TEST

START_TEST(an_idle_shim_ends_its_threads_and_starts_them_again)
{
	int fds[2];

	local_pair(fds);
	ck_assert_uint_gt(usage_new_threads().count, 0);
	close(fds[0]);
	close(fds[1]);
	expect_nothing_left_open();
	local_pair(fds);
	ck_assert_uint_eq(totals_now().moved, 4);
}
END_TEST

static void start_counting(void)
{
	totals_reset();
	usage_mark();
}

void waits_add(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "waits", start_counting, NULL);

	tcase_add_loop_test(topic, any_way_of_waiting_sees_moved_bytes_and_leaves_them_moved, 0,
			    WAYS);
	tcase_add_test(topic, unread_bytes_outlive_the_shims_own_descriptors);
	/* It takes 5 s, and the path makes no difference. */
	if (path == PATH_SM && IS_PLAIN_BUILD)
		tcase_add_test(topic, an_idle_shim_ends_its_threads_and_starts_them_again);
}
