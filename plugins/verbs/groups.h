/* Multicast connections, which have a route and no pipe. */
#ifndef VERBS_GROUPS_H
#define VERBS_GROUPS_H

#include "verbs/state.h"

cci_status_t groups_join(struct peer *peer, union cci_ctp_address *source,
			 const union cci_ctp_address *group);
/* The fabric has answered. Returns an errno. */
int groups_take_join(struct peer *peer, const struct rdma_ud_param *answer);
/* Does nothing to a connection that is in no group. */
void groups_leave(struct peer *peer);

#endif
