/* The shim's part in a fork. */
#ifndef PRELOAD_CALLS_FORKS_H
#define PRELOAD_CALLS_FORKS_H

#include <stdbool.h>
#include <sys/types.h>

/* Returns whether the handlers are registered. */
bool forks_watch(void);

typedef pid_t fork_call(void);

/* For vfork.S. */
fork_call *forks_choose_vfork(void);

#endif
