/* Too few descriptors, and too little memory. */
#include "calls.h"
#include "suite.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

static struct peer peer;
static struct node client;
static cci_connection_t *bystander;

static void start(void)
{
	peer = peer_start(&(struct peer_spec){.device = sm_device, .region_bytes = MIB(1)});
	library_start(&sm_device, NULL);
	client = node_open();
	bystander = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);
}

/* Gives the limit that it replaces. */
static rlim_t set_limit(pid_t pid, int resource, rlim_t value)
{
	struct rlimit before;

	EXPECT_SYSCALL(prlimit(pid, resource, NULL, &before));
	EXPECT_SYSCALL(prlimit(pid, resource, &(struct rlimit){value, before.rlim_max}, NULL));
	return before.rlim_cur;
}

/* The limit under which the process can open just so many more. */
static rlim_t limit_for(pid_t pid, int spare)
{
	for (rlim_t fd = 0;; fd++)
		if (faccessat(AT_FDCWD, text("/proc/%d/fd/%lu", pid, fd), F_OK,
			      AT_SYMLINK_NOFOLLOW) != 0 &&
		    spare-- == 0)
			return fd;
}

static int try_connect(void)
{
	return cci_connect(client.endpoint, peer.uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL);
}

/* It lacks the socket, and then the memfd. */
START_TEST(client_without_descriptors_is_told_the_limit)
{
	start();
	usage_mark();

	rlim_t limit = limit_for(getpid(), _i);
	rlim_t before = set_limit(0, RLIMIT_NOFILE, limit);
	int status = try_connect();

	(void)set_limit(0, RLIMIT_NOFILE, before);
	EXPECT_STATUS(status, CCI_ENOMEM);
	expect_sentence(text("%lu", limit));
	expect_nothing_left_open();
	expect_echoes(&client, bystander);
	peer_stop(&peer);
}
END_TEST

/* It lacks the socket, then the board, then the rings. */
START_TEST(server_without_descriptors_serves_others_and_lets_the_client_wait)
{
	start();

	rlim_t before = set_limit(peer.process.pid, RLIMIT_NOFILE, limit_for(peer.process.pid, _i));
	uint64_t start_ms = now_ms();

	connect_start(&client, peer.uri, CCI_CONN_ATTR_RO, 1, 0);
	WAIT_UNTIL(peer_report(&peer).stats.dropped_no_room > 1);
	expect_echoes(&client, bystander);

	uint64_t attempts = peer_report(&peer).stats.dropped_no_room;

	ck_assert_uint_lt(attempts, 8 + (now_ms() - start_ms) / 25);
	(void)set_limit(peer.process.pid, RLIMIT_NOFILE, before);
	expect_echoes(&client, expect_connect(&client, 1, CCI_SUCCESS));
	peer_stop(&peer);
}
END_TEST

START_TEST(file_size_limit_is_named_and_raises_no_signal)
{
	start();

	rlim_t before = set_limit(0, RLIMIT_FSIZE, KIB(64));
	int status = try_connect();

	(void)set_limit(0, RLIMIT_FSIZE, before);
	EXPECT_STATUS(status, CCI_ENOMEM);
	expect_sentence("ulimit -f");
	peer_stop(&peer);
}
END_TEST

START_TEST(without_shared_memory_connects_fail_and_rings_work_as_they_are)
{
	calls.read_error = EPERM;
	start();
	calls.lacks_pages = true;
	usage_mark();
	EXPECT_STATUS(try_connect(), CCI_ENOMEM);
	expect_sentence("shared memory");
	expect_nothing_left_open();
	ck_assert_uint_eq(find_mappings("memfd:cci-rings", NULL, 0), 1);
	expect_echoes(&client, bystander);
	expect_exact_rma(&client, bystander, &peer.region);
	peer_stop(&peer);
}
END_TEST

START_TEST(wake_up_that_cannot_be_sent_ends_the_connection_and_hangs_nobody)
{
	start();
	calls.bell_error = ENOBUFS;
	expect_disconnected(bystander);
	peer_stop(&peer);
}
END_TEST

static void send_two(int channel, const void *argument)
{
	char uri[NODE_URI_BYTES];

	(void)argument;
	library_start(&sm_device, NULL);

	struct node node = node_open();

	channel_receive(channel, uri, sizeof(uri));

	cci_connection_t *connection = connect_to(&node, uri, CCI_CONN_ATTR_RO);

	send_series(connection, 2, 8, 0);
	for (int completed = 0; completed < 2;) {
		cci_event_t *event = next_event(&node);

		if (event->type == CCI_EVENT_SEND) {
			EXPECT_OK(event->send.status);
			completed++;
		}
		EXPECT_OK(cci_return_event(event));
	}
	EXPECT_OK(cci_finalize());
}

/* The second message waits for a buffer until its sender is paused and the ring to it is full. */
START_TEST(last_ack_gets_past_a_full_ring)
{
	struct child sender = child_start(send_two, NULL);

	library_start(&sm_device, NULL);

	struct node node = node_open();

	option_set(node.endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
	channel_send(sender.channel, node.uri, sizeof(node.uri));
	accept_next(&node, 0);

	cci_connection_t *connection = expect_accept(&node, 0);

	WAIT_UNTIL(connection_stats(connection).rnr_sent > 0);
	child_pause(&sender);
	calls.lacks_pages = true;
	EXPECT_OK(send_numbered(connection, 9, MAX_MESSAGE_BYTES, 0));
	expect_messages(&node, 2, 8);
	option_set(connection, CCI_OPT_CONN_SEND_TIMEOUT, 1000);
	expect_completion(&node, 9, CCI_ETIMEDOUT);
	child_resume(&sender);
	child_join(&sender);
}
END_TEST

void add_shortage_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "shortages");

	tcase_add_loop_test(topic, client_without_descriptors_is_told_the_limit, 0, 2);
	tcase_add_loop_test(
		topic, server_without_descriptors_serves_others_and_lets_the_client_wait, 0, 3);
	tcase_add_test(topic, file_size_limit_is_named_and_raises_no_signal);
	tcase_add_test(topic, without_shared_memory_connects_fail_and_rings_work_as_they_are);
	tcase_add_test(topic, wake_up_that_cannot_be_sent_ends_the_connection_and_hangs_nobody);
	tcase_add_test(topic, last_ack_gets_past_a_full_ring);
}
