/* Threads that share endpoints and queues. */
#include "topics.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
	THREADS = 4,
	ROUNDS = 25,
	KEY = 42,
	SLEEP_MS = 5,
	/* More than it takes a poller to get the bias of our locks, and longer than makes it brief.
	 */
	LONE_POLLS = 700,
	LONE_MS = 2
};

struct worker {
	pthread_t thread;
	uint32_t number;
	bool intrudes; /* on a thread that polls alone between the rounds */
	/* An operation's context is one of these, and any thread may take its completion. */
	atomic_uint transmitted;
	atomic_uint received;
	uint64_t tickets[ROUNDS];
};

static uint64_t next_ticket;
static atomic_uint polls;

static void count_completion(ssize_t result, const struct fi_cq_tagged_entry *entry)
{
	if (result == 1)
		++*(atomic_uint *)entry->op_context;
	else
		EXPECT_RESULT(result, -FI_EAGAIN);
}

static void let_poller_be_alone(void)
{
	uint32_t before = polls;

	WAIT_UNTIL(polls - before > LONE_POLLS);
	sleep_ms(LONE_MS);
}

static void await(struct fid_cq *cq, const atomic_uint *count, unsigned target)
{
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;

	while (*count < target) {
		struct fi_cq_tagged_entry entry;

		count_completion(fi_cq_sread(cq, &entry, 1, NULL, SLEEP_MS), &entry);
		EXPECT(now_ms() < give_up_ms);
	}
}

static void *work(void *argument)
{
	static const uint64_t one = 1;
	struct worker *worker = argument;
	uint8_t source[SMALL_BYTES];
	uint8_t target[SMALL_BYTES];

	for (uint32_t round = 0; round < ROUNDS; round++) {
		uint32_t seed = worker->number * ROUNDS + round;

		if (worker->intrudes)
			let_poller_be_alone();
		pattern_fill(source, sizeof(source), seed);
		POST(fi_tsend(sender.ep, source, sizeof(source), NULL, receiver.address,
			      worker->number, &worker->transmitted));
		POST(fi_trecv(receiver.ep, target, sizeof(target), NULL, FI_ADDR_UNSPEC,
			      worker->number, 0, &worker->received));
		POST(fi_fetch_atomic(sender.ep, &one, 1, NULL, &worker->tickets[round], NULL,
				     receiver.address, 0, KEY, FI_UINT64, FI_SUM,
				     &worker->transmitted));
		await(receiver.rx_cq, &worker->received, round + 1);
		await(sender.tx_cq, &worker->transmitted, 2 * (round + 1));
		EXPECT(pattern_holds(target, sizeof(target), seed));
	}
	return NULL;
}

START_TEST(threads_that_share_everything_lose_and_repeat_nothing)
{
	static struct worker workers[THREADS];
	bool taken[THREADS * ROUNDS] = {false};

	pair_open_with(endpoint_types[_i], (struct side_spec){.wait = FI_WAIT_UNSPEC});
	mr_open(&next_ticket, sizeof(next_ticket), REMOTE_ACCESS, KEY);
	for (uint32_t i = 0; i < THREADS; i++) {
		workers[i].number = i;
		SUCCEEDS(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
	}
	for (size_t i = 0; i < THREADS; i++) {
		SUCCEEDS(pthread_join(workers[i].thread, NULL));
		for (size_t round = 0; round < ROUNDS; round++) {
			uint64_t ticket = workers[i].tickets[round];

			EXPECT(ticket < COUNT_OF(taken) && !taken[ticket]);
			taken[ticket] = true;
		}
	}
	EXPECT_EMPTY(sender.tx_cq);
	EXPECT_EMPTY(receiver.rx_cq);
}
END_TEST

START_TEST(thread_that_intrudes_on_a_lone_poller_loses_and_repeats_nothing)
{
	static struct worker worker = {.intrudes = true};
	struct fi_cq_tagged_entry entry;

	pair_open_with(FI_EP_RDM, (struct side_spec){.wait = FI_WAIT_UNSPEC});
	mr_open(&next_ticket, sizeof(next_ticket), REMOTE_ACCESS, KEY);
	SUCCEEDS(pthread_create(&worker.thread, NULL, work, &worker));
	for (; worker.received < ROUNDS || worker.transmitted < 2 * ROUNDS; polls++) {
		count_completion(fi_cq_read(receiver.rx_cq, &entry, 1), &entry);
		count_completion(fi_cq_read(sender.tx_cq, &entry, 1), &entry);
	}
	SUCCEEDS(pthread_join(worker.thread, NULL));
	for (uint64_t round = 0; round < ROUNDS; round++)
		EXPECT_EQUAL(worker.tickets[round], round);
	EXPECT_EMPTY(sender.tx_cq);
	EXPECT_EMPTY(receiver.rx_cq);
}
END_TEST

void add_threads(TCase *topic)
{
	tcase_add_loop_test(topic, threads_that_share_everything_lose_and_repeat_nothing, 0,
			    RELIABLE_TYPES);
	tcase_add_test(topic, thread_that_intrudes_on_a_lone_poller_loses_and_repeats_nothing);
}
