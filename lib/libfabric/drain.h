/* Seeing an endpoint's operations to their end, when its port lives on for others. */
#ifndef LIBFABRIC_DRAIN_H
#define LIBFABRIC_DRAIN_H

#include "libfabric/ep.h"

/*
 * These take the port's lock. A drain begins before the disconnect and finishes after it. For
 * fi_shutdown the operations complete as usual; for fi_close, it fails if any had to be dropped.
 */
void drain_begin(struct ep *ep, bool is_closing);
int drain_finish(struct ep *ep);

/* One of a closing endpoint's transmits has completed. The port's lock is held. */
void drain_note_outcome(struct ep *ep, int status);

#endif
