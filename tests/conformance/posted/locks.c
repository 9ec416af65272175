/* Which mutexes each thread takes. The library's calls resolve to the two functions here. */
#include "posted.h"

#include <dlfcn.h>
#include <pthread.h>

enum {
	THREADS = 2,
	MAX_MUTEXES = 16
};

typedef int mutex_call(pthread_mutex_t *mutex);

struct worker {
	struct node ends[2];
	cci_address_t others[2];
	uint8_t *buffers[2];
	uint64_t key;
	cci_counter_t *counter;

	const pthread_mutex_t *mutexes[MAX_MUTEXES];
	size_t mutex_count;
};

static _Thread_local struct worker *recorded;
static mutex_call *real_lock;
static mutex_call *real_trylock;

static bool has_taken(const struct worker *worker, const pthread_mutex_t *mutex)
{
	for (size_t i = 0; i < worker->mutex_count; i++)
		if (worker->mutexes[i] == mutex)
			return true;
	return false;
}

static void record(const pthread_mutex_t *mutex)
{
	if (recorded && recorded->mutex_count < MAX_MUTEXES && !has_taken(recorded, mutex))
		recorded->mutexes[recorded->mutex_count++] = mutex;
}

/* The first call comes before there is a second thread. */
static void find_real_calls(void)
{
	if (real_lock)
		return;
	real_trylock = (mutex_call *)dlsym(RTLD_NEXT, "pthread_mutex_trylock");
	real_lock = (mutex_call *)dlsym(RTLD_NEXT, "pthread_mutex_lock");
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	find_real_calls();
	record(mutex);
	return real_lock(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
	find_real_calls();
	record(mutex);
	return real_trylock(mutex);
}

static void exchange(const struct worker *worker, size_t length)
{
	const struct node *sender = &worker->ends[0];
	const struct node *receiver = &worker->ends[1];

	POST(receiver, RECV, .address = worker->others[1], PART(worker->buffers[1], length));
	POST(sender, SEND, .address = worker->others[0], PART(worker->buffers[0], length),
	     .counter = worker->counter);
	EXPECT_OK(outcome_of(expect_event(receiver, CCI_EVENT_MATCH)).status);
	POST(sender, ATOMIC, .address = worker->others[0], .key = worker->key,
	     PART(worker->buffers[0], 8), .atomic = CCI_ATOMIC_ADD, .datatype = CCI_UINT64);
	EXPECT_OK(outcome_of(expect_event(sender, CCI_EVENT_SEND)).status);
}

static void *work(void *argument)
{
	const uint32_t rounds = scaled(20, 4);
	struct worker *worker = argument;

	exchange(worker, 8);
	recorded = worker;
	for (uint32_t round = 1; round < rounds; round++)
		exchange(worker, round % 2 ? LONG_BYTES : 8);
	EXPECT_COUNTS(worker->counter, rounds, 0);
	recorded = NULL;
	return NULL;
}

static void prepare(struct worker *worker)
{
	for (size_t side = 0; side < 2; side++) {
		worker->ends[side] = node_open_addressed(NULL);
		worker->buffers[side] = scratch(LONG_BYTES);
	}
	for (size_t side = 0; side < 2; side++)
		worker->others[side] =
			address_insert(&worker->ends[side], worker->ends[1 - side].uri);
	worker->key = expose(&worker->ends[1], scratch(8), 8, CCI_FLAG_WRITE);
	worker->counter = counter_open(&worker->ends[0]);
}

START_TEST(threads_with_their_own_endpoints_take_no_lock_in_common)
{
	static struct worker workers[THREADS];
	pthread_t threads[THREADS];

	for (size_t i = 0; i < THREADS; i++)
		prepare(&workers[i]);
	for (size_t i = 0; i < THREADS; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
	for (size_t i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		/* Each endpoint has a lock, so with fewer the calls were not seen. */
		ck_assert_uint_ge(workers[i].mutex_count, 2);
		ck_assert_uint_lt(workers[i].mutex_count, MAX_MUTEXES);
	}
	for (size_t i = 0; i < workers[0].mutex_count; i++)
		ck_assert(!has_taken(&workers[1], workers[0].mutexes[i]));
}
END_TEST

void add_lock_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "locks", setup_library),
		       threads_with_their_own_endpoints_take_no_lock_in_common);
}
