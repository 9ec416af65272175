/* Passive endpoints. Each has one of the library's endpoints, and a thread that listens on it. */
#ifndef LIBFABRIC_PASSIVE_H
#define LIBFABRIC_PASSIVE_H

#include "libfabric/greeting.h"

/* A connection request: the handle in its info. */
struct invitation;

int passive_open(struct fid_fabric *fabric, struct fi_info *info, struct fid_pep **made,
		 void *context);

/*
 * Gives the invitation to an endpoint, so that it lasts until that answers. Fails if the handle is
 * not that of a request which is still waiting for an endpoint.
 */
int invitation_take(const struct fid *handle, struct invitation **taken, union name *peer);
/* Sends the answer and frees the invitation. False if the client or the passive endpoint is gone.
 */
bool invitation_answer(struct invitation *invitation, const struct greeting *answer);

#endif
