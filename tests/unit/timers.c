#include "util/timers.h"

#include "unit.h"

enum {
	TIMERS = 100
};

static struct timers heap;
static struct timer timers[TIMERS];
static uint64_t deadlines_ns[TIMERS];

static uint64_t check_against_model(void)
{
	uint64_t earliest_ns = NEVER;

	for (size_t i = 0; i < TIMERS; i++) {
		REQUIRE(timer_deadline_ns(&timers[i]) == deadlines_ns[i], "timer %zu is wrong", i);
		earliest_ns = min_u64(earliest_ns, deadlines_ns[i]);
	}
	REQUIRE(timers_next_ns(&heap) == earliest_ns, "the next deadline is wrong");
	return earliest_ns;
}

START_TEST(earliest_timer_fires_first_and_only_when_due)
{
	chance_seed(_i);
	for (size_t i = 0; i < TIMERS; i++)
		deadlines_ns[i] = NEVER;
	for (uint64_t now_ns = 0; now_ns < 20000; now_ns++) {
		uint32_t index = chance_below(TIMERS);

		deadlines_ns[index] = chance_below(5) ? now_ns + chance_below(200) : NEVER;
		timers_set(&heap, &timers[index], deadlines_ns[index]);

		uint64_t earliest_ns = check_against_model();
		const struct timer *due = timers_take_due(&heap, now_ns);

		REQUIRE((due != NULL) == (earliest_ns <= now_ns), "a timer is early or late");
		if (due) {
			REQUIRE(deadlines_ns[due - timers] == earliest_ns, "the wrong timer fired");
			deadlines_ns[due - timers] = NEVER;
		}
	}
}
END_TEST

START_TEST(lazy_timer_advances_and_cancels_but_never_recedes)
{
	timers_set_lazily(&heap, timers, 50);
	timers_set_lazily(&heap, timers, 70);
	ck_assert_uint_eq(timers_next_ns(&heap), 50);
	timers_set_lazily(&heap, timers, 30);
	ck_assert_uint_eq(timers_next_ns(&heap), 30);
	timers_set_lazily(&heap, timers, NEVER);
	ck_assert_ptr_null(timers_take_due(&heap, NEVER - 1));
}
END_TEST

START_TEST(a_million_timers_fire_in_order_without_exhausting_the_stack)
{
	static struct timer many[1000000];

	for (size_t i = 0; i < COUNT_OF(many); i++)
		timers_set(&heap, &many[i], i);
	for (size_t i = 0; i < COUNT_OF(many); i++)
		REQUIRE(timers_take_due(&heap, i) == &many[i], "timer %zu is out of order", i);
	ck_assert_uint_eq(timers_next_ns(&heap), NEVER);
}
END_TEST

void add_timers_tests(TCase *topic)
{
	tcase_add_loop_test(topic, earliest_timer_fires_first_and_only_when_due, 0, SEEDS);
	tcase_add_test(topic, lazy_timer_advances_and_cancels_but_never_recedes);
	tcase_add_test(topic, a_million_timers_fire_in_order_without_exhausting_the_stack);
}
