/* Sockets that go on to other processes and programs, or to stdio. */
#include "fixtures.h"

#include "preload/support/passing.h"
#include "preload/support/pidfd_spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

enum {
	READ_BYTES = 1000,
	UNREAD_BYTES = 30000,
	LATER_BYTES = 20000,
	WORKERS = 3
};

START_TEST(a_connection_that_a_child_leaves_alone_moves_again)
{
	struct remote remote = remote_start(echo);
	pid_t child = _i == 2 ? _Fork() : fork();

	if (!child && _i)
		close(remote.fd);
	if (!child)
		_exit(EXIT_SUCCESS);
	expect_exit(child);
	WAIT_UNTIL((expect_echo(remote.fd), totals_now().moved == (path ? 4 : 0)));
	close(remote.fd);
	child_join(&remote.child);
	ck_assert_uint_eq(totals_now().reset, 0);
}
END_TEST

static void fork_for_each(int channel, const void *listener)
{
	(void)channel;
	for (int i = 0; i < WORKERS; i++) {
		int fd = accept(*(const int *)listener, NULL, NULL);
		pid_t child = fork();

		if (!child) {
			move(fd, false);
			echo(fd, -1);
			_exit(EXIT_SUCCESS);
		}
		close(fd);
		expect_exit(child);
	}
}

static void accept_one(int channel, const void *listener)
{
	int fd = accept(*(const int *)listener, NULL, NULL);

	move(fd, false);
	echo(fd, channel);
}

START_TEST(the_connections_of_forking_servers_move)
{
	struct sockaddr_in address;
	int listener = listen_on_loopback(&address);
	const int server_count = _i ? WORKERS : 1;
	struct child servers[WORKERS];

	for (int i = 0; i < server_count; i++)
		servers[i] = child_start(_i ? accept_one : fork_for_each, &listener);
	for (int i = 0; i < WORKERS; i++) {
		int fd = connect_to(&address);

		move(fd, true);
		expect_echo(fd);
		EXPECT_SYSCALL(shutdown(fd, SHUT_WR));
		expect_end(fd);
		close(fd);
	}
	for (int i = 0; i < server_count; i++)
		child_join(&servers[i]);
	ck_assert_uint_eq(totals_now().moved, path ? 2 * WORKERS : 0);
}
END_TEST

static enum handover {
	TO_CHILD,
	TO_CHILD_AFTER_CLOSE,
	TO_CHILD_AFTER_EXIT,
	TO_CHILDS_EPOLL,
	TO_EXEC,
	TO_VFORK,
	TO_SPAWN,
	TO_SYSTEM,
	TO_RIGHTS,
	TO_STDIO,
	HANDOVER_COUNT
} handover;

static void echo_in_child(int fd)
{
	int poller = epoll_create1(EPOLL_CLOEXEC);
	int gone[2];

	EXPECT_SYSCALL(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {0}}));
	EXPECT_SYSCALL(pipe(gone));

	pid_t child = fork();

	if (!child) {
		close(gone[1]);
		expect_end(gone[0]);
		if (handover == TO_CHILDS_EPOLL)
			REQUIRE(epoll_wait(poller, &(struct epoll_event){0}, 1, PATIENCE_MS) == 1,
				"no event");
		echo(fd, -1);
		_exit(EXIT_SUCCESS);
	}
	if (handover == TO_CHILD_AFTER_EXIT)
		return;
	if (handover == TO_CHILD_AFTER_CLOSE)
		close(fd);
	close(gone[1]);
	expect_exit(child);
}

static void become_cat(int fd)
{
	if (dup2(fd, STDIN_FILENO) >= 0 && dup2(fd, STDOUT_FILENO) >= 0)
		execlp("cat", "cat", NULL);
	_exit(EXIT_FAILURE);
}

static void vfork_cat(int fd)
{
	pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): under test */

	if (!child)
		become_cat(fd); /* NOLINT(clang-analyzer-unix.Vfork): as programs do */
	expect_exit(child);
}

static void spawn_cat(int fd)
{
	posix_spawn_file_actions_t actions;
	pid_t child = 0;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
	REQUIRE(posix_spawnp(&child, "cat", &actions, NULL, (char *[]){"cat", NULL}, environ) == 0,
		"no cat");
	posix_spawn_file_actions_destroy(&actions);
	expect_exit(child);
}

static void shell_cat(int fd)
{
	EXPECT_SYSCALL(fd == 9 ? fcntl(fd, F_SETFD, 0) : dup2(fd, 9));
	REQUIRE(system("cat <&9 >&9") == 0, "no cat"); /* NOLINT(cert-env33-c): under test */
}

static void echo_what_is_passed(int channel, const void *inherited)
{
	close(*(const int *)inherited);
	cue(channel);
	echo(take_descriptor(channel), channel);
}

static void pass_to_a_child(int fd)
{
	struct child child = child_start(echo_what_is_passed, &fd);

	await_cue(child.channel);
	EXPECT_SYSCALL(pass_descriptor(child.channel, fd));
	close(fd);
	child_join(&child);
}

