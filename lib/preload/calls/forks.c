/*
 * A fork takes the guard after every other lock but those that are taken under it: the allocator's
 * and the library's. Handlers run in the reverse of their order, so ours is registered next after
 * the allocator's, and calls the library's itself.
 */
#include "preload/calls/forks.h"

#include "preload/calls/real.h"
#include "preload/carrier.h"
#include "preload/descriptors.h"
#include "preload/guard.h"
#include "preload/pin.h"
#include "preload/process.h"
#include "preload/services.h"
#include "preload/share.h"
#include "util/stdio_guard.h"

#include <dlfcn.h>
#include <string.h>

enum {
	MAX_INNER = 8
};

typedef void handler(void);

extern void *__dso_handle;

static struct handlers {
	handler *prepare, *parent, *child;
} inner[MAX_INNER];
static uint32_t inner_count;
static _Thread_local bool forks_inside;

static void before_fork(void)
{
	forks_inside = this_thread.is_inside;
	if (forks_inside)
		return;
	(void)guard_enter();
	pin_for_fork();
	do {
		while (carriers_are_loading())
			guard_sleep(MILLISECOND);
		shares_prepare_fork();
	} while (carriers_are_loading());
	shares_count_child();
	for (uint32_t i = inner_count; i-- > 0;)
		if (inner[i].prepare)
			inner[i].prepare();
	stdio_before_fork();
}

static void after_fork_in_parent(void)
{
	if (forks_inside)
		return;
	this_thread.saved_errno = errno;
	stdio_after_fork_in_parent();
	for (uint32_t i = 0; i < inner_count; i++)
		if (inner[i].parent)
			inner[i].parent();
	guard_leave();
}

static void after_fork_in_child(void)
{
	if (forks_inside)
		return;
	process_id = getpid();
	stdio_after_fork_in_child();
	for (uint32_t i = 0; i < inner_count; i++)
		if (inner[i].child)
			inner[i].child();
	guard_forget_other_threads();
	services_abandon();
	guard_leave();
}

bool forks_watch(void)
{
	static bool has_tried;
	static bool is_watching;

	if (has_tried)
		return is_watching;
	has_tried = true;

	/* An allocator registers its handlers when it is first used. */
	void *volatile block = malloc(1);

	free(block);
	is_watching = REAL(__register_atfork)(before_fork, after_fork_in_parent,
					      after_fork_in_child, __dso_handle) == 0;
	return is_watching;
}

static const void *object_of(handler *function)
{
	Dl_info info = {0};
	void *address = NULL;

	memcpy(&address, &function, sizeof(address));
	return dladdr(address, &info) ? info.dli_fbase : NULL;
}

HOOK int __register_atfork(handler *prepare, handler *parent, handler *child, void *object)
{
	if (this_thread.is_inside && inner_count < MAX_INNER) {
		inner[inner_count++] = (struct handlers){prepare, parent, child};
		return 0;
	}

	const void *owner = object_of(prepare);

	if (owner != object_of((handler *)malloc))
		(void)forks_watch();
	/* A program that uses CCI itself would take the library's locks and ours in the other
	 * order. */
	if (owner == object_of((handler *)cci_init))
		shim_is_on = false;
	return REAL(__register_atfork)(prepare, parent, child, object);
}

/* It runs no handlers, but a child must not take the parent's links for its own. */
HOOK pid_t _Fork(void)
{
	if (!table_end())
		return REAL(_Fork)();
	before_fork();

	pid_t child = REAL(_Fork)();

	(child ? after_fork_in_parent : after_fork_in_child)();
	return child;
}

HOOK int clone(int (*routine)(void *), void *stack, int flags, void *argument, ...)
{
	va_list rest;

	va_start(rest, argument);

	pid_t *parents_id = va_arg(rest, pid_t *);
	void *storage = va_arg(rest, void *);
	pid_t *childs_id = va_arg(rest, pid_t *);

	va_end(rest);
	if (shim_is_on)
		process_turn_off();
	return REAL(clone)(routine, stack, flags, argument, parents_id, storage, childs_id);
}

/* A child that shared our memory would change the parent's table with each close and dup2. */
__attribute__((used)) fork_call *forks_choose_vfork(void)
{
	return table_end() ? fork : REAL(vfork);
}

#if !defined(__x86_64__) && !defined(__aarch64__)
HOOK pid_t vfork(void)
{
	return fork();
}
#endif
