/* Listening, and taking pipes that come in. */
#ifndef VERBS_LISTENER_H
#define VERBS_LISTENER_H

#include "verbs/state.h"

cci_status_t listener_open(struct verbs *verbs, const struct cci_ctp_binding *binding);
/* Accepts or rejects it, and takes charge of the event's id. */
void listener_take_request(struct verbs *verbs, const struct rdma_cm_event *event);

#endif
