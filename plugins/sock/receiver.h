/* Which packets have arrived, and whether the peer is owed an ack. Zeroed is new. */
#ifndef SOCK_RECEIVER_H
#define SOCK_RECEIVER_H

#include "sock/wire.h"

enum {
	/* How many acks in a row repeat a range, in case some are lost. */
	RECEIVER_REPEATS = 4
};

enum __attribute__((packed)) ack_need {
	ACK_NOT_OWED,
	ACK_WITH_REPLY, /* or at the first idle turn */
	ACK_THIS_TURN
};

struct receiver {
	struct range ranges[WIRE_MAX_ACK_RANGES];
	uint64_t forgotten; /* nothing is known of numbers below this */
	/* The lowest number that arrived since each of the last acks, inverted so that 0 is none.
	 */
	uint64_t lowest_news[RECEIVER_REPEATS];
	uint32_t range_count;
	uint32_t unacked_bytes;
	uint8_t new_gaps;
	uint8_t marks;
	uint8_t lanes; /* a bit for each that has carried data */
	enum ack_need need;
};

/* Whether it has arrived before, or is too old to tell. */
bool receiver_may_have_seen(const struct receiver *receiver, uint64_t number);

void receiver_record(struct receiver *receiver, uint64_t number, uint32_t bytes,
		     enum ack_need need);

static inline void receiver_owe(struct receiver *receiver, enum ack_need need)
{
	if (need > receiver->need)
		receiver->need = need;
}

/* Whether ranges would be forgotten unreported if the ack waited for the end of the batch. */
static inline bool receiver_is_overflowing(const struct receiver *receiver)
{
	return receiver->need != ACK_NOT_OWED && receiver->new_gaps >= WIRE_MAX_ACK_RANGES / 2;
}

/* Fills in all but the window and the reports, and considers the debt paid. */
void receiver_make_ack(struct receiver *receiver, struct wire_ack *ack);

#endif
