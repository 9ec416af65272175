/* What the two sides of a pipe settle through the connection manager. */
#ifndef VERBS_TERMS_H
#define VERBS_TERMS_H

#include "verbs/state.h"

/* The result points at the bytes, which it fills with our offer. */
struct rdma_conn_param terms_propose(const struct peer *peer, uint8_t bytes[OFFER_BYTES]);
enum offer_reading terms_read(const struct rdma_cm_event *event, struct offer *offer);
void terms_agree(struct peer *peer, const struct offer *theirs);
/* Lowers our depths of reads to theirs, and starts the queue pair. Returns an errno. */
int terms_start(struct peer *peer, const struct rdma_conn_param *theirs,
		struct rdma_conn_param *ours);

#endif
