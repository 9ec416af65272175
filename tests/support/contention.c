#include "support/contention.h"

#include "support/posting.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

enum {
	MAX_CONTENDERS = 4,
	MAX_ROUNDS = 1000
};

/* The processor adds to an integer in one step, and to a double in a loop. */
struct sums {
	_Atomic uint64_t integer;
	_Atomic double real;
};

struct initiator {
	struct contender contender;
	uint32_t rounds;
	uint64_t *fetched;
	atomic_size_t *finished;
};

static void *add_remotely(void *argument)
{
	const struct initiator *initiator = argument;
	cci_connection_t *connection = initiator->contender.connection;
	const struct node node = {.endpoint = connection->endpoint};
	cci_counter_t *counter = counter_open(&node);

	for (uint32_t round = 0; round < initiator->rounds; round++) {
		POST(&node, ATOMIC, .connection = connection, .key = initiator->contender.key,
		     .counter = counter, .atomic = CCI_ATOMIC_ADD, .datatype = CCI_UINT64,
		     PART(&(uint64_t){1}, 8), .result = &initiator->fetched[round]);
		POST(&node, ATOMIC, .connection = connection, .key = initiator->contender.key,
		     .counter = counter, .atomic = CCI_ATOMIC_ADD, .datatype = CCI_DOUBLE,
		     PART(&(double){1}, 8), .offset = offsetof(struct sums, real));
	}
	EXPECT_COUNTS(counter, 2 * (uint64_t)initiator->rounds, 0);
	EXPECT_OK(cci_counter_close(counter));
	atomic_fetch_add(initiator->finished, 1);
	return NULL;
}

static void add_locally(struct sums *sums)
{
	double old = atomic_load(&sums->real);

	while (!atomic_compare_exchange_weak(&sums->real, &old, old + 1))
		continue;
	atomic_fetch_add(&sums->integer, 1);
}

static int compare_words(const void *left, const void *right)
{
	uint64_t first = *(const uint64_t *)left;
	uint64_t second = *(const uint64_t *)right;

	return (first > second) - (first < second);
}

void expect_atomic_additions(const struct contender *contenders, size_t count, void *memory)
{
	static uint64_t fetched[MAX_CONTENDERS * MAX_ROUNDS];
	const uint32_t rounds = scaled(MAX_ROUNDS, 25);
	struct initiator initiators[MAX_CONTENDERS];
	pthread_t threads[MAX_CONTENDERS];
	struct sums *sums = memory;
	atomic_size_t finished = 0;
	uint64_t additions = count * rounds;

	REQUIRE(count <= MAX_CONTENDERS, "too many contenders");
	atomic_store(&sums->integer, 0);
	atomic_store(&sums->real, 0);
	for (size_t i = 0; i < count; i++) {
		initiators[i] =
			(struct initiator){contenders[i], rounds, &fetched[i * rounds], &finished};
		ck_assert_int_eq(pthread_create(&threads[i], NULL, add_remotely, &initiators[i]),
				 0);
	}
	while (atomic_load(&finished) < count) {
		add_locally(sums);
		/* The initiators and the library's threads need the processors too. */
		if (++additions % 4096 == 0)
			sleep_ms(scaled(0, 10));
	}
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);

	ck_assert_uint_eq(atomic_load(&sums->integer), additions);
	ck_assert_uint_eq((uint64_t)atomic_load(&sums->real), additions);
	qsort(fetched, count * rounds, sizeof(*fetched), compare_words);
	for (size_t i = 1; i < count * rounds; i++)
		REQUIRE(fetched[i - 1] != fetched[i], "two additions fetched the same value");
}
