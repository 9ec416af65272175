/* Calls from several threads at once. */
#include "conformance.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

#define EACH scaled(MOST_EACH, 100)
#define TOTAL (THREADS * EACH)

enum {
	THREADS = 4,
	MOST_EACH = 500,
	LENGTH = 200
};

typedef void (*job_fn)(uint32_t index);

struct worker {
	pthread_t thread;
	job_fn job;
	uint32_t index;
};

struct team {
	struct worker workers[THREADS];
};

static void *worker_main(void *argument)
{
	const struct worker *worker = argument;

	worker->job(worker->index);
	return NULL;
}

static void team_start(struct team *team, job_fn job)
{
	for (uint32_t i = 0; i < THREADS; i++) {
		struct worker *worker = &team->workers[i];

		*worker = (struct worker){.job = job, .index = i};
		ck_assert_int_eq(pthread_create(&worker->thread, NULL, worker_main, worker), 0);
	}
}

static void team_join(const struct team *team)
{
	for (uint32_t i = 0; i < THREADS; i++)
		pthread_join(team->workers[i].thread, NULL);
}

static void team_run(job_fn job)
{
	struct team team;

	team_start(&team, job);
	team_join(&team);
}

/* Half of the threads block, so that both kinds of send meet. */
static void send_share(uint32_t index)
{
	for (uint32_t i = 0; i < EACH; i++)
		EXPECT_OK(send_numbered(pair.client, index * EACH + i, LENGTH,
					index % 2 ? CCI_FLAG_BLOCKING : CCI_FLAG_SILENT));
}

START_TEST(threads_that_share_a_connection_each_keep_their_order)
{
	uint32_t next[THREADS] = {0};
	struct team senders;

	team_start(&senders, send_share);
	for (uint32_t i = 0; i < TOTAL; i++) {
		cci_event_t *event = expect_event(&server, CCI_EVENT_RECV);
		uint32_t sender = pattern_seed(event->recv.ptr) / EACH % THREADS;

		check_message(event, sender * EACH + next[sender]++, LENGTH);
		EXPECT_OK(cci_return_event(event));
	}
	team_join(&senders);
	expect_no_event(&client);
}
END_TEST

static _Atomic(cci_event_t *) taken[THREADS * MOST_EACH];

static void take_share(uint32_t index)
{
	for (uint32_t i = 0; i < EACH; i++) {
		cci_event_t *event = expect_event(&server, CCI_EVENT_RECV);
		uint32_t number = pattern_seed(event->recv.ptr) % TOTAL;

		REQUIRE(!atomic_exchange(&taken[number], event),
			"thread %u got message %u a second time", index, number);
	}
}

static void return_share(uint32_t index)
{
	for (uint32_t number = index; number < TOTAL; number += THREADS) {
		check_message(taken[number], number, LENGTH);
		EXPECT_OK(cci_return_event(taken[number]));
	}
}

START_TEST(each_event_goes_to_one_waiter_and_any_thread_may_return_it)
{
	struct team receivers;

	team_start(&receivers, take_share);
	team_run(send_share);
	team_join(&receivers);
	team_run(return_share);
	expect_no_event(&server);
}
END_TEST

static void poll_empty_queue(uint32_t index)
{
	for (uint32_t i = 0; i < 20 * (index + 1); i++) {
		cci_event_t *event = NULL;

		EXPECT_STATUS(cci_get_event(server.endpoint, &event), CCI_EAGAIN);
	}
}

START_TEST(threads_that_poll_an_empty_queue_cost_no_later_wake_up)
{
	struct pollfd handle = {.fd = server.handle, .events = POLLIN};

	for (uint32_t round = 0; round < scaled(50, 10); round++) {
		cci_event_t *event = NULL;

		team_run(poll_empty_queue);
		EXPECT_OK(send_numbered(pair.client, round, LENGTH, CCI_FLAG_SILENT));
		do
			REQUIRE(poll(&handle, 1, PATIENCE_MS) == 1, "wake-up %u was missed", round);
		while (cci_get_event(server.endpoint, &event) != CCI_SUCCESS);
		check_message(event, round, LENGTH);
		EXPECT_OK(cci_return_event(event));
	}
}
END_TEST

static void register_transfer_and_deregister(uint32_t index)
{
	for (uint32_t round = 0; round < scaled(25, 5); round++) {
		uint32_t seed = 1 + index * 100 + round;
		struct region local = region_open(&client, 50000, seed, READ_AND_WRITE);
		struct region remote = region_open(&server, 50000, 0, READ_AND_WRITE);

		EXPECT_OK(region_transfer(pair.client, &local, &remote, 0,
					  CCI_FLAG_WRITE | CCI_FLAG_BLOCKING));
		EXPECT_OK(cci_rma_deregister(server.endpoint, &remote.handle));
		EXPECT_OK(cci_rma_deregister(client.endpoint, &local.handle));
		REQUIRE(region_holds(&remote, seed), "thread %u wrote wrong bytes", index);
	}
}

START_TEST(threads_may_register_and_transfer_at_once)
{
	team_run(register_transfer_and_deregister);
}
END_TEST

static void live_whole_lives(uint32_t index)
{
	for (uint32_t round = 0; round < scaled(10, 2); round++) {
		library_init();
		struct node first = node_open();
		struct node second = node_open();

		expect_delivery(pair_open(&first, &second, index % UNICAST_ATTRIBUTES).client,
				&second);
		node_close(&first);
		node_close(&second);
		EXPECT_OK(cci_finalize());
	}
}

START_TEST(threads_may_init_create_destroy_and_finalize_at_once)
{
	EXPECT_OK(cci_finalize());
	team_run(live_whole_lives);
	library_init();
}
END_TEST

void add_thread_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "threads", setup_pair, teardown_library);

	tcase_add_test(topic, threads_that_share_a_connection_each_keep_their_order);
	tcase_add_test(topic, each_event_goes_to_one_waiter_and_any_thread_may_return_it);
	tcase_add_test(topic, threads_that_poll_an_empty_queue_cost_no_later_wake_up);
	tcase_add_test(topic, threads_may_register_and_transfer_at_once);
	tcase_add_test(topic, threads_may_init_create_destroy_and_finalize_at_once);
}
