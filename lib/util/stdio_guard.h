/*
 * Keeps new descriptors off the numbers 0 to 2. A program may have closed those, and whatever it
 * then printed would land in them. Moving a descriptor afterwards would be too late for a print
 * from another thread, and impossible for those that other libraries make.
 */
#ifndef UTIL_STDIO_GUARD_H
#define UTIL_STDIO_GUARD_H

#include <stdbool.h>

/* Evaluates a call that gives a new descriptor, or -1 and errno. */
#define NEW_DESCRIPTOR(call) (stdio_hold(), stdio_release(call))

/* Fills the closed ones with placeholders, on which reads and writes still fail. Holds nest. */
void stdio_hold(void);
/*
 * Takes -1 or a descriptor that was made meanwhile, and gives it back with errno intact. It is
 * moved if the program freed a low number just then.
 */
int stdio_release(int fd);

/* A placeholder counts as closed. */
bool stdio_is_open(int fd);

/* For the fork handlers of each object that links this in. They take its lock last of all. */
void stdio_before_fork(void);
void stdio_after_fork_in_parent(void);
void stdio_after_fork_in_child(void);

#endif
