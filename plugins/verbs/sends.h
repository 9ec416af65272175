/* A connection's send queue: segments, bare headers and RMA, and their completions. */
#ifndef VERBS_SENDS_H
#define VERBS_SENDS_H

#include "verbs/state.h"

/* Posts the core's output in one call. Returns whether it stopped only because that was full. */
bool sends_transmit(struct peer *peer);
/* Posts the headers that credits call for and no data has carried. */
void sends_settle_credits(struct verbs *verbs);
/* Takes a lingering peer as far towards its end as it can go now. */
void sends_finish(struct peer *peer);
bool sends_have_room(const struct peer *peer);

/* Takes completions and stirs their peers. Makes no upcall. Returns whether there were any. */
bool sends_poll(struct verbs *verbs);
/* Returns when the RMA of a killed peer touches memory no more. Makes no upcall. */
void sends_stop_rma(struct peer *peer);
/* Gives back what a destroyed queue pair held. */
void sends_forget(struct peer *peer);

#endif
