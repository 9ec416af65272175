/* A pipe's life, from its socket's arrival to its close. */
#ifndef TCP_PIPE_H
#define TCP_PIPE_H

#include "tcp/state.h"

/* The oldest in a phase, or NULL. */
static inline struct pipe *pipe_oldest(const struct tcp *tcp, enum pipe_phase phase)
{
	const struct list *pipes = &tcp->pipes[phase];

	return list_is_empty(pipes) ? NULL : CONTAINER_OF(pipes->next, struct pipe, member);
}

/* Takes the socket. If it gives NULL, with errno, it has closed it. */
struct pipe *pipe_new(struct tcp *tcp, int fd, enum pipe_phase phase);
void pipe_set_phase(struct pipe *pipe, enum pipe_phase phase);
void pipe_await_room(struct pipe *pipe, bool awaits);
/* Takes it out of the epoll set. No other pipe is out. */
void pipe_detach(struct pipe *pipe);
/* Puts that one back, if there is one. It fails if the kernel lacks memory. */
bool pipe_attach(struct tcp *tcp);
/* Ends the pipe where no upcall may say so. Progress finds out. */
void pipe_break(struct pipe *pipe);
/* Closes the socket, but keeps the pipe for progress to lose. */
void pipe_evict(struct pipe *pipe);
void pipe_free(struct pipe *pipe);
/* From progress: frees the pipe, and tells the core unless that has released it. */
void pipe_lose(struct pipe *pipe);

/* Closes it behind its output, now or later. */
void pipe_release(struct pipe *pipe);
/* A lingering pipe has input or room. */
void pipe_linger(struct pipe *pipe);

#endif
