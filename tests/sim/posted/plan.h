/* Draws operations and posts them. A NULL route is all peers. */
#ifndef SIM_POSTED_PLAN_H
#define SIM_POSTED_PLAN_H

#include "book.h"

/* A send, an RMA, an atomic or a flush. */
void plan_operation(struct player *player, struct route *route);
/* A receive, a multi-receive, a peek or a claim. */
void plan_receive(struct player *player, struct route *route);
void plan_cancel(struct post *post);

/* These give NULL or false if the library did not take it. */
struct post *plan_trial_send(struct player *player, struct route *route);
bool plan_flush(struct player *player, struct route *route);
/* Posts a receive for the oldest unexpected message of the channel, if there is one. */
bool plan_sweep(struct player *player, uint32_t channel);
/* Starts the receives that have only claimed so far, and returns how many. */
uint32_t plan_redeem_claims(struct player *player);

#endif
