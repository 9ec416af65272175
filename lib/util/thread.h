/* Threads of ours must leave the program's signals to its own. */
#ifndef UTIL_THREAD_H
#define UTIL_THREAD_H

#include <pthread.h>
#include <signal.h>

/* Like pthread_create, but the thread starts with every signal blocked. */
static inline int thread_start(pthread_t *thread, const pthread_attr_t *attributes,
			       void *(*body)(void *), void *argument)
{
	sigset_t all;
	sigset_t earlier;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &earlier);

	int error = pthread_create(thread, attributes, body, argument);

	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
	return error;
}

#endif
