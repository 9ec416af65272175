/* An adapter that does RMA on pinned memory, late and with no help from the target's library. */
#ifndef STREAM_HARDWARE_H
#define STREAM_HARDWARE_H

#include "pipe.h"

cci_status_t hardware_pin(struct host *host, void *start, uint64_t length, int rights,
			  struct cci_ctp_pin *made);
void hardware_unpin(const struct cci_ctp_pin *pinned);

void hardware_post(struct end *initiator, const struct cci_ctp_rma *rma);
/* These take a parcel that has arrived. */
void hardware_serve(struct end *target, struct parcel *request);
void hardware_finish(struct end *initiator, struct parcel *result);

#endif
