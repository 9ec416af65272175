/* A program's event loop, which hands each event to the ledger. */
#ifndef SIM_POSTED_EVENTS_H
#define SIM_POSTED_EVENTS_H

#include "book.h"

/* Takes at most so many events, and returns how many there were. */
uint32_t player_poll(struct player *player, uint32_t most);
void player_return_held(struct player *player);

#endif
