/* Moving bytes between the core and the rings of an open pipe. */
#ifndef SM_TRAFFIC_H
#define SM_TRAFFIC_H

#include "sm/sm.h"

/* The transmit operation. */
bool traffic_transmit(struct cci_ctp_connection *connection);
/* Whether there is input, room that was waited for, or corruption to report. */
bool traffic_is_waiting(struct pipe *pipe);
/* Deals with those, taking chunks until it has so many bytes. It may end the pipe. */
void traffic_serve(struct pipe *pipe, uint32_t most_bytes);

/* Before a release: finds a place for the output that lacked room. */
void traffic_say_farewell(struct pipe *pipe);
/* The peer has closed or died: takes all that it left, and ends the pipe. */
void traffic_finish(struct pipe *pipe);

#endif
