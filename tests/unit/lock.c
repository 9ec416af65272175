#include "sys/lock.h"

#include "sys/clock.h"
#include "unit.h"
#include "util/numbers.h"

enum {
	/* More than the longest streak that a bias can take. */
	CALLS = 100000,
	INTRUSIONS = 200
};

static struct lock lock;
static uint64_t guarded_count;
static _Atomic uint64_t present_ns = SECOND;

uint64_t clock_now_ns(void)
{
	return present_ns;
}

static void poll_once(void)
{
	lock_take(&lock);
	guarded_count++;
	lock_offer_bias(&lock);
	lock_release(&lock);
}

static bool earns_bias(void)
{
	for (int i = 0; i < CALLS && !lock.is_biased; i++)
		poll_once();
	return lock.is_biased;
}

static void *call(void *is_in_passing)
{
	(*(bool *)is_in_passing ? lock_take_in_passing : lock_take)(&lock);
	guarded_count++;
	lock_release(&lock);
	return NULL;
}

static pthread_t start_other_thread(bool *is_in_passing)
{
	pthread_t thread;

	ck_assert_int_eq(pthread_create(&thread, NULL, call, is_in_passing), 0);
	return thread;
}

static void call_from_other_thread(bool is_in_passing)
{
	ck_assert_int_eq(pthread_join(start_other_thread(&is_in_passing), NULL), 0);
	ck_assert(!lock.is_biased);
}

START_TEST(only_an_asked_bias_comes_back_after_the_program_has_shared_the_lock)
{
	present_ns += SECOND;
	lock_init(&lock, _i ? BIAS_AGAIN_AND_AGAIN : BIAS_UNTIL_SHARED);
	ck_assert(earns_bias());
	call_from_other_thread(false);
	present_ns += SECOND;
	ck_assert_int_eq(earns_bias(), _i);
}
END_TEST

START_TEST(an_unasked_bias_comes_back_after_background_work_but_not_at_once)
{
	present_ns += SECOND;
	lock_init(&lock, _i ? BIAS_AGAIN_AND_AGAIN : BIAS_UNTIL_SHARED);
	ck_assert(earns_bias());
	present_ns += MILLISECOND - 1;
	call_from_other_thread(true);
	ck_assert_int_eq(earns_bias(), _i);
	present_ns++;
	ck_assert(earns_bias());
}
END_TEST

START_TEST(no_update_is_lost_when_the_bias_is_revoked_under_its_owner)
{
	bool is_in_passing = true;
	uint64_t expected = 0;

	lock_init(&lock, BIAS_UNTIL_SHARED);
	for (int i = 0; i < INTRUSIONS; i++) {
		present_ns += SECOND;
		for (; !lock.is_biased; expected++)
			poll_once();

		pthread_t thread = start_other_thread(&is_in_passing);

		present_ns += 2 * MILLISECOND;
		for (; lock.is_biased; expected++)
			poll_once();
		ck_assert_int_eq(pthread_join(thread, NULL), 0);
		ck_assert_uint_eq(guarded_count, ++expected);
	}
}
END_TEST

void add_lock_tests(TCase *topic)
{
	struct lock probe;

	lock_init(&probe, BIAS_UNTIL_SHARED);
	lock_destroy(&probe);
	if (probe.bias == BIAS_NEVER) {
		puts("Skipping the lock's bias: this kernel has no membarrier");
		return;
	}
	tcase_add_loop_test(
		topic, only_an_asked_bias_comes_back_after_the_program_has_shared_the_lock, 0, 2);
	tcase_add_loop_test(topic, an_unasked_bias_comes_back_after_background_work_but_not_at_once,
			    0, 2);
	tcase_add_test(topic, no_update_is_lost_when_the_bias_is_revoked_under_its_owner);
}
