/* Decides which sockets to look at, and runs the timers. */
#ifndef TCP_PROGRESS_H
#define TCP_PROGRESS_H

#include "tcp/state.h"

/* The progress, flush and arm operations. */
bool progress_run(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, enum cci_ctp_haste haste);
void progress_set_deadline(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, bool idle);
bool progress_arm(struct cci_ctp_endpoint *endpoint);

#endif
