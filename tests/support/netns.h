/* Network namespaces. They have no names, so they vanish with the test however it ends. */
#ifndef SUPPORT_NETNS_H
#define SUPPORT_NETNS_H

#include <stdbool.h>

struct netns {
	int descriptor;
};

/* Moves this thread into a new namespace with only loopback. False, with errno, if it may not. */
bool netns_isolate(void);

/* Makes such a namespace and leaves this thread where it is. */
struct netns netns_create(void);
void netns_enter(struct netns netns);

/* Runs a shell command in the namespace, and fails the test if any part of it fails. */
void netns_run(struct netns netns, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
