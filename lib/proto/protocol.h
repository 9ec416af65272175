/* The frames that messages and RMA travel in, and their state in a connection. Lock held. */
#ifndef PROTO_PROTOCOL_H
#define PROTO_PROTOCOL_H

#include "core/endpoint.h"

enum frame_type {
	FRAME_MESSAGE = 1,
	FRAME_WRITE_MESSAGE, /* delivered only if the write before it succeeded */
	FRAME_WRITE,
	FRAME_READ,
	FRAME_REPLY,
	FRAME_NOTICE, /* the side data of the write before it */
	FRAME_ATOMIC,
	FRAME_TAGGED,
	FRAME_OFFER, /* a tagged message whose data waits to be pulled */
	FRAME_PULL,
	FRAME_PULLED,
	FRAME_LEASE, /* of a region, for the sender's hardware */
	FRAME_GRANT,
	FRAME_CLOSING,
	FRAME_WITHDRAW, /* of an offer */
	FRAME_IDENTITY, /* the answer to an address vector's call */
	FRAME_TYPE_COUNT
};

enum {
	WRITE_HEADER_BYTES = FRAME_PREFIX_BYTES + 25,
	READ_HEADER_BYTES = FRAME_PREFIX_BYTES + 24,
	REPLY_HEADER_BYTES = FRAME_PREFIX_BYTES + 2,
	NOTICE_HEADER_BYTES = FRAME_PREFIX_BYTES + 20,
	ATOMIC_HEADER_BYTES = FRAME_PREFIX_BYTES + 19,
	TAGGED_HEADER_BYTES = FRAME_PREFIX_BYTES + 23,
	OFFER_HEADER_BYTES = TAGGED_HEADER_BYTES + 16,
	PULL_HEADER_BYTES = FRAME_PREFIX_BYTES + 17,
	LEASE_HEADER_BYTES = FRAME_PREFIX_BYTES + 9, /* and a grant's */
	CLOSING_HEADER_BYTES = FRAME_PREFIX_BYTES + 8,
	WITHDRAW_HEADER_BYTES = FRAME_PREFIX_BYTES + 8,
	IDENTITY_HEADER_BYTES = FRAME_PREFIX_BYTES + 17,
	REQUEST_LANES = LANE_REPLY,
	/* The most that one frame writes or asks for. */
	RMA_CHUNK_BYTES = 1 << 20
};

enum write_flag {
	WRITE_FIRST = 1,
	WRITE_LAST = 2,
	WRITE_ABANDONED =
		4 /* it was cancelled, or its source deregistered, part of the way through */
};

enum verdict {
	VERDICT_REFUSED,
	VERDICT_GRANTED,
	VERDICT_MISALIGNED
};

enum lease_step {
	LEASE_ASKED,
	LEASE_RETURNED
};

enum grant_step {
	GRANT_REFUSED,
	GRANT_GIVEN,
	GRANT_REVOKED
};

struct transfer_list {
	struct transfer *head, *tail;
};

/* The write that a lane is carrying, or carried last. */
struct write_sink {
	uint64_t key, offset;
	uint64_t region_key; /* the library's own, since one that the program chose can be used
				again */
	uint64_t length;     /* of the whole write */
	bool failed;
	bool last;
};

struct protocol_state {
	struct event *message; /* arriving; NULL if it is being dropped */
	struct write_sink sinks[REQUEST_LANES];

	struct transfer_list waiting;		    /* with frames still to queue, in call order */
	struct transfer_list active[REQUEST_LANES]; /* with replies still to come */
	struct transfer *replying;		    /* whose reply is arriving */
	struct transfer_list native; /* with chunks that hardware has yet to finish */
	uint32_t native_bytes;
	uint32_t active_reads;
	bool awaits_identity; /* a call sends nothing until it knows who has answered */
	uint64_t read_bytes;  /* asked for and not yet answered */

	/* NULL until they are needed. */
	struct exchange *exchange;
	struct leases *leases;
	struct grants *grants;
};

extern const struct protocol protocol_table;

static inline struct protocol_state *protocol_state_of(struct connection *connection)
{
	return (struct protocol_state *)connection->protocol_state;
}

#endif
