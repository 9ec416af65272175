/* RMA in one copy, and every reason to fall back on the ring. */
#include "calls.h"
#include "suite.h"

#include <sys/uio.h>
#include <unistd.h>

enum {
	LENGTH = 300000
};

static struct node client, server;
static struct pair pair;
static struct region remote;

static void start(const char *settings)
{
	library_start(&sm_device, settings);
	client = node_open();
	server = node_open();
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	remote = region_open(&server, LENGTH, 1, READ_AND_WRITE);
}

START_TEST(large_transfers_are_read_in_place_and_small_ones_are_not)
{
	start(NULL);

	struct region small = region_open(&server, KIB(4), 1, READ_AND_WRITE);

	expect_exact_rma(&client, pair.client, &small);
	ck_assert_uint_eq(calls.bytes_read, 0);
	expect_exact_rma(&client, pair.client, &remote);
	ck_assert_uint_eq(calls.bytes_read, 2 * LENGTH);
	EXPECT_OK(send_numbered(pair.client, 5, MAX_MESSAGE_BYTES, CCI_FLAG_BLOCKING));
	expect_message(&server, 5, MAX_MESSAGE_BYTES);
	ck_assert_uint_eq(calls.bytes_read, 2 * LENGTH + MAX_MESSAGE_BYTES);
}
END_TEST

START_TEST(key_at_either_end_turns_it_off)
{
	cci_device_t *const *devices = NULL;

	config_add("off", &sm_device, "one_copy = no\npriority = 1");
	library_start(&sm_device, NULL);
	EXPECT_OK(cci_get_devices(&devices));
	client = node_open_at(devices[_i], NULL);
	server = node_open_at(devices[!_i], NULL);
	remote = region_open(&server, LENGTH, 1, READ_AND_WRITE);
	expect_exact_rma(&client, pair_open(&client, &server, CCI_CONN_ATTR_RO).client, &remote);
	ck_assert_uint_eq(calls.reads, 0);
}
END_TEST

START_TEST(kernel_that_refuses_is_asked_once)
{
	calls.read_error = EPERM;
	start(NULL);
	expect_exact_rma(&client, pair.client, &remote);
	ck_assert_uint_eq(calls.reads, 2);
	ck_assert_uint_eq(connection_stats(pair.client).packets_resent, 0);
}
END_TEST

START_TEST(right_that_is_lost_later_costs_one_resend)
{
	start(NULL);
	calls.reads = 0;
	calls.read_error = EPERM;
	for (int i = 0; i < 3; i++)
		expect_exact_rma(&client, pair.client, &remote);
	ck_assert_uint_eq(calls.reads, 2);
	ck_assert_uint_eq(connection_stats(pair.client).packets_resent, 1);
}
END_TEST

static void spoil_and_wait(int channel, const void *bytes)
{
	char token = 0;

	memset((void *)bytes, 0xee, LENGTH);
	channel_send(channel, &token, 1);
	channel_receive(channel, &token, 1);
}

static atomic_bool is_reading, may_read;

static void stall(void)
{
	is_reading = true;
	WAIT_UNTIL(may_read);
}

/* The impostor has readable memory at every address that the peer has. */
START_TEST(process_that_inherits_the_pid_is_not_believed)
{
	static uint8_t source[LENGTH];
	struct region local = {source, LENGTH, {{0}}};
	char token = 0;

	start(NULL);

	struct child impostor = child_start(spoil_and_wait, source);

	channel_receive(impostor.channel, &token, 1);
	pattern_fill(source, LENGTH, 7);
	region_register(&local, &client, 0);
	calls.read_instead = impostor.pid;
	EXPECT_OK(region_transfer(pair.client, &local, &remote, 1, CCI_FLAG_WRITE));
	expect_completion(&client, 1, CCI_SUCCESS);
	ck_assert(region_holds(&remote, 7));
	ck_assert_uint_eq(connection_stats(pair.client).packets_resent, 1);
	child_kill(&impostor);
}
END_TEST

/* The target is between its check of the epoch and its copy. The second run closes the source. */
START_TEST(memory_that_is_taken_back_during_the_copy_does_not_arrive)
{
	start(NULL);

	struct region local = region_open(&client, LENGTH, 7, 0);

	calls.before_read = stall;
	EXPECT_OK(region_transfer(pair.client, &local, &remote, 1, CCI_FLAG_WRITE));
	WAIT_UNTIL(is_reading);
	if (_i) {
		option_set(pair.client, CCI_OPT_CONN_SEND_TIMEOUT, 1000);
		expect_completion(&client, 1, CCI_ETIMEDOUT);
	} else {
		EXPECT_OK(cci_rma_deregister(client.endpoint, &local.handle));
	}
	memset(local.bytes, 0xee, LENGTH);
	may_read = true;
	if (_i) {
		expect_disconnected(pair.server);
		ck_assert(region_holds(&remote, 1));
		return;
	}
	expect_completion(&client, 1, CCI_SUCCESS);
	ck_assert(region_holds(&remote, 7));

	size_t before = calls.bytes_read;

	expect_exact_rma(&client, pair.client, &remote);
	ck_assert_uint_eq(calls.bytes_read, before + 2 * LENGTH);
}
END_TEST

START_TEST(bytes_are_unsent_until_they_are_in_the_ring_with_no_loan_before_them)
{
	static const uint8_t constant[MAX_MESSAGE_BYTES];
	struct peer peer = peer_start(&(struct peer_spec){.device = sm_device});

	library_start(&sm_device, NULL);
	client = node_open();

	cci_connection_t *connection = connect_to(&client, peer.uri, CCI_CONN_ATTR_RO);

	child_pause(&peer.process);
	EXPECT_OK(send_numbered(connection, 1, 100, 0));
	WAIT_UNTIL(option_get(connection, CCI_OPT_CONN_UNSENT_BYTES) == 0);
	ck_assert_uint_ge(option_get(connection, CCI_OPT_CONN_PENDING_BYTES), 100);
	EXPECT_OK(cci_send(connection, constant, sizeof(constant), NULL, CCI_FLAG_NO_COPY));
	EXPECT_OK(send_numbered(connection, 2, 100, 0));
	expect_no_event(&client);
	ck_assert_uint_ge(option_get(connection, CCI_OPT_CONN_UNSENT_BYTES),
			  sizeof(constant) + 100);
	child_kill(&peer.process);
}
END_TEST

/* A seccomp profile may forbid it. */
static bool can_read_processes(void)
{
	char from = 1;
	char to = 0;

	bool can = process_vm_readv(getpid(), &(struct iovec){&to, 1}, 1, &(struct iovec){&from, 1},
				    1, 0) == 1;

	calls.reads = 0;
	calls.bytes_read = 0;
	return can;
}

void add_fetching_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "fetching");

	tcase_add_loop_test(topic, key_at_either_end_turns_it_off, 0, 2);
	tcase_add_test(topic, kernel_that_refuses_is_asked_once);
	tcase_add_test(topic, bytes_are_unsent_until_they_are_in_the_ring_with_no_loan_before_them);
	if (!can_read_processes()) {
		puts("Skipped one-copy RMA: this host forbids process_vm_readv");
		return;
	}
	tcase_add_test(topic, large_transfers_are_read_in_place_and_small_ones_are_not);
	tcase_add_test(topic, right_that_is_lost_later_costs_one_resend);
	tcase_add_test(topic, process_that_inherits_the_pid_is_not_believed);
	tcase_add_loop_test(topic, memory_that_is_taken_back_during_the_copy_does_not_arrive, 0, 2);
}
