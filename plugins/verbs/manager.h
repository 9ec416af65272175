/* Connecting, and the connection manager's events. */
#ifndef VERBS_MANAGER_H
#define VERBS_MANAGER_H

#include "verbs/state.h"

cci_status_t manager_connect(struct cci_ctp_endpoint *endpoint,
			     struct cci_ctp_connection *connection,
			     const union cci_ctp_address *address, const void *data,
			     uint32_t data_len);
/* Acts on a copy of an event that is already acknowledged. Only from progress. */
void manager_take_event(struct verbs *verbs, const struct rdma_cm_event *event);

#endif
