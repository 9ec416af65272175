#include "sys/lock.h"

#include "sys/clock.h"
#include "unit.h"
#include "util/numbers.h"

#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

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

_Noreturn static void release_under_a_tracer(struct lock *shared, bool is_revoked)
{
	lock_init(shared, BIAS_AGAIN_AND_AGAIN);
	lock_grant_bias(shared);
	lock_take(shared);
	shared->is_biased = !is_revoked;
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
		lock_release(shared);
	_exit(0);
}

/* The owner runs an instruction at a time, and the memory goes as soon as it is out. */
START_TEST(a_lock_may_be_freed_as_soon_as_its_owner_is_out)
{
	int memory = memfd_create("lock", MFD_CLOEXEC);
	int status = 0;

	EXPECT_SYSCALL(ftruncate(memory, sizeof(lock)));

	struct lock *shared =
		mmap(NULL, sizeof(lock), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
	pid_t owner = fork();

	if (owner == 0)
		release_under_a_tracer(shared, _i);
	EXPECT_SYSCALL(waitpid(owner, &status, 0));
	if (status == 0) {
		puts("Skipping the freed lock: ptrace is forbidden");
		return;
	}
	ck_assert(shared->is_inside);
	while (shared->is_inside) {
		EXPECT_SYSCALL(ptrace(PTRACE_SINGLESTEP, owner, NULL, NULL));
		EXPECT_SYSCALL(waitpid(owner, &status, 0));
	}
	EXPECT_SYSCALL(ftruncate(memory, 0));
	EXPECT_SYSCALL(ptrace(PTRACE_DETACH, owner, NULL, NULL));
	EXPECT_SYSCALL(waitpid(owner, &status, 0));
	ck_assert_int_eq(status, 0);
}
END_TEST

/* Its exit status is 0 unless it would have waited for ever. */
static void take_unless_held(int signal_number)
{
	(void)signal_number;
	/* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): as an exit handler would */
	_exit(!lock_is_held_here(&lock) && pthread_mutex_trylock(&lock.mutex) != 0);
}

static _Noreturn void poll_under_a_tracer(void)
{
	signal(SIGUSR1, take_unless_held);
	lock_init(&lock, BIAS_NEVER);
	poll_once();
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
		poll_once();
	raise(SIGKILL);
	abort();
}

/* Says whether the call was still going on after so many instructions. */
static bool interrupt_after(unsigned steps)
{
	int status = 0;
	pid_t poller = fork();

	if (poller == 0)
		poll_under_a_tracer();
	EXPECT_SYSCALL(waitpid(poller, &status, 0));
	for (unsigned i = 0; i < steps && WIFSTOPPED(status); i++) {
		EXPECT_SYSCALL(ptrace(PTRACE_SINGLESTEP, poller, NULL, NULL));
		EXPECT_SYSCALL(waitpid(poller, &status, 0));
	}
	if (!WIFSTOPPED(status))
		return false;
	EXPECT_SYSCALL(ptrace(PTRACE_DETACH, poller, NULL, (void *)SIGUSR1));
	EXPECT_SYSCALL(waitpid(poller, &status, 0));
	REQUIRE(status == 0, "after %u instructions, the lock is taken and not held", steps);
	return true;
}

START_TEST(a_signal_handler_knows_of_its_lock_at_every_instruction)
{
	unsigned steps = 0;

	while (interrupt_after(steps))
		steps++;
	if (!steps)
		puts("Skipping the interrupted lock: ptrace is forbidden");
}
END_TEST

START_TEST(a_revoker_gets_the_lock_from_an_owner_that_left_without_seeing_it)
{
	bool is_in_passing = true;

	lock_init(&lock, BIAS_AGAIN_AND_AGAIN);
	ck_assert(earns_bias());
	lock_take(&lock);

	uint64_t count = guarded_count;
	pthread_t thread = start_other_thread(&is_in_passing);

	WAIT_UNTIL(!lock.is_biased);
	sleep_ms(QUIET_MS);
	ck_assert_uint_eq(guarded_count, count);
	lock.is_held_by_bias = false;
	lock.is_inside = false;
	ck_assert_int_eq(pthread_join(thread, NULL), 0);
	ck_assert_uint_eq(guarded_count, count + 1);
}
END_TEST

void add_lock_tests(TCase *topic)
{
	struct lock probe;

	tcase_add_test(topic, a_signal_handler_knows_of_its_lock_at_every_instruction);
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
	tcase_add_loop_test(topic, a_lock_may_be_freed_as_soon_as_its_owner_is_out, 0, 2);
	tcase_add_test(topic, a_revoker_gets_the_lock_from_an_owner_that_left_without_seeing_it);
}
