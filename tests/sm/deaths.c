/* Peers that are killed. */
#include "suite.h"

#include <dirent.h>
#include <unistd.h>

enum {
	LIVES = 12,
	RIVALS = 6,
	SENDS = 50
};

static size_t count_sockets(void)
{
	DIR *directory = opendir(socket_directory());
	size_t count = 0;

	ck_assert_ptr_nonnull(directory);
	for (const struct dirent *entry; (entry = readdir(directory));)
		count += entry->d_name[0] != '.' && entry->d_name[0] != '=';
	closedir(directory);
	return count;
}

/* Gives the number of operations that it has started. */
static uint32_t load(cci_connection_t *connection, const struct region *local,
		     const struct region *remote)
{
	for (uint32_t i = 0; i < SENDS; i++) {
		int flags = i % 20 ? CCI_FLAG_WRITE : CCI_FLAG_READ;

		EXPECT_OK(i % 10 ? send_numbered(connection, i, 300 * i, 0)
				 : region_transfer(connection, local, remote, i, flags));
	}
	return SENDS;
}

static void expect_each_to_complete(const struct node *node, uint32_t count)
{
	bool has_failed = false;

	for (uint32_t done = 0; done < count;) {
		cci_event_t *event = next_event(node);

		if (event->type == CCI_EVENT_RECV) {
			check_message(event, event->recv.len / 300, event->recv.len);
		} else {
			ck_assert_ptr_eq(event->send.context, CONTEXT(done++));
			has_failed |= event->send.status != CCI_SUCCESS;
			EXPECT_STATUS(event->send.status,
				      has_failed ? CCI_ERR_DISCONNECTED : CCI_SUCCESS);
		}
		EXPECT_OK(cci_return_event(event));
	}
}

START_TEST(peer_killed_at_any_instant_is_noticed_and_succeeded)
{
	struct peer lives[LIVES];
	uint64_t seed = (uint64_t)_i;

	for (int i = 0; i < LIVES; i++)
		lives[i] = peer_prepare(
			&(struct peer_spec){.device = sm_device, .region_bytes = KIB(256)});
	library_start(&sm_device, NULL);

	struct node client = _i ? node_open() : poller_open();
	struct region local = region_open(&client, KIB(256), 1, 0);

	usage_mark();
	for (int i = 0; i < LIVES; i++) {
		peer_launch(&lives[i], "heir");

		cci_connection_t *connection = connect_to(&client, lives[i].uri, CCI_CONN_ATTR_RO);
		uint32_t count = load(connection, &local, &lives[i].region);

		usleep(draw(&seed, 1500));
		child_kill(&lives[i].process);
		expect_each_to_complete(&client, count);
		WAIT_UNTIL(find_mappings("memfd:cci-rings", NULL, 0) == 0);
		EXPECT_OK(cci_disconnect(connection));
	}
	expect_nothing_left_open();
	expect_no_wake_ups(QUIET_MS);
}
END_TEST

static void open_and_close_for_ever(int channel, const void *argument)
{
	(void)argument;
	library_start(&sm_device, NULL);
	(void)node_open();
	channel_send(channel, "", 1);
	for (;;) {
		struct node node = node_open_at(NULL, "heir");

		connect_start(&node, node.uri, CCI_CONN_ATTR_RO, 0, 0);
		node_close(&node);
	}
}

START_TEST(process_killed_while_it_opens_or_closes_leaves_nothing_for_long)
{
	uint64_t seed = 1;
	char token = 0;

	for (int i = 0; i < LIVES; i++) {
		struct child child = child_start(open_and_close_for_ever, NULL);

		channel_receive(child.channel, &token, 1);
		usleep(draw(&seed, 3000));
		child_kill(&child);
		ck_assert_uint_le(count_sockets(), 2);
	}
	library_start(&sm_device, NULL);

	struct node heir = node_open_at(NULL, "heir");

	ck_assert_uint_eq(count_sockets(), 1);
	node_close(&heir);
	ck_assert_uint_eq(count_sockets(), 0);
}
END_TEST

static void compete(int channel, const void *argument)
{
	cci_endpoint_t *endpoint = NULL;
	int status = 0;

	(void)argument;
	library_start(&sm_device, NULL);
	for (;;) {
		channel_receive(channel, &status, sizeof(status));
		status = cci_create_endpoint_at(NULL, "prize", 0, &endpoint, NULL);
		channel_send(channel, &status, sizeof(status));
	}
}

START_TEST(name_of_a_killed_owner_goes_to_exactly_one_rival)
{
	struct child rivals[RIVALS];

	for (int i = 0; i < RIVALS; i++)
		rivals[i] = child_start(compete, NULL);
	for (int round = 0; round < 2 * LIVES; round++) {
		int winner = -1;

		for (int i = 0; i < RIVALS; i++)
			channel_send(rivals[i].channel, &round, sizeof(round));
		for (int i = 0, status = 0; i < RIVALS; i++) {
			channel_receive(rivals[i].channel, &status, sizeof(status));
			if (status == CCI_SUCCESS && winner < 0)
				winner = i;
			else
				EXPECT_STATUS(status, CCI_EBUSY);
		}
		ck_assert_int_ge(winner, 0);
		ck_assert_uint_eq(count_sockets(), 1);
		child_kill(&rivals[winner]);
		rivals[winner] = child_start(compete, NULL);
	}
	for (int i = 0; i < RIVALS; i++)
		child_kill(&rivals[i]);
}
END_TEST

void add_death_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "deaths");

	tcase_add_loop_test(topic, peer_killed_at_any_instant_is_noticed_and_succeeded, 0, 2);
	tcase_add_test(topic, process_killed_while_it_opens_or_closes_leaves_nothing_for_long);
	tcase_add_test(topic, name_of_a_killed_owner_goes_to_exactly_one_rival);
}