static void echo_by_stdio(int fd)
{
	FILE *input = fdopen(fd, "r");
	FILE *output = fdopen(dup(fd), "w");

	for (int c = getc(input); c != EOF; c = getc(input))
		putc(c, output);
	REQUIRE(!ferror(input) && fclose(output) == 0 && fclose(input) == 0, "stdio failed");
}

static void read_some_and_hand_over(int fd, int channel)
{
	static void (*const ways[HANDOVER_COUNT])(int fd) = {
		echo_in_child, echo_in_child, echo_in_child, echo_in_child,   become_cat,
		vfork_cat,     spawn_cat,     shell_cat,     pass_to_a_child, echo_by_stdio};

	take_bytes(fd, 0, READ_BYTES);
	await_unread(fd, UNREAD_BYTES);
	put_bytes(fd, 0, READ_BYTES);
	cue(channel);
	ways[handover](fd);
}

START_TEST(whoever_gets_a_socket_goes_on_where_the_program_stopped)
{
	handover = _i;

	struct remote remote = remote_start(read_some_and_hand_over);

	put_bytes(remote.fd, 0, READ_BYTES + UNREAD_BYTES);
	await_cue(remote.child.channel);
	put_bytes(remote.fd, READ_BYTES + UNREAD_BYTES, LATER_BYTES);
	take_bytes(remote.fd, 0, READ_BYTES + UNREAD_BYTES);
	EXPECT_SYSCALL(shutdown(remote.fd, SHUT_WR));
	take_bytes(remote.fd, READ_BYTES + UNREAD_BYTES, LATER_BYTES);
	expect_end(remote.fd);
	child_join(&remote.child);
	ck_assert_uint_eq(totals_now().reset, 0);
}
END_TEST

START_TEST(pidfd_spawn_gives_the_socket_back_first)
{
	struct remote remote = remote_start(echo);
	char *const command[] = {"sh", "-c", "printf x >&9", NULL};
	char letter = 0;
	pid_t child = 0;

	EXPECT_SYSCALL(dup2(remote.fd, 9));
	ck_assert_int_eq((_i ? pidfd_spawnp : pidfd_spawn)(&child, _i ? "sh" : "/bin/sh", NULL,
							   NULL, command, environ),
			 0);
	expect_exit(child);
	ck_assert_int_eq(read(remote.fd, &letter, 1), 1);
	ck_assert_int_eq(letter, 'x');
	expect_echo(remote.fd);
}
END_TEST

enum exec_call {
	EXECL,
	EXECLE,
	EXECLP,
	EXECV,
	EXECVP,
	EXECVPE,
	EXECVEAT,
	FEXECVE,
	SYSCALL_EXECVE,
	EXEC_CALLS
};

static long execute_a_directory(enum exec_call call)
{
	char *arguments[] = {"none", NULL};

	switch (call) {
	case EXECL:
		return execl("/", "none", NULL);
	case EXECLE:
		return execle("/", "none", NULL, environ);
	case EXECLP:
		return execlp("/", "none", NULL);
	case EXECV:
		return execv("/", arguments);
	case EXECVP:
		return execvp("/", arguments);
	case EXECVPE:
		return execvpe("/", arguments, environ);
	case EXECVEAT:
		return execveat(AT_FDCWD, "/", arguments, environ, 0);
	case FEXECVE:
		return fexecve(open("/", O_PATH | O_CLOEXEC), arguments, environ);
	default:
		return syscall(SYS_execve, "/", arguments, environ);
	}
}

START_TEST(a_failed_exec_changes_nothing)
{
	struct remote remote = remote_start(echo);

	put_bytes(remote.fd, 0, READ_BYTES);
	await_unread(remote.fd, READ_BYTES);
	REQUIRE(execute_a_directory(_i) == -1 && errno == EACCES, "it gave %s", strerror(errno));
	take_bytes(remote.fd, 0, READ_BYTES);
	expect_echo(remote.fd);
	close(remote.fd);
	child_join(&remote.child);
}
END_TEST

START_TEST(vfork_shares_memory_in_a_program_with_no_sockets)
{
	static volatile bool has_run;
	pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): under test */

	if (!child) {
		has_run = true; /* NOLINT(clang-analyzer-unix.Vfork): as programs do */
		_exit(EXIT_SUCCESS);
	}
	expect_exit(child);
	ck_assert(has_run);
}
END_TEST

void processes_add(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "processes", totals_reset, NULL);

	tcase_add_loop_test(topic, a_connection_that_a_child_leaves_alone_moves_again, 0, 3);
	tcase_add_loop_test(topic, the_connections_of_forking_servers_move, 0, 2);
	tcase_add_loop_test(topic, whoever_gets_a_socket_goes_on_where_the_program_stopped, 0,
			    HANDOVER_COUNT);
	tcase_add_loop_test(topic, pidfd_spawn_gives_the_socket_back_first, 0, 2);
	tcase_add_loop_test(topic, a_failed_exec_changes_nothing, 0, EXEC_CALLS);
	tcase_add_test(topic, vfork_shares_memory_in_a_program_with_no_sockets);
}
