/* The calls that install signal handlers. Each gets a stand-in that can put it off; see guard.h. */
#include "preload/calls/real.h"
#include "preload/guard.h"
#include "preload/interest.h"

#include <stdatomic.h>

typedef void informed_handler(int number, siginfo_t *info, void *context);

/* The program's. A handler is called with three arguments, as the kernel does with either kind. */
static informed_handler *_Atomic handlers[NSIG];
static _Atomic bool wants_info[NSIG];

static bool is_fault(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
	       number == SIGTRAP || number == SIGSYS || number == SIGABRT;
}

/* The handler may jump away, and the thread is then no longer waiting. */
static void run_handler(int number, siginfo_t *info, void *context)
{
	struct poller *const poller = this_thread.plain_wait;

	this_thread.plain_wait = NULL;
	if (poller)
		poller_count_wait(poller, false);
	this_thread.handler_depth++;
	handlers[number](number, info, context);
	this_thread.handler_depth--;
	if (poller)
		poller_count_wait(poller, true);
	this_thread.plain_wait = poller;
}

static void stand_in(int number, siginfo_t *info, void *context)
{
	if (!this_thread.is_inside) {
		run_handler(number, info, context);
		return;
	}

	const int error = errno;
	struct sigaction action = {0};

	(void)real.sigaction(number, NULL, &action);
	if ((unsigned)action.sa_flags & SA_RESETHAND) {
		action.sa_sigaction = stand_in;
		(void)real.sigaction(number, &action, NULL);
	}
	guard_defer(number, info, context, action.sa_flags & SA_RESTART);
	errno = error;
}

static bool needs_stand_in(int number, const struct sigaction *action)
{
	return number > 0 && number < NSIG && !is_fault(number) && action &&
	       action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
	       action->sa_sigaction != stand_in;
}

HOOK int sigaction(int number, const struct sigaction *restrict action,
		   struct sigaction *restrict earlier)
{
	if (number <= 0 || number >= NSIG)
		return REAL(sigaction)(number, action, earlier);

	informed_handler *const earlier_handler = handlers[number];
	const bool wanted_info = wants_info[number];
	struct sigaction ours;

	if (needs_stand_in(number, action)) {
		ours = *action;
		ours.sa_sigaction = stand_in;
		ours.sa_flags |= SA_SIGINFO;
		handlers[number] = action->sa_sigaction;
		wants_info[number] = action->sa_flags & SA_SIGINFO;
		action = &ours;
	}

	int result = REAL(sigaction)(number, action, earlier);

	if (result == 0 && earlier && earlier->sa_sigaction == stand_in) {
		earlier->sa_sigaction = earlier_handler;
		earlier->sa_flags &= wanted_info ? ~0 : ~SA_SIGINFO;
	}
	return result;
}

/* The C library chooses the flags, and the stand-in then takes the handler's place. */
static sighandler_t install(sighandler_t (*call)(int, sighandler_t), int number,
			    sighandler_t handler)
{
	struct sigaction earlier;
	struct sigaction action;

	sighandler_t result =
		sigaction(number, NULL, &earlier) < 0 ? SIG_ERR : call(number, handler);

	if (result == SIG_ERR)
		return SIG_ERR;
	if (sigaction(number, NULL, &action) == 0 && needs_stand_in(number, &action))
		(void)sigaction(number, &action, NULL);
	return result == SIG_HOLD ? SIG_HOLD : earlier.sa_handler;
}

HOOK sighandler_t signal(int number, sighandler_t handler)
{
	return install(REAL(signal), number, handler);
}

HOOK sighandler_t bsd_signal(int number, sighandler_t handler)
{
	return install(REAL(signal), number, handler);
}

HOOK sighandler_t sysv_signal(int number, sighandler_t handler)
{
	return install(REAL(__sysv_signal), number, handler);
}

HOOK sighandler_t __sysv_signal(int number, sighandler_t handler)
{
	return install(REAL(__sysv_signal), number, handler);
}

HOOK sighandler_t ssignal(int number, sighandler_t handler)
{
	return install(REAL(signal), number, handler);
}

HOOK sighandler_t sigset(int number, sighandler_t handler)
{
	return install(REAL(sigset), number, handler);
}
