/* An endpoint of this transport, and its connections. */
#ifndef SOCK_PEER_H
#define SOCK_PEER_H

#include "sock/batch.h"
#include "sock/cookies.h"
#include "sock/receiver.h"
#include "sock/sender.h"
#include "sock/share.h"
#include "util/list.h"
#include "util/table.h"
#include "util/timers.h"

enum __attribute__((packed)) peer_state {
	PEER_GREETING,	 /* client: sending HELLO */
	PEER_SECURING,	 /* client with a key: sending its first flight */
	PEER_REQUESTING, /* client: sending REQUEST */
	PEER_GATHERING,	 /* server: some pieces of the request are missing */
	PEER_DECIDING,	 /* server: the program has the request */
	PEER_ACCEPTING,	 /* server: sending ACCEPT */
	PEER_JOINING,	 /* multicast: to be announced at the next turn */
	PEER_OPEN,
	PEER_CLOSING
};

/* This end's last part in the handshake of keys. */
struct flight {
	struct wire_cookie cookie; /* under which that began */
	bool is_over;
	bool has_request; /* some of it */
	uint16_t length;
	uint8_t bytes[CCI_CTP_MAX_FLIGHT];
};

/* What a RESET must show to count. */
struct tokens {
	struct wire_cookie ours, theirs;
};

/* What only the handshake needs. */
struct greeting {
	struct wire_request request;
	uint8_t missing_pieces;
	struct flight *flight;	  /* with a key */
	struct held_tickets held; /* a client's */
	uint8_t data[];
};

struct peer {
	struct sock *sock;
	struct cci_ctp_connection *connection; /* NULL while gathering */
	struct table_entry by_local_id, by_remote_id;
	uint64_t remote_id;
	struct path path;
	enum peer_state state;
	bool reliable;
	bool wants_ack_now; /* on the last packet of what is queued */
	bool owes_ping;	    /* one that is resent until it is acked */
	bool owes_keepalive;
	uint8_t tries; /* of the handshake's present step, or of CLOSE */
	uint32_t max_message;
	uint32_t sender_epoch;
	uint64_t challenge;	  /* 0 unless a datagram has bounced since the peer was heard */
	uint64_t backlog_ping_ns; /* when it may next be pinged for want of backlog room */
	struct list ready;	  /* of the peers with something to send */
	struct list lagging;	  /* of those whose ack waits for a reply, or of the gatherers */
	struct timer timer;
	struct greeting *greeting;
	struct udp_group *group;
	struct cci_ctp_session *session; /* with a key */
	struct tokens *tokens;		 /* likewise */
	struct sender sender;
	struct receiver receiver;
};

struct sock {
	struct cci_ctp_endpoint *endpoint;
	struct udp *udp;
	uint64_t now_ns;
	uint32_t mtu;
	uint16_t seal_bytes; /* what a key adds to a packet, or 0 */
	uint8_t *unsealed;   /* room for any datagram; NULL without a key */
	union cci_ctp_address address;
	struct table by_local_id, by_remote_id;
	struct peer *last_peer;
	struct list ready, lagging;
	struct timers timers;
	struct pool pool;
	struct list gatherers; /* oldest first */
	uint32_t gathering;
	bool streaming; /* the last receive call found something */

	bool conversing; /* the last thing that it found was one small datagram */
	bool may_postpone;
	bool peeked;
	struct peer *postponed_peer; /* whose ack, in the packet below, has not been taken */
	uint64_t postponed_ns;
	struct wire_packet packet;

	const struct peer *last_served; /* only ever compared */
	uint64_t shared_until_ns;	/* more than one connection has sent data lately */
	struct share share;
	uint64_t backlog_room; /* left since the send buffer was last looked at */

	struct batch batch;
	struct tickets tickets;
};

extern const struct cci_ctp_core *core;

#define PEER_COUNT(peer, counter, amount)                                                          \
	((peer)->connection->stats.counter += (amount),                                            \
	 (peer)->sock->endpoint->stats->counter += (amount))

/* Gives it a fresh local id, and a greeting with room for the data. */
struct peer *peer_new(struct sock *sock, const struct path *path, enum peer_state state,
		      uint16_t data_len);
void peer_free(struct peer *peer);
/* Frees it and tells the core. */
void peer_end(struct peer *peer, cci_status_t status);

void peer_set_remote_id(struct peer *peer, uint64_t id);
struct peer *peer_find(struct sock *sock, uint64_t local_id);
struct peer *peer_find_remote(const struct sock *sock, uint64_t remote_id,
			      const union cci_ctp_address *address);

/* The largest datagram that this end's interface takes on the peer's path. */
uint16_t peer_max_datagram(const struct peer *peer);
/* Takes the other end's limits, and starts the sender. */
void peer_agree(struct peer *peer, struct wire_limits theirs);
void peer_establish(struct peer *peer);

static inline bool peer_is_multicast(const struct peer *peer)
{
	return peer->connection->attribute > CCI_CONN_ATTR_UU;
}

static inline void peer_make_ready(struct peer *peer)
{
	if (!list_is_linked(&peer->ready))
		list_append(&peer->sock->ready, &peer->ready);
}

static inline void peer_wake_at(struct peer *peer, uint64_t time_ns)
{
	timers_set(&peer->sock->timers, &peer->timer, time_ns);
}

#endif
