/* Threads that share endpoints and queues. */
#include "topics.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
	THREADS = 4,
	ROUNDS = 25,
	KEY = 42,
	SLEEP_MS = 5
};

struct worker {
	pthread_t thread;
	uint32_t number;
	/* An operation's context is one of these, and any thread may take its completion. */
	atomic_uint transmitted;
	atomic_uint received;
	uint64_t tickets[ROUNDS];
};

static uint64_t next_ticket;

static void await(struct fid_cq *cq, const atomic_uint *count, unsigned target)
{
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;

	while (*count < target) {
		struct fi_cq_tagged_entry entry;
		ssize_t result = fi_cq_sread(cq, &entry, 1, NULL, SLEEP_MS);

		if (result == 1)
			++*(atomic_uint *)entry.op_context;
		else
			EXPECT_RESULT(result, -FI_EAGAIN);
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

void add_threads(TCase *topic)
{
	tcase_add_loop_test(topic, threads_that_share_everything_lose_and_repeat_nothing, 0,
			    RELIABLE_TYPES);
}
