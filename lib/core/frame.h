/* Frames on lanes, and the table through which the core reaches the protocols above it. */
#ifndef CORE_FRAME_H
#define CORE_FRAME_H

#include "util/bytes.h"
#include "util/inlining.h"
#include "util/numbers.h"

#include <cci/ctp.h>

struct connection;
struct endpoint;
struct event;
struct region;

enum lane {
	LANE_ORDERED, /* messages, and RMA that must keep its place among them */
	LANE_RMA,     /* other RMA and long messages' data, which never wait for a receive buffer */
	LANE_REPLY    /* answers to RMA, which never wait for anything */
};

enum {
	/* A type byte and a 24-bit payload length. The type's own fields and the payload follow. */
	FRAME_PREFIX_BYTES = CCI_CTP_MESSAGE_OVERHEAD,
	FRAME_MAX_HEADER_BYTES = 44,
	/* How far past the consumed offset a lane may be sent. */
	LANE_WINDOW_BYTES = 16 << 20
};

enum frame_verdict {
	FRAME_BEGUN,
	FRAME_WAIT, /* no room; nothing was changed, and begin will be called again */
	FRAME_INVALID
};

enum admission {
	ADMIT_NOW,
	ADMIT_LATER,
	ADMIT_NEVER
};

struct frame_handler {
	uint8_t header_bytes; /* prefix included; 0 for a type that does not exist */
	uint8_t lanes;	      /* a bit for each lane that may carry it */
	enum frame_verdict (*begin)(struct connection *connection, enum lane lane,
				    struct reader *fields, uint32_t length);
	/*
	 * Where the length bytes after the first done go, or NULL to skip them. It may shorten the
	 * length. Good until unlocked.
	 */
	uint8_t *(*place)(struct connection *connection, enum lane lane, uint32_t done,
			  uint32_t *length);
	void (*end)(struct connection *connection, enum lane lane);
};

struct protocol {
	const struct frame_handler *handlers; /* indexed by type */
	uint8_t type_count;
	uint8_t unreliable_type; /* the only one on unreliable connections */
	size_t state_bytes;	 /* zeroed, at the end of every connection */
	/* A short cut between frames of the ordered lane: takes whole messages, and gives their
	 * bytes. */
	size_t (*take_messages)(struct connection *connection, const uint8_t *bytes, size_t length);
	/* The peer has consumed some of what was queued. */
	void (*advance)(struct connection *connection);
	/* The upcalls next_rma and rma_done. */
	bool (*next_native)(struct connection *connection, struct cci_ctp_rma *rma);
	void (*native_done)(struct connection *connection, bool granted);
	/* Asks peers to return its grants, and gives the time after which waiting is no use. */
	uint64_t (*revoke)(struct region *region);
	/* A request: may make the connection managed. False without memory. */
	bool (*claim)(struct connection *connection, const struct cci_ctp_request *request);
	/* For a managed one. Whether to accept it, which is asked outside any upcall. */
	enum admission (*admit)(struct connection *connection);
	void (*opened)(struct connection *connection);
	/* The endpoint's protocol_timer is due. Not from an upcall. */
	void (*review)(struct endpoint *endpoint);

	/* Whether something waits for the peer that no operation in line accounts for. May condemn.
	 */
	bool (*awaits_peer)(struct connection *connection);
	/* The program has given the connection up. Not from an upcall. */
	void (*disown)(struct connection *connection);
	/* Its work keeps it open after that, so the peer must hear that its messages are dropped.
	 */
	void (*announce_closing)(struct connection *connection);
	/* What the peer has yet to confirm, queued or not. */
	uint64_t (*pending_bytes)(struct connection *connection);
	/* It has ended: fail what the state holds. For a managed one, gives whether its peer is
	 * gone. */
	bool (*abort)(struct connection *connection, cci_status_t status);

	/* Its device has failed, and its connections have ended. */
	void (*fail_endpoint)(struct endpoint *endpoint, cci_status_t status);

	/* These free what belongs to an event of cci/ext.h, a connection and an endpoint. */
	void (*free_event)(struct event *event);
	void (*free_connection)(struct connection *connection);
	void (*free_endpoint)(struct endpoint *endpoint);
};

static inline void frame_write_prefix(struct writer *writer, uint8_t type, uint32_t length)
{
	write_u32(writer, (uint32_t)type << 24 | length);
}

static inline uint32_t frame_read_length(struct reader *reader)
{
	return read_u32(reader) & 0xffffff;
}

#endif
