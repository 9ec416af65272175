/* A connection's queue pair, from its making to its end. None of these makes an upcall. */
#ifndef VERBS_PEER_H
#define VERBS_PEER_H

#include "verbs/state.h"

/* ENOBUFS at the limit, or EAGAIN if a connection that is closing will make room. */
cci_status_t peer_new(struct verbs *verbs, struct peer **made);
void peer_free(struct peer *peer);
struct peer *peer_find(const struct verbs *verbs, uint32_t queue_pair);

/* Both return an errno. The second also notes what the connection's route needs. */
int peer_make_queue_pair(struct peer *peer);
int peer_start_queue_pair(struct peer *peer, uint8_t reads_in, uint8_t reads_out);
void peer_destroy_queue_pair(struct peer *peer);

/* The pipe is of no more use. If the core still has the connection, progress will tell it. */
void peer_fail(struct peer *peer, const char *reason);
/* The core has let go. The pipe closes when what it has sent has arrived. */
void peer_linger(struct peer *peer);
/* The core has let go, or been told. The pipe closes now, and the peer is freed soon. */
void peer_kill(struct peer *peer);

static inline void peer_stir(struct peer *peer)
{
	if (!list_is_linked(&peer->stirred))
		list_append(&peer->verbs->stirred, &peer->stirred);
}

/* The first in one of the lists by state, or NULL. */
static inline struct peer *peer_first(const struct list *list)
{
	return list_is_empty(list) ? NULL : CONTAINER_OF(list->next, struct peer, in_state);
}

#endif
