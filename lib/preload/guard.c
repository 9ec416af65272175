#include "preload/guard.h"

#include "preload/clock.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local struct thread this_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint32_t contenders;
static _Atomic uint64_t sleep_count;

static uint64_t bit_of(int number)
{
	return UINT64_C(1) << (number - 1);
}

static void change_mask(int how, uint64_t bits)
{
	sigset_t set;

	sigemptyset(&set);
	for (; bits; bits &= bits - 1)
		sigaddset(&set, __builtin_ctzll(bits) + 1);
	pthread_sigmask(how, &set, NULL);
}

void guard_drop(void)
{
	pthread_mutex_unlock(&lock);
}

void guard_retake(void)
{
	if (pthread_mutex_trylock(&lock) == 0)
		return;
	contenders++;
	pthread_mutex_lock(&lock);
	contenders--;
}

void guard_give_way(void)
{
	if (!atomic_load_explicit(&contenders, memory_order_relaxed))
		return;
	guard_drop();
	sched_yield();
	guard_retake();
}

void guard_sleep(uint64_t duration_ns)
{
	struct timespec duration = timespec_of(duration_ns);

	sleep_count++;
	guard_drop();
	nanosleep(&duration, NULL);
	guard_retake();
}

uint64_t guard_sleep_count(void)
{
	return sleep_count;
}

static void go_inside(void)
{
	int cancel_state = 0;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	this_thread.is_inside = true;
	atomic_signal_fence(memory_order_seq_cst);
	this_thread.saved_errno = errno;
	this_thread.cancel_state = cancel_state;
}

bool guard_enter(void)
{
	go_inside();
	guard_retake();
	return true;
}

static void run_deferred_handlers(void)
{
	uint64_t blocked_outside = atomic_exchange(&this_thread.blocked_outside, 0);

	this_thread.interrupts = false;
	change_mask(SIG_UNBLOCK, atomic_exchange(&this_thread.deferred, 0));
	if (blocked_outside)
		change_mask(SIG_BLOCK, blocked_outside);
}

static void go_outside(void)
{
	const int cancel_state = this_thread.cancel_state;

	errno = this_thread.saved_errno;
	atomic_signal_fence(memory_order_seq_cst);
	this_thread.is_inside = false;
	atomic_signal_fence(memory_order_seq_cst);
	pthread_setcancelstate(cancel_state, NULL);
	if (this_thread.deferred)
		run_deferred_handlers();
}

bool guard_try_enter(void)
{
	go_inside();
	if (pthread_mutex_trylock(&lock) == 0)
		return true;
	go_outside();
	return false;
}

void guard_leave(void)
{
	guard_drop();
	go_outside();
}

void guard_end_scope(const bool *is_held)
{
	(void)is_held;
	guard_leave();
}

void guard_defer(int number, siginfo_t *info, void *context, bool restarts)
{
	sigset_t *mask_on_return = &((ucontext_t *)context)->uc_sigmask;

	if (sigismember(mask_on_return, number) && !(this_thread.deferred & bit_of(number)))
		this_thread.blocked_outside |= bit_of(number);
	this_thread.deferred |= bit_of(number);
	if (!restarts)
		this_thread.interrupts = true;
	sigaddset(mask_on_return, number);
	/* With SA_NODEFER it would come back at once. */
	change_mask(SIG_BLOCK, bit_of(number));
	(void)syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info);
	if (this_thread.bell)
		(void)eventfd_write(this_thread.bell, 1);
}

bool guard_is_interrupted(const sigset_t *mask)
{
	for (uint64_t bits = this_thread.deferred; bits; bits &= bits - 1)
		if (!mask || !sigismember(mask, __builtin_ctzll(bits) + 1))
			return true;
	return false;
}

void guard_forget_other_threads(void)
{
	contenders = 0;
}
