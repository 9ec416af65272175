/* The congestion window and pacing. docs/protocol.md gives the rules and their reasons. */
#ifndef SOCK_CONGESTION_H
#define SOCK_CONGESTION_H

#include "sock/rtt.h"

#include <stdbool.h>

struct congestion {
	uint32_t window;
	uint32_t packet_bytes;
	uint64_t base_rtt_ns; /* with no queue of ours; NEVER until measured */
	uint64_t drain_ns;    /* when to measure it again */
	uint64_t next_send_ns;

	/* A round ends when a packet sent after its start is acked. */
	uint64_t round_end_number;
	uint64_t round_rtt_ns; /* the least */
	uint32_t round_lost;
	uint32_t recent_acked, recent_lost; /* packets, over enough rounds to give a rate */

	uint32_t saved_window;
	uint32_t undo_window;
	uint32_t undo_losses;	  /* that must prove spurious to restore it */
	uint64_t recovery_number; /* signals about packets before this one have been answered */

	uint8_t calm_rounds;
	uint8_t crowded_rounds;
	uint8_t drain_rounds;
	bool starting;
	bool round_limited;
	bool round_marked;
};

/* What one ack showed. */
struct congestion_signal {
	uint64_t now_ns;
	uint64_t rtt_ns; /* 0 without a sample */
	uint64_t highest_number, next_number;
	uint64_t acked_bytes;
	uint32_t acked_packets;
	bool marked;
};

void congestion_init(struct congestion *congestion, uint32_t packet_bytes);
void congestion_on_ack(struct congestion *congestion, const struct congestion_signal *signal);
void congestion_on_loss(struct congestion *congestion, uint64_t number);
void congestion_on_spurious_loss(struct congestion *congestion);
/* Packets were lost through several probe timeouts: nothing is known about the path. */
void congestion_restart(struct congestion *congestion);

/* How many bytes pacing allows now. If none, next_send_ns says when. */
uint64_t congestion_pacing_allowance(const struct congestion *congestion, const struct rtt *rtt,
				     uint64_t now_ns);
/* Limited means that more was ready than the window or pacing allowed. */
void congestion_on_sent(struct congestion *congestion, const struct rtt *rtt, uint64_t bytes,
			bool limited, uint64_t now_ns);

#endif
