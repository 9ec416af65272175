/*
 * A mutex that can be biased to one thread. That thread then takes it with plain stores, and any
 * other pays for both, with a barrier that the kernel runs on the owner's core.
 */
#ifndef SYS_LOCK_H
#define SYS_LOCK_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum __attribute__((packed)) lock_bias {
	BIAS_NEVER,
	BIAS_UNTIL_SHARED, /* and seldom, since nobody has asked for what a revocation costs */
	BIAS_AGAIN_AND_AGAIN
};

struct lock {
	_Atomic(const void *) owner; /* set once, so that only one thread ever writes is_inside */
	_Atomic uint32_t is_inside;  /* the owner holds it by the bias, or is trying to */
	atomic_bool is_biased;	     /* changes only under the mutex */
	bool is_held_by_bias;
	enum lock_bias bias;
	atomic_uint contenders; /* threads that are waiting for it */
	uint32_t streak;	/* of the last holder's */
	uint32_t streak_for_bias;
	const void *last_holder;
	uint64_t biased_ns;
	pthread_mutex_t mutex;
};

/* It stays a plain mutex if the kernel lacks the barrier. */
void lock_init(struct lock *lock, enum lock_bias bias);
void lock_destroy(struct lock *lock);

/* Takes it by the mutex, for work of the library's own, which is no sign that it is shared. */
void lock_take_in_passing(struct lock *lock);

/* For a signal handler, about the call that it has interrupted. It waits at most briefly. */
bool lock_is_held_here(struct lock *lock);

/* The slow halves of what follows. */
void lock_take_mutex(struct lock *lock);
void lock_release_mutex(struct lock *lock);
void lock_wake_revoker(struct lock *lock);
void lock_grant_bias(struct lock *lock);

static inline const void *lock_this_thread(void)
{
#if defined(__x86_64__) || defined(__aarch64__)
	return __builtin_thread_pointer();
#else
	return (const void *)pthread_self();
#endif
}

/* The store comes last: after it, another thread may take the lock and free it. */
static inline void lock_step_out(struct lock *lock)
{
	bool is_revoked = !atomic_load_explicit(&lock->is_biased, memory_order_relaxed);

	atomic_store_explicit(&lock->is_inside, false, memory_order_release);
	if (is_revoked)
		lock_wake_revoker(lock);
}

static inline void lock_take(struct lock *lock)
{
	if (atomic_load_explicit(&lock->is_biased, memory_order_acquire) &&
	    atomic_load_explicit(&lock->owner, memory_order_relaxed) == lock_this_thread()) {
		atomic_store_explicit(&lock->is_inside, true, memory_order_relaxed);
		atomic_signal_fence(memory_order_seq_cst);
		if (atomic_load_explicit(&lock->is_biased, memory_order_acquire)) {
			lock->is_held_by_bias = true;
			return;
		}
		lock_step_out(lock);
	}
	lock_take_mutex(lock);
}

/*
 * Biases it to the holder, if that has had it to itself for a while. No thread may be waiting on a
 * condition, since it would wake with the mutex alone.
 */
static inline void lock_offer_bias(struct lock *lock)
{
	if (!lock->is_held_by_bias && lock->streak >= lock->streak_for_bias)
		lock_grant_bias(lock);
}

static inline void lock_release(struct lock *lock)
{
	if (lock->is_held_by_bias) {
		lock->is_held_by_bias = false;
		lock_step_out(lock);
	} else {
		lock_release_mutex(lock);
	}
}

#endif
