/* A pipe's life: the socket, the hellos and the end. */
#ifndef SM_PIPE_H
#define SM_PIPE_H

#include "sm/sm.h"

cci_status_t pipe_connect(struct sm *sm, struct cci_ctp_connection *connection);
/* Takes a bounded number from the listener, or pauses it until accept_again_ns. */
void pipes_accept(struct sm *sm, uint64_t now_ns);
void pipes_resume_accepting(struct sm *sm);
/* The socket of a pipe that is not open is readable. It may end the pipe. */
void pipe_take_hello(struct pipe *pipe);

void pipe_free(struct pipe *pipe);
/* From progress: frees it and tells the core. */
void pipe_lose(struct pipe *pipe);
/* The same, because the peer has sent what the predicate says. */
void pipe_refuse(struct pipe *pipe, const char *what);

#endif
