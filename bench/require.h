#ifndef BENCH_REQUIRE_H
#define BENCH_REQUIRE_H

#include <err.h>
#include <stdlib.h>

/* Passes on the result of a call that fails with -1 and errno. */
static inline long peer_require(long result, const char *action)
{
	if (result < 0)
		err(EXIT_FAILURE, "cannot %s", action);
	return result;
}

#endif
