/*
 * A forked process with a channel to the test. It dies with the test. ThreadSanitizer lets a child
 * start threads only if the parent had none, so fork before opening an endpoint.
 */
#ifndef SUPPORT_CHILD_H
#define SUPPORT_CHILD_H

#include <stddef.h>
#include <sys/types.h>

struct child {
	pid_t pid;
	int channel;
};

struct child child_start(void (*body)(int channel, const void *argument), const void *argument);

/* These return once the signal has taken effect. */
void child_pause(const struct child *child);
void child_resume(const struct child *child);
void child_kill(const struct child *child);

/* Fails the test unless the body returned and the sanitizers had no complaint. */
void child_join(const struct child *child);

void channel_send(int channel, const void *message, size_t length);
void channel_receive(int channel, void *message, size_t length);

/* Memory of which children that are forked later see the same bytes. */
void *shared_memory(size_t length);

#endif
