/* A fork at the worst moment. */
#include "faults.h"
#include "support/peer.h"
#include "support/usage.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static struct node doomed;
static atomic_bool destroyed;

static void *destroy(void *unused)
{
	node_close(&doomed);
	destroyed = true;
	return unused;
}

/* The OS handle is the program's, so it stays open. */
static void count_inherited(int channel, const void *argument)
{
	const struct id_list *descriptors = argument;
	uint32_t count = 0;

	for (size_t i = 0; i < descriptors->count; i++)
		count += descriptors->ids[i] != doomed.handle &&
			 fcntl(descriptors->ids[i], F_GETFD) != -1;
	channel_send(channel, &count, sizeof(count));
	pause();
}

/* False if the endpoint had stopped lingering by the time of the fork, as it may under load. */
static bool fork_during_destroy(const struct peer *peer, uint32_t *inherited)
{
	struct node witness = node_open();
	pthread_t destroyer;

	usage_mark();
	doomed = node_open();

	struct id_list descriptors = usage_new_descriptors();
	struct pair pair = pair_open(&doomed, &witness, CCI_CONN_ATTR_RO);
	cci_connection_t *stuck = connect_to(&doomed, peer->uri, CCI_CONN_ATTR_RO);

	/* A send that is never acked makes it linger, and the witness learns when that begins. */
	ck_assert_uint_gt(descriptors.count, 1);
	child_pause(&peer->process);
	send_series(stuck, 1, 64, 0);
	destroyed = false;
	ck_assert_int_eq(pthread_create(&destroyer, NULL, destroy, NULL), 0);
	expect_disconnected(pair.server);

	struct child child = child_start(count_inherited, &descriptors);
	bool in_time = !destroyed;

	/* Had the endpoint just been freed, the channel could have taken one of its numbers. */
	for (size_t i = 0; i < descriptors.count; i++)
		in_time &= descriptors.ids[i] != child.channel;
	channel_receive(child.channel, inherited, sizeof(*inherited));
	child_kill(&child);
	child_resume(&peer->process);
	ck_assert_int_eq(pthread_join(destroyer, NULL), 0);
	expect_nothing_left_open();
	node_close(&witness);
	return in_time;
}

START_TEST(child_holds_no_descriptor_of_an_endpoint_that_was_being_destroyed)
{
	struct peer peer = peer_start(&(struct peer_spec){.device = loopback});
	uint32_t inherited = 0;

	library_start(&loopback, NULL);
	WAIT_UNTIL(fork_during_destroy(&peer, &inherited));
	ck_assert_uint_eq(inherited, 0);
	EXPECT_OK(cci_finalize());
	peer_stop(&peer);
}
END_TEST

void add_forking_tests(Suite *suite)
{
	tcase_add_test(runner_add_topic(suite, "forking", NULL, NULL),
		       child_holds_no_descriptor_of_an_endpoint_that_was_being_destroyed);
}
