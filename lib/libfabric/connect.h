/* Endpoints' names, and both ends of a connection. */
#ifndef LIBFABRIC_CONNECT_H
#define LIBFABRIC_CONNECT_H

#include "libfabric/calls.h"

extern struct fi_ops_cm connect_ops;

/* The port's lock is held for these. */
void connect_on_event(struct port *port, cci_event_t *event);
/* Fails the accepts whose clients never came. */
void connect_expire(struct port *port);

/* Ends whatever connection the endpoint has or is making. It takes the port's lock. */
void connect_abandon(struct ep *ep);

#endif
