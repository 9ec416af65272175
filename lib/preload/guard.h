/*
 * The shim's one lock. A thread that holds it, or sleeps under it, is "inside": its calls go
 * straight to the C library, it cannot be cancelled unless it sleeps, and its signal handlers wait
 * until it leaves. So a handler may use a socket, or jump away, as it may on kernel TCP.
 */
#ifndef PRELOAD_GUARD_H
#define PRELOAD_GUARD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Runs a function when the variable's scope ends, by cancellation too. */
#define AT_SCOPE_END(function) __attribute__((cleanup(function)))
/* Holds the guard until the scope ends. */
#define GUARD_SCOPE                                                                                \
	AT_SCOPE_END(guard_end_scope)                                                              \
	__attribute__((unused)) const bool guard_is_held = guard_enter()

/* The sets have a bit for each signal. */
struct thread {
	volatile bool is_inside;  /* always, for the threads of the shim and of the library */
	volatile bool interrupts; /* a deferred handler lacks SA_RESTART */
	volatile int bell;	  /* an eventfd that ends its sleep, or 0 */
	_Atomic uint64_t deferred;
	_Atomic uint64_t blocked_outside;   /* deferred ones that only a call's own mask let in */
	struct poller *volatile plain_wait; /* that it is in */
	volatile uint32_t handler_depth;
	int cancel_state;
	int saved_errno;
};

extern _Thread_local struct thread this_thread __attribute__((tls_model("initial-exec")));

/* These keep errno. Entering gives true. */
bool guard_enter(void);
/* Gives false if another thread has the lock. */
bool guard_try_enter(void);
void guard_leave(void);
void guard_end_scope(const bool *is_held);

/* These drop and retake the lock, and the thread stays inside. */
void guard_drop(void);
void guard_retake(void);
/* Lets in any thread that is waiting for the lock. */
void guard_give_way(void);
void guard_sleep(uint64_t duration_ns);
/* By all threads. While it grows, the lock is not stuck. It needs no guard. */
uint64_t guard_sleep_count(void);

/* From a signal handler, with its arguments: the signal comes again when the thread leaves. */
void guard_defer(int number, siginfo_t *info, void *context, bool restarts);
/* Whether a signal is waiting that the mask, which may be NULL, does not block. */
bool guard_is_interrupted(const sigset_t *mask);

void guard_forget_other_threads(void);

#endif
