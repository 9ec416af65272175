/* Peers that are not this library, not this version or not this user. */
#include "sm/hello.h"
#include "sm/sm.h"

#undef KIB
#undef MIB
#include "suite.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	NOBODY = 65534,
	SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL
};

static const struct hello good_hello = {.magic = HELLO_MAGIC, .version = HELLO_VERSION};

static int socket_at(const char *name, bool listens)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	strncpy(address.sun_path, text("%s/%s", socket_directory(), name),
		sizeof(address.sun_path) - 1);
	if (listens) {
		EXPECT_SYSCALL(bind(fd, (struct sockaddr *)&address, sizeof(address)));
		EXPECT_SYSCALL(listen(fd, 1));
	} else {
		EXPECT_SYSCALL(connect(fd, (struct sockaddr *)&address, sizeof(address)));
	}
	return fd;
}

static int memory_of(size_t bytes, int seals)
{
	int fd = memfd_create("stranger", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	EXPECT_SYSCALL(ftruncate(fd, (off_t)bytes));
	EXPECT_SYSCALL(fcntl(fd, F_ADD_SEALS, seals));
	return fd;
}

/* Gives the verdict of the server's hello, or -1 if it hangs up without one. */
static int verdict_on(int fd)
{
	struct hello answer;
	int verdict = recv(fd, &answer, sizeof(answer), 0) > 0 ? (int)answer.verdict : -1;

	EXPECT_SYSCALL(close(fd));
	return verdict;
}

static int offer(const struct hello *hello, size_t ring_bytes, int seals, uint32_t fd_count)
{
	const int fds[] = {memory_of(sizeof(struct board), SEALS), memory_of(ring_bytes, seals)};
	int fd = socket_at("server", false);

	ck_assert_int_eq(hello_send(fd, hello, fds, fd_count), 0);
	EXPECT_SYSCALL(close(fds[0]));
	EXPECT_SYSCALL(close(fds[1]));
	return verdict_on(fd);
}

START_TEST(bad_offer_is_counted_and_harms_nobody)
{
	const size_t bytes = sizeof(struct rings);

	library_start(&sm_device, NULL);

	struct node client = node_open();
	struct node server = node_open_at(NULL, "server");
	struct pair pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);

	usage_mark();

	int silent = socket_at("server", false);
	int talker = socket_at("server", false);

	EXPECT_SYSCALL(dprintf(talker, "GET / HTTP/1.0\r\n\r\n"));
	ck_assert_int_eq(verdict_on(talker), -1);
	ck_assert_int_eq(offer(&good_hello, bytes, F_SEAL_GROW | F_SEAL_SEAL, 2), -1);
	ck_assert_int_eq(offer(&good_hello, bytes, SEALS | F_SEAL_WRITE, 2), -1);
	ck_assert_int_eq(offer(&good_hello, bytes / 2, SEALS, 2), -1);
	ck_assert_int_eq(offer(&good_hello, bytes, SEALS, 1), -1);
	ck_assert_int_eq(offer(&good_hello, bytes, SEALS, 0), -1);
	ck_assert_uint_eq(node_stats(&server).dropped_malformed, 6);
	ck_assert_int_eq(
		offer(&(struct hello){.magic = HELLO_MAGIC, .version = 99}, bytes, SEALS, 2),
		HELLO_OTHER_VERSION);
	ck_assert_int_eq(offer(&good_hello, bytes, SEALS, 2), HELLO_WELCOME);

	expect_delivery(pair.client, &server);
	EXPECT_SYSCALL(close(silent));
	WAIT_UNTIL(usage_new_descriptors().count == 0);
	WAIT_UNTIL(find_mappings("memfd:stranger", NULL, 0) == 0);
	expect_no_event(&server);
}
END_TEST

/* Another version, another protocol, and a welcome with no board. */
START_TEST(server_that_is_not_ours_refuses_the_connect)
{
	const struct hello answers[] = {
		{.magic = HELLO_MAGIC, .version = 99}, {.magic = 1}, good_hello};

	library_start(&sm_device, NULL);

	struct node client = node_open();
	int listener = socket_at("server", true);

	connect_start(&client, text("sm://%s/server", socket_directory()), CCI_CONN_ATTR_RO, 1, 0);
	ck_assert_int_eq(hello_send(accept(listener, NULL, NULL), &answers[_i], NULL, 0), 0);
	expect_connect(&client, 1, CCI_ECONNREFUSED);
}
END_TEST

static void serve_as_nobody(int channel, const void *settings)
{
	EXPECT_SYSCALL(setuid(NOBODY));
	/* Or the process could not read its own descriptors, of which the config file is one. */
	EXPECT_SYSCALL(prctl(PR_SET_DUMPABLE, 1));
	EXPECT_SYSCALL(prctl(PR_SET_PDEATHSIG, SIGKILL));
	library_start(&sm_device, settings);

	struct node node = node_open();

	channel_send(channel, node.uri, sizeof(node.uri));
	accept_next(&node, 0);
	(void)expect_accept(&node, 0);
	expect_message(&node, 7, 100);
	EXPECT_OK(cci_finalize());
}

/* Root gets past the directory's mode, so this shows the check at each end. */
START_TEST(other_user_is_welcome_only_if_both_ends_say_so)
{
	bool client_allows = _i & 1;
	bool server_allows = _i & 2;
	char uri[NODE_URI_BYTES];

	EXPECT_SYSCALL(chmod(scratch, 01777));

	struct child server = child_start(serve_as_nobody, text("any_user = %d", server_allows));

	channel_receive(server.channel, uri, sizeof(uri));
	library_start(&sm_device, text("any_user = %d", client_allows));

	struct node client = node_open();

	connect_start(&client, uri, CCI_CONN_ATTR_RO, 0, 0);
	if (client_allows && server_allows) {
		EXPECT_OK(send_numbered(expect_connect(&client, 0, CCI_SUCCESS), 7, 100, 0));
		child_join(&server);
		return;
	}
	expect_connect(&client, 0, CCI_ECONNREFUSED);
	child_kill(&server);
}
END_TEST

/* The directory's mode keeps it out. With any_user it waits for the server to open up. */
START_TEST(user_who_cannot_enter_the_directory_is_refused)
{
	const char *closed = text("%s/closed", scratch);

	EXPECT_SYSCALL(chmod(scratch, 01777));
	EXPECT_SYSCALL(mkdir(closed, 0700));
	library_start(&sm_device, text("any_user = %d", _i));

	struct node client = node_open();

	EXPECT_SYSCALL(seteuid(NOBODY));
	connect_start(&client, text("sm://%s/%s/a", closed, host_name()), CCI_CONN_ATTR_RO, 0,
		      _i ? QUIET_MS : 0);
	expect_connect(&client, 0, _i ? CCI_ETIMEDOUT : CCI_ECONNREFUSED);
	EXPECT_SYSCALL(seteuid(0));
}
END_TEST

void add_stranger_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "strangers");

	tcase_add_test(topic, bad_offer_is_counted_and_harms_nobody);
	tcase_add_loop_test(topic, server_that_is_not_ours_refuses_the_connect, 0, 3);
	if (geteuid() != 0) {
		puts("Skipped other users: only root can become one");
		return;
	}
	tcase_add_loop_test(topic, other_user_is_welcome_only_if_both_ends_say_so, 0, 4);
	tcase_add_loop_test(topic, user_who_cannot_enter_the_directory_is_refused, 0, 2);
}
