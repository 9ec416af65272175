/* Shares an endpoint's socket buffer out among the peers that send it bulk data. */
#ifndef SOCK_SHARE_H
#define SOCK_SHARE_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, with a capacity, is new. */
struct share {
	uint64_t epoch_end_ns;
	uint64_t backlog, worst_backlog; /* bytes read since the socket was last empty */
	uint32_t capacity;
	uint32_t epoch;
	uint32_t senders, last_senders;
	uint32_t chat_epochs; /* left, of holding the queue short for small messages */
	uint32_t overbooking; /* each gets one more fair share for each */
};

/* The stamp is the peer's own, so that it counts once in an epoch. */
void share_note_sender(struct share *share, uint32_t *stamp, uint64_t now_ns);
/* A small message has come from the peer with this stamp. */
void share_note_chat(struct share *share, uint32_t stamp);
void share_note_backlog(struct share *share, uint64_t bytes, bool drained);

/* The bytes that one peer may have waiting in the socket. */
uint32_t share_window(const struct share *share);

#endif
