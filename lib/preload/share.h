/*
 * Sockets that several processes hold after a fork. The first to use one may move it while it keeps
 * it busy. If another uses it too, it goes back to TCP for good. Guard held, unless it says
 * otherwise.
 */
#ifndef PRELOAD_SHARE_H
#define PRELOAD_SHARE_H

#include "preload/socket.h"

/* In memory that all those processes have. */
struct share {
	_Atomic pid_t user; /* or 0 */
	_Atomic bool is_contested;
	_Atomic uint32_t holders; /* processes; one that is killed stays counted */
	_Atomic uint64_t keeper;  /* its id, while the user manages the socket */
};

extern pid_t process_id;

/* Without the guard, but within the gate. */
static inline bool share_needs_claim(const struct socket *socket)
{
	const struct share *share = socket->share;

	return share && !socket->is_pinned && share->user != process_id;
}

/* Both wait, and drop the guard, if another process has to give the socket back. */
void share_claim(struct socket *socket);
void share_contest(struct socket *socket);

/* False if it is contested. */
bool share_begin_managing(struct socket *socket);
void share_end_managing(struct socket *socket);
void share_set_held(struct socket *socket, bool is_held);
/* Whether another process may have the socket open. */
bool share_has_heirs(const struct socket *socket);
/* Starts to give it back if it is contested. */
void share_review(struct socket *socket);
void share_drop(struct socket *socket);

/* Gives every socket a share, or else pins it. */
void shares_prepare_fork(void);
void shares_count_child(void);

#endif
