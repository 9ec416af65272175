#include "preload/process.h"

#include "preload/calls/real.h"
#include "preload/descriptors.h"
#include "preload/guard.h"
#include "preload/pin.h"
#include "preload/rules.h"
#include "preload/services.h"
#include "preload/share.h"
#include "preload/stats.h"
#include "preload/transfer.h"

static _Thread_local bool forks_inside;

static bool is_any(const struct socket *socket)
{
	return socket->entry.descriptors > 0;
}

static bool survives_exec(const struct socket *socket)
{
	if (socket->entry.descriptors == 1)
		return !(fcntl(socket->entry.fd, F_GETFD) & FD_CLOEXEC);
	for (int fd = 0; socket->entry.descriptors && fd < table_end(); fd++)
		if (table_get(fd) == &socket->entry && !(fcntl(fd, F_GETFD) & FD_CLOEXEC))
			return true;
	return false;
}

static bool may_have_heirs(const struct socket *socket)
{
	return socket->is_managed && socket->share;
}

/* A child of a raw clone has our memory or a copy, but none of our threads. */
static bool can_act(void)
{
	return !this_thread.is_inside && table_end() && getpid() == process_id;
}

void process_prepare_spawn(void)
{
	if (!can_act())
		return;

	GUARD_SCOPE;

	pin_sockets(survives_exec);
}

void process_prepare_exec(void)
{
	if (!can_act())
		return;

	GUARD_SCOPE;

	pin_sockets(survives_exec);
	pin_sockets(may_have_heirs);
	pin_flush();
}

void process_prepare_exit(void)
{
	if (!can_act())
		return;

	GUARD_SCOPE;

	transfers_prepare_exit();
	pin_sockets(may_have_heirs);
	pin_flush();
}

static bool is_managed(const struct socket *socket)
{
	return socket->is_managed && socket->entry.descriptors;
}

void process_prepare_daemon(void)
{
	if (!can_act())
		return;

	GUARD_SCOPE;

	pin_sockets(is_managed);
	pin_flush();
}

void process_turn_off(void)
{
	if (this_thread.is_inside)
		return;

	GUARD_SCOPE;

	shim_is_on = false;
	pin_sockets(is_any);
	services_evict();
}

/* libcci's handlers run within these. */
static void before_fork(void)
{
	forks_inside = this_thread.is_inside;
	if (forks_inside)
		return;
	(void)guard_enter();
	shares_before_fork();
}

static void after_fork_in_parent(void)
{
	if (forks_inside)
		return;
	this_thread.saved_errno = errno;
	guard_leave();
}

static void after_fork_in_child(void)
{
	if (forks_inside)
		return;
	process_id = getpid();
	guard_forget_other_threads();
	services_abandon();
	guard_leave();
}

__attribute__((constructor)) static void start(void)
{
	const int error = errno;

	real_resolve();
	process_id = getpid();
	stats_open();
	shim_is_on = rules_load(program_invocation_short_name, "libcci-preload") &&
		     (rules_allow_any() || stats) &&
		     pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
	errno = error;
}

__attribute__((destructor)) static void stop(void)
{
	process_prepare_exit();
}
