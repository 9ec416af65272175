/* What is in flight, what is lost, and what to send next. It does no I/O. */
#ifndef SOCK_SENDER_H
#define SOCK_SENDER_H

#include "sock/congestion.h"
#include "sock/mtu.h"
#include "sock/records.h"
#include "sock/wire.h"

enum {
	/* After this many, probes carry no data and are not tracked: a silent peer costs no memory.
	 */
	SENDER_PATIENT_TIMEOUTS = 8
};

struct sender_lane {
	uint64_t sent;	   /* the first offset that has never been sent */
	uint64_t consumed; /* as the peer reports */
	uint64_t limit;
	struct records lost; /* kept a while after the resend, to notice a spurious loss */
	uint32_t resent;     /* how many of them are dealt with */
	bool stalled;
};

struct sender {
	struct pool *pool;
	uint64_t next_number;
	uint64_t acked_above;  /* one past the highest acked number */
	uint64_t report_above; /* one past the number of the peer's latest packet with an ack */
	uint64_t flight_bytes;
	uint64_t last_sent_ns; /* of a packet that asks for an ack */
	uint64_t loss_ns;      /* when the oldest unacked packet will count as lost */
	struct records flight;
	struct sender_lane lanes[CCI_CTP_LANES];
	struct rtt rtt;
	struct congestion congestion;
	struct mtu mtu;
	uint32_t peer_window;
	uint32_t reorder_packets;
	uint32_t reorder_ns;
	uint8_t timeouts; /* since the last ack of anything new */
	uint8_t polls;	  /* of a peer that has acked everything but not consumed it */
	uint8_t probes_due;
	uint8_t marks;
	uint8_t next_lane;
	bool ping_lost;
};

/* Bytes of a lane. */
struct piece {
	uint64_t offset, length;
	uint8_t lane;
	bool is_resend;
};

void sender_init(struct sender *sender, struct pool *pool, uint16_t max_datagram,
		 uint64_t first_number);
void sender_destroy(struct sender *sender);

/* The next bytes to send, lost ones first, as far as credit allows. Lanes take turns. */
bool sender_next_piece(struct sender *sender, const uint64_t queued[CCI_CTP_LANES],
		       struct piece *piece);
/* The first length bytes of that piece have gone. */
void sender_take(struct sender *sender, const struct piece *piece, uint64_t length);
/* The bytes that the peer is waiting for, which it can take even if it has no room to reorder. */
bool sender_probe_piece(struct sender *sender, struct piece *piece);

/* The bytes that the windows have room for. */
uint64_t sender_room(const struct sender *sender);

/* The caller has reserved room in flight. */
static inline void sender_track(struct sender *sender, struct record record)
{
	records_push(&sender->flight, record);
	sender->flight_bytes += record.size;
	sender->last_sent_ns = record.time_ns;
}

/* Whether the ack speaks only of what was sent. */
bool sender_ack_is_valid(const struct sender *sender, const struct wire_ack *ack);
/* Takes the ack in the peer's packet of this number. Returns the losses that proved spurious. */
uint32_t sender_on_ack(struct sender *sender, const struct wire_ack *ack, uint64_t number,
		       uint64_t now_ns);

uint64_t sender_deadline_ns(const struct sender *sender, const uint64_t queued[CCI_CTP_LANES]);
/* Call when that deadline has come: declares losses, or sets probes_due. */
void sender_on_deadline(struct sender *sender, const uint64_t queued[CCI_CTP_LANES],
			uint64_t now_ns);

#endif
