/* Gathers a connection's output into writes, and keeps what its socket has no room for. */
#ifndef TCP_OUTPUT_H
#define TCP_OUTPUT_H

#include "tcp/state.h"

/* Makes sure of the buffer for the next write, if memory allows. */
bool output_reserve(struct tcp *tcp);
/* The transmit operation. */
bool output_transmit(struct cci_ctp_connection *connection);
/* Writes the backlog, and returns whether it has all gone. */
bool output_resume(struct pipe *pipe);
/* Makes the backlog independent of the connection and adds its last words, or else drops it. */
void output_make_farewell(struct pipe *pipe);
void output_drop_backlog(struct pipe *pipe);
/* Frees the endpoint's buffers. No pipe is left. */
void output_close(struct tcp *tcp);

#endif
