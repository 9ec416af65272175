/* The operations that make up a turn, and the end of connections. */
#ifndef VERBS_PROGRESS_H
#define VERBS_PROGRESS_H

#include "verbs/state.h"

bool progress_run(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, enum cci_ctp_haste haste);
void progress_flush(struct cci_ctp_endpoint *endpoint, uint64_t now_ns, bool idle);
bool progress_arm(struct cci_ctp_endpoint *endpoint);
void progress_release(struct cci_ctp_connection *connection);
/* Gives lingering connections a last moment, without the core. */
void progress_wind_up(struct verbs *verbs);

#endif
