/* Processes that give up descriptors, namespaces or their parent while a connection has moved. */
#include "fixtures.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static enum confinement {
	NO_DESCRIPTORS,
	NEW_NETWORK,
	NEW_USER,
	NEW_USER_BY_NUMBER,
	ANOTHERS_USER,
	OWN_DESCRIPTOR_TABLE,
	CONFINEMENTS
} confinement;

static int namespace_fd;

static void confine(void)
{
	switch (confinement) {
	case NO_DESCRIPTORS:
		EXPECT_SYSCALL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}));
		break;
	case NEW_NETWORK:
		EXPECT_SYSCALL(unshare(CLONE_NEWUSER | CLONE_NEWNET));
		break;
	case NEW_USER:
		EXPECT_SYSCALL(unshare(CLONE_NEWUSER));
		break;
	case NEW_USER_BY_NUMBER:
		EXPECT_SYSCALL(syscall(SYS_unshare, CLONE_NEWUSER));
		break;
	case ANOTHERS_USER:
		EXPECT_SYSCALL(setns(namespace_fd, CLONE_NEWUSER));
		break;
	default:
		EXPECT_SYSCALL(close_range(~0U, ~0U, CLOSE_RANGE_UNSHARE));
	}
}

static void hold_a_namespace(int channel, const void *unused)
{
	(void)unused;
	EXPECT_SYSCALL(unshare(CLONE_NEWUSER));
	cue(channel);
	await_cue(channel);
}

static void open_a_namespace(void)
{
	const struct child holder = child_start(hold_a_namespace, NULL);
	char name[64];

	await_cue(holder.channel);
	snprintf(name, sizeof(name), "/proc/%d/ns/user", holder.pid);
	namespace_fd = open(name, O_RDONLY | O_CLOEXEC);
	child_kill(&holder);
}

static void confine_and_echo(int fd, int channel)
{
	confine();
	cue(channel);
	echo(fd, channel);
	close(fd);
	await_cue(channel);
	_exit(EXIT_SUCCESS);
}

static void expect_echo_and_end(const struct remote *remote)
{
	expect_echo(remote->fd);
	EXPECT_SYSCALL(shutdown(remote->fd, SHUT_WR));
	expect_end(remote->fd);
	ck_assert_uint_eq(totals_now().reset, 0);
}

START_TEST(a_process_keeps_its_connection_when_it_confines_itself)
{
	confinement = _i;
	if (confinement == ANOTHERS_USER)
		open_a_namespace();

	const struct remote remote = remote_start(confine_and_echo);

	await_cue(remote.child.channel);
	expect_echo_and_end(&remote);
	cue(remote.child.channel);
	child_join(&remote.child);
}
END_TEST

static bool moves_again;

static void leave_to_a_confined_child(int fd, int channel)
{
	int gate[2];

	EXPECT_SYSCALL(pipe(gate));

	pid_t child = fork();

	if (!child) {
		confine();
		close(gate[1]);
		expect_end(gate[0]);
		put_bytes(fd, 0, 100);
		echo(fd, channel);
		_exit(EXIT_SUCCESS);
	}
	cue(channel);
	if (moves_again)
		move(fd, false);
	close(gate[1]);
	expect_exit(child);
}

START_TEST(a_confined_child_can_use_its_parents_connection)
{
	confinement = _i / 2;
	moves_again = _i % 2;

	const struct remote remote = remote_start(leave_to_a_confined_child);

	await_cue(remote.child.channel);
	if (moves_again)
		move(remote.fd, true);
	take_bytes(remote.fd, 0, 100);
	expect_echo_and_end(&remote);
	child_join(&remote.child);
}
END_TEST

static void fork_and_wait_to_be_killed(int fd, int channel)
{
	int gate[2];

	EXPECT_SYSCALL(pipe(gate));
	if (!fork()) {
		close(gate[1]);
		expect_end(gate[0]);
		echo(fd, channel);
		_exit(EXIT_SUCCESS);
	}
	cue(channel);
	if (moves_again)
		move(fd, false);
	await_cue(channel);
}

START_TEST(a_child_goes_on_with_an_idle_connection_when_its_parent_is_killed)
{
	moves_again = _i;

	const struct remote remote = remote_start(fork_and_wait_to_be_killed);

	await_cue(remote.child.channel);
	if (moves_again) {
		move(remote.fd, true);
		WAIT_UNTIL(totals_now().returned == totals_now().moved);
		sleep_ms(QUIET_MS);
	}
	child_kill(&remote.child);
	expect_echo_and_end(&remote);
}
END_TEST

/* As a service manager does before the program starts, so the shim is not told. */
static void forbid_netlink(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_NETLINK, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EAFNOSUPPORT),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
	int (*prctl_unseen)(int, ...) = NULL;

	find_in_libc("prctl", (void *)&prctl_unseen);
	EXPECT_SYSCALL(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
	EXPECT_SYSCALL(prctl_unseen(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER,
				    &(struct sock_fprog){COUNT_OF(code), code}));
	REQUIRE(socket(AF_NETLINK, SOCK_DGRAM, 0) == -1, "netlink is allowed");
}

START_TEST(a_program_works_where_netlink_is_forbidden)
{
	forbid_netlink();
	expect_a_long_talk();
	ck_assert_uint_eq(totals_now().reset, 0);
}
END_TEST

static bool has_user_namespaces(void)
{
	int status = 0;
	pid_t child = fork();

	if (!child)
		_exit(unshare(CLONE_NEWUSER | CLONE_NEWNET) < 0);
	return waitpid(child, &status, 0) == child && status == 0;
}

void sandboxes_add(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "sandboxes", totals_reset, NULL);
	const bool has_namespaces = has_user_namespaces();

	tcase_add_loop_test(topic, a_process_keeps_its_connection_when_it_confines_itself, 0,
			    has_namespaces ? CONFINEMENTS : NEW_NETWORK);
	tcase_add_loop_test(topic, a_confined_child_can_use_its_parents_connection, 0,
			    2 * (has_namespaces ? NEW_USER : NEW_NETWORK));
	tcase_add_loop_test(
		topic, a_child_goes_on_with_an_idle_connection_when_its_parent_is_killed, 0, 2);
	tcase_add_test(topic, a_program_works_where_netlink_is_forbidden);
}
