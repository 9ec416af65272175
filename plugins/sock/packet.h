/* Writes an open connection's packets into the batch. Those that give false found no room. */
#ifndef SOCK_PACKET_H
#define SOCK_PACKET_H

#include "sock/peer.h"

/* What to put in a packet. */
struct outline {
	uint8_t flags;
	uint8_t lane;
	uint16_t room;
	uint64_t offset, length; /* of the data, of which it takes as much as fits */
	uint64_t padding;	 /* its first bytes; the rest are zeros */
};

bool packet_emit(struct peer *peer, const struct outline *outline, struct record *record);
/* These have an ack and no data. The second is not tracked, and may be lost. */
bool packet_emit_control(struct peer *peer, uint8_t flags, struct record *record);
void packet_send_control(struct peer *peer, uint8_t flags);

/* Sends one packet of the piece, and says in the record how much of it went. */
bool packet_send_piece(struct peer *peer, const struct piece *piece, uint8_t flags, uint16_t room,
		       struct record *record);
/*
 * The bulk of a transfer: full packets with no ack, from bytes that adjoin. Takes them off the
 * front of the piece, and returns how many went.
 */
uint64_t packets_send_full(struct peer *peer, struct piece *rest, uint64_t allowance);

static inline bool packet_can_track(struct peer *peer)
{
	return records_reserve(&peer->sender.flight, peer->sender.pool);
}

#endif
