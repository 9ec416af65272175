/*
 * The way to the kernel for a plain socket, with no lock. A direction moves only when no call that
 * came this way is still under way, so the count of its bytes is then exact. Guard not held.
 */
#ifndef PRELOAD_GATE_H
#define PRELOAD_GATE_H

#include "preload/socket.h"

/* Gives NULL if the descriptor is none of ours. Unless it is managed, the caller must leave. */
struct socket *gate_enter(int fd, enum direction direction, bool *is_managed);
/* The bytes are those that the call has taken from the kernel or given to it. */
void gate_leave(struct socket *socket, enum direction direction, uint64_t bytes);

#endif
