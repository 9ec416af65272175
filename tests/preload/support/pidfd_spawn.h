#ifndef PRELOAD_SUPPORT_PIDFD_SPAWN_H
#define PRELOAD_SUPPORT_PIDFD_SPAWN_H

#include <spawn.h>

/* These stand-ins give a process id, and not a descriptor. */
__typeof__(posix_spawn) pidfd_spawn, pidfd_spawnp;

#endif
