#include "sys/lock.h"

#include "sys/clock.h"
#include "util/inlining.h"
#include "util/numbers.h"

#include <errno.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

/* If a bias is revoked sooner, threads share the lock, and the next is harder to earn. */
#define SHORTEST_USEFUL_BIAS_NS MILLISECOND
/* A revocation interrupts every core of the process, which may have a lock for each. */
#define UNASKED_BIAS_INTERVAL_NS MILLISECOND
/* Any other holder lets go sooner. */
#define HOLDER_PATIENCE_NS (500 * MILLISECOND)

enum {
	/* By then the mutex has cost about as much as a revocation, so sharing is never ruinous. */
	STREAK_FOR_BIAS = 512,
	LONGEST_STREAK_FOR_BIAS = 65536
};

static _Atomic uint64_t next_unasked_bias_ns;
/* A mutex learns its holder only after it is taken, and forgets that before it is free. */
static _Thread_local const struct lock *volatile changing_hands;

static bool membarrier(int command)
{
	return syscall(SYS_membarrier, command, 0, 0) == 0;
}

void lock_init(struct lock *lock, enum lock_bias bias)
{
	pthread_mutexattr_t attributes;

	*lock = (struct lock){.streak_for_bias = STREAK_FOR_BIAS};
	if (bias != BIAS_NEVER && membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED))
		lock->bias = bias;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
	pthread_mutex_init(&lock->mutex, &attributes);
	pthread_mutexattr_destroy(&attributes);
}

bool lock_is_held_here(struct lock *lock)
{
	if (atomic_load(&lock->owner) == lock_this_thread() && atomic_load(&lock->is_inside))
		return true;

	const bool is_unsure = changing_hands == lock;
	struct timespec deadline = {0};

	if (is_unsure && clock_gettime(CLOCK_REALTIME, &deadline) == 0)
		deadline = clock_timespec((uint64_t)deadline.tv_sec * SECOND +
					  (uint64_t)deadline.tv_nsec + HOLDER_PATIENCE_NS);

	int error = pthread_mutex_timedlock(&lock->mutex, &deadline);

	if (!error)
		pthread_mutex_unlock(&lock->mutex);
	return error == EDEADLK || (error && is_unsure);
}

void lock_destroy(struct lock *lock)
{
	pthread_mutex_destroy(&lock->mutex);
}

static void take_mutex(struct lock *lock)
{
	const struct lock *interrupted = changing_hands;

	changing_hands = lock;
	if (pthread_mutex_trylock(&lock->mutex) != 0) {
		atomic_fetch_add_explicit(&lock->contenders, 1, memory_order_relaxed);
		pthread_mutex_lock(&lock->mutex);
		atomic_fetch_sub_explicit(&lock->contenders, 1, memory_order_relaxed);
	}
	changing_hands = interrupted;
}

APART void lock_release_mutex(struct lock *lock)
{
	const struct lock *interrupted = changing_hands;

	changing_hands = lock;
	pthread_mutex_unlock(&lock->mutex);
	changing_hands = interrupted;
}

/* The lock may be gone. A private futex is only an address, and its waiters allow for strays. */
APART void lock_wake_revoker(struct lock *lock)
{
	(void)syscall(SYS_futex, &lock->is_inside, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

/* After the barrier, either the owner sees that the bias is gone or we see that it is inside. */
static void revoke_bias(struct lock *lock)
{
	atomic_store(&lock->is_biased, false);

	bool was_brief = clock_now_ns() - lock->biased_ns < SHORTEST_USEFUL_BIAS_NS;
	bool has_barrier = membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
	struct timespec pause = {.tv_nsec = 20 * MILLISECOND};
	/* An owner that was interrupted on its way out, after its look at the bias, wakes nobody.
	 */
	const struct timespec nap = {.tv_nsec = MILLISECOND};

	/* A filter may have come to forbid it. No store stays unseen for this long. */
	while (!has_barrier && syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &pause, &pause) &&
	       errno == EINTR)
		;
	while (atomic_load_explicit(&lock->is_inside, memory_order_acquire))
		(void)syscall(SYS_futex, &lock->is_inside, FUTEX_WAIT_PRIVATE, true, &nap, NULL, 0);
	if (!has_barrier)
		lock->bias = BIAS_NEVER;
	lock->streak_for_bias =
		was_brief ? min_u32(2 * lock->streak_for_bias, LONGEST_STREAK_FOR_BIAS)
			  : STREAK_FOR_BIAS;
}

void lock_take_in_passing(struct lock *lock)
{
	take_mutex(lock);
	if (atomic_load_explicit(&lock->is_biased, memory_order_relaxed))
		revoke_bias(lock);
	lock->streak = 0;
}

APART void lock_take_mutex(struct lock *lock)
{
	take_mutex(lock);
	if (lock->bias == BIAS_NEVER)
		return;
	if (atomic_load_explicit(&lock->is_biased, memory_order_relaxed)) {
		revoke_bias(lock);
		if (lock->bias == BIAS_UNTIL_SHARED)
			lock->bias = BIAS_NEVER;
	}
	lock->streak = lock->last_holder == lock_this_thread() ? lock->streak + 1 : 0;
	lock->last_holder = lock_this_thread();
}

static bool claim_unasked_bias(uint64_t now_ns)
{
	uint64_t next_ns = atomic_load_explicit(&next_unasked_bias_ns, memory_order_relaxed);

	return now_ns >= next_ns &&
	       atomic_compare_exchange_strong(&next_unasked_bias_ns, &next_ns,
					      now_ns + UNASKED_BIAS_INTERVAL_NS);
}

APART void lock_grant_bias(struct lock *lock)
{
	const void *owner = atomic_load_explicit(&lock->owner, memory_order_relaxed);

	lock->streak = 0;
	if (lock->bias == BIAS_NEVER || (owner && owner != lock_this_thread()))
		return;

	uint64_t now_ns = clock_now_ns();

	if (lock->bias == BIAS_UNTIL_SHARED && !claim_unasked_bias(now_ns))
		return;
	lock->biased_ns = now_ns;
	atomic_store_explicit(&lock->owner, lock_this_thread(), memory_order_relaxed);
	atomic_store_explicit(&lock->is_biased, true, memory_order_release);
}
