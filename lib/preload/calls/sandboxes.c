/* Calls that the shim's own threads would make fail, or could not live with. */
#include "preload/calls/real.h"
#include "preload/clock.h"
#include "preload/guard.h"
#include "preload/own.h"
#include "preload/services.h"

/* A thread stays in its process for a moment after it has been joined. */
#define ENDING_THREADS_NS SECOND

enum {
	UNSHARES_FROM_THREADS =
		CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM | CLONE_FILES,
	JOINS_WITH_THREADS =
		CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWCGROUP | CLONE_NEWPID,
	/* poll refuses more entries than the limit, and ours come on top of the program's. */
	LEAST_DESCRIPTORS = 32
};

static int call_unshare(int unused, int flags)
{
	(void)unused;
	return REAL(unshare)(flags);
}

/* The guard keeps our threads from starting again meanwhile. */
static int call_without_threads(int (*call)(int fd, int flags), int fd, int flags)
{
	GUARD_SCOPE;

	services_evict();
	for (const uint64_t end_ns = now_ns() + ENDING_THREADS_NS; call(fd, flags) < 0;) {
		if ((errno != EINVAL && errno != EUSERS) || now_ns() >= end_ns)
			return -errno;
		guard_sleep(100 * MICROSECOND);
	}
	return 0;
}

static bool may_have_threads(void)
{
	return !this_thread.is_inside && own_exist();
}

HOOK int unshare(int flags)
{
	if (!(flags & UNSHARES_FROM_THREADS) || !may_have_threads())
		return REAL(unshare)(flags);
	return as_call(call_without_threads(call_unshare, -1, flags));
}

HOOK int setns(int fd, int types)
{
	if ((types && !(types & ~JOINS_WITH_THREADS)) || !may_have_threads())
		return REAL(setns)(fd, types);
	return as_call(call_without_threads(REAL(setns), fd, types));
}

UNCHECKED static void prepare_limit(pid_t process, int resource, uint64_t limit)
{
	if (resource != RLIMIT_NOFILE || limit >= LEAST_DESCRIPTORS || !may_have_threads() ||
	    (process && process != getpid()))
		return;

	GUARD_SCOPE;

	services_evict();
}

HOOK UNCHECKED int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit)
{
	prepare_limit(0, (int)resource, limit->rlim_cur);
	return REAL(setrlimit)(resource, limit);
}

HOOK int setrlimit64(__rlimit_resource_t resource, const struct rlimit64 *limit)
{
	prepare_limit(0, (int)resource, limit->rlim_cur);
	return REAL(setrlimit64)(resource, limit);
}

HOOK int prlimit(pid_t process, enum __rlimit_resource resource, const struct rlimit *limit,
		 struct rlimit *earlier)
{
	if (limit)
		prepare_limit(process, (int)resource, limit->rlim_cur);
	return REAL(prlimit)(process, resource, limit, earlier);
}

HOOK int prlimit64(pid_t process, enum __rlimit_resource resource, const struct rlimit64 *limit,
		   struct rlimit64 *earlier)
{
	if (limit)
		prepare_limit(process, (int)resource, limit->rlim_cur);
	return REAL(prlimit64)(process, resource, limit, earlier);
}
