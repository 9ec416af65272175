/*
 * The bytes of a managed socket. Each direction is TCP up to an agreed offset, then messages on the
 * *link*, a CCI connection, and TCP again once that ends. docs/preload.md has the protocol.
 * Guard held. Whatever reviews a stream, or polls, may leave its socket plain.
 */
#ifndef PRELOAD_STREAM_H
#define PRELOAD_STREAM_H

#include "preload/path.h"
#include "preload/queue.h"

#include <sys/socket.h>

struct socket;

enum inflow {
	IN_TCP,
	IN_INVITED,
	IN_CCI,	 /* nothing beyond move_offset may be read from TCP */
	IN_ENDED /* TCP goes on after what is unread */
};

enum outflow {
	OUT_TCP,
	OUT_INVITED,
	OUT_CCI,
	OUT_RETURNING, /* the peer is giving back what it has not read */
	OUT_BACKLOG,   /* that, and what was written meanwhile, is going to TCP */
	OUT_LOST       /* the link took bytes with it, so TCP must never go on */
};

struct stream {
	cci_connection_t *link;
	enum path path;

	enum inflow in;
	struct queue unread;
	uint64_t move_offset;
	uint64_t consumed, reported; /* of what came by the link */
	uint32_t in_window;
	bool sees_fin;
	bool is_read_shut;
	bool is_touched; /* by a reader, since the last tick */

	enum outflow out;
	struct queue returned, held;
	uint64_t sent, credited;
	uint32_t out_window;
	bool awaits_moved;
	bool is_write_shut;
	bool wants_room;
	bool has_written; /* since the last tick */

	bool owes_shutdown[DIRECTION_COUNT];
	bool has_moved;
	bool sent_stop, got_stop, got_returned;
	bool sent_closed, got_closed;
	bool is_lossy;	  /* a message may not have arrived */
	bool is_broken;	  /* only a reset will do */
	bool is_demanded; /* by someone who will read the socket without us */
	bool is_cut;	  /* that one has had a reset, and the unread bytes are for our callers */

	/* While the process's death would lose bytes, the kernel is told to reset at a close. */
	bool is_armed;
	struct linger linger; /* the program's, meanwhile */

	bool is_nonblocking;
	uint64_t timeout_ns[DIRECTION_COUNT];

	/* These deadlines are 0 if they are not running. */
	uint64_t alarm_ns;   /* TCP has shown something that the link has not explained */
	uint64_t doubt_ns;   /* the link has ended, and TCP has not */
	uint64_t neglect_ns; /* nobody reads */
	uint64_t written_ns; /* when a tick last found has_written */
};

/* stream.c: its life. */
void stream_start(struct socket *socket);
/* After the program has changed the socket's blocking or timeouts. */
void stream_read_settings(struct socket *socket);
/* Takes every step that is possible now. */
void stream_review(struct socket *socket);
/* Acts on the deadlines, and gives the time of the next tick or NEVER. */
uint64_t stream_tick(struct socket *socket, uint64_t time_ns);
/* The kernel has news of the socket, as poll's events. */
void stream_alert(struct socket *socket, uint32_t events);
/* Starts to take both directions back to TCP. */
void stream_leave(struct socket *socket);
void stream_reset(struct socket *socket);
void stream_lose_link(struct socket *socket);
/* Whether nothing more can come by the link or is owed to TCP. */
bool stream_is_settled(const struct socket *socket);
void stream_abandon(struct stream *stream);

/*
 * reading.c and writing.c. Neither call blocks. They advance the span, and give its bytes, 0 at the
 * end or ahead of an error that the next call should get, or a negative errno.
 */
ssize_t stream_read(struct socket *socket, struct span *span, int flags);
ssize_t stream_write(struct socket *socket, struct span *span, int flags);

/* The bytes that TCP has yet to give before the link's. */
uint64_t stream_prefix_left(const struct socket *socket);
uint64_t stream_unread(struct socket *socket);
void stream_invite(struct socket *socket);

bool stream_has_room(struct stream *stream);
void stream_write_backlog(struct socket *socket);
bool stream_is_at_risk(const struct stream *stream);
void stream_set_armed(struct socket *socket, bool is_armed);

/* readiness.c: what poll would give. Events that are not wanted may be missing. */
uint32_t stream_events(struct socket *socket, uint32_t wanted);
/* Gives 0 or a negative errno. */
int stream_shutdown(struct socket *socket, int how);

#endif
