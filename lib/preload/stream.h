/*
 * The bytes of a managed socket. Each direction is TCP up to an agreed offset, then messages on the
 * *link*, a CCI connection, and TCP again once that ends. docs/preload.md has the protocol.
 * Guard held. Whatever reviews a stream, or polls, may leave its socket plain.
 */
#ifndef PRELOAD_STREAM_H
#define PRELOAD_STREAM_H

#include "preload/path.h"
#include "preload/peer.h"
#include "preload/queue.h"

#include <poll.h>
#include <sys/socket.h>

#define ENDING_EVENTS (POLLRDHUP | POLLERR | POLLHUP)
#define ALL_EVENTS (POLLIN | POLLOUT | ENDING_EVENTS)

struct socket;

enum inflow {
	IN_TCP,
	IN_INVITED,
	IN_CCI,	   /* nothing beyond move_offset may be read from TCP */
	IN_ECHOED, /* what is unread has been given back, and is kept until TCP has brought it again
		    */
	IN_ENDED   /* TCP goes on after what is unread */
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
	struct peer peer; /* on sm */

	enum inflow in;
	struct queue unread;
	uint64_t move_offset;
	uint64_t consumed, reported; /* of what came by the link */
	uint32_t in_window;
	uint64_t to_skip; /* of the echo, because it has been read meanwhile */
	bool is_read_shut;
	bool is_lying_unread; /* since a tick, so that a death would reset, as on TCP */
	bool is_touched;      /* by a read, since the last tick */

	enum outflow out;
	struct queue returned, held;
	uint64_t sent, credited;
	uint32_t out_window;
	uint64_t capacity; /* what the kernel would take of all that is written and unread */
	uint64_t unacked;  /* on TCP, when last asked */
	bool awaits_moved;
	bool is_write_shut;
	bool is_spilling; /* the last message did not get into shared memory at once */
	bool wants_room;
	bool has_written; /* since the last tick */

	bool owes_shutdown[DIRECTION_COUNT];
	bool has_moved;
	bool sent_leave, got_leave, sent_stop, got_stop, got_returned;
	bool sent_closed, got_closed;
	bool is_lossy;	      /* some bytes may not have arrived */
	bool is_broken;	      /* only a reset will do */
	bool is_mixed;	      /* the kernel has a part in its readiness */
	bool stop_is_waiting; /* for an answer, which a process that is ending does not give */
	bool needs_kernel;    /* someone will write to the socket without us */
	bool is_demanded;     /* or read it */
	bool is_hurried;      /* nobody waits for an echo */
	bool is_cut;   /* the kernel's part has ended, and the unread bytes are for our callers */
	int cut_error; /* that they then get, or 0 for the end of the stream */

	/* While the process's death would lose bytes, the kernel is told to reset at a close. */
	bool is_armed;
	struct linger linger; /* the program's, meanwhile */

	bool is_nonblocking;
	uint64_t timeout_ns[DIRECTION_COUNT];

	/* These deadlines are 0 if they are not running. */
	uint64_t alarm_ns;	/* TCP has shown something that the link has not explained */
	uint64_t doubt_ns;	/* the link has ended, and TCP has not */
	uint64_t neglect_ns;	/* nobody reads */
	uint64_t idle_ns;	/* nobody uses it, and another process may */
	uint64_t fork_ns;	/* a fork waits no longer for it to go back */
	uint64_t skip_ns;	/* a read waits no longer for the echo of what it took */
	uint64_t written_ns;	/* when a tick last found has_written */
	uint64_t read_in_doubt; /* from TCP, when that deadline was set */
	uint64_t idle_bytes;	/* read and written, when that one was */
};

/* Whether TCP must not be read beyond move_offset. */
static inline bool stream_owns_input(const struct stream *stream)
{
	return stream->in == IN_CCI || stream->in == IN_ECHOED;
}

/* Between hosts, only this end can put what the peer has not read back into TCP. */
static inline bool stream_needs_return(const struct stream *stream)
{
	return stream->path != PATH_SM && stream->out == OUT_CCI &&
	       stream->sent != stream->credited;
}

static inline void stream_demand(struct stream *stream)
{
	stream->needs_kernel = true;
	stream->is_demanded = true;
	stream->is_hurried = true;
}

/* stream.c: its life. */
void stream_start(struct socket *socket);
/* After the program has changed the socket's blocking or timeouts. */
void stream_read_settings(struct socket *socket);
/* Takes every step that is possible now. */
void stream_review(struct socket *socket);
/* Starts to take both directions back to TCP. */
void stream_leave(struct socket *socket);
/* Gives 0 or a negative errno. */
int stream_shutdown(struct socket *socket, int how);
void stream_reset(struct socket *socket);
void stream_drop_link(struct stream *stream);
/* Whether nothing more can come by the link or is owed to TCP. */
bool stream_is_settled(const struct socket *socket);
/* Whether any managed socket can become ready with no message on a link. */
bool streams_are_mixed(void);
/* While the process is about to end, nothing begins to go back, and unread bytes mean a reset. */
void streams_set_ending(bool is_ending);
bool streams_are_ending(void);
/* Only for a moment, after which a STOP is answered after all. */
bool streams_expect_death(void);
void stream_abandon(struct stream *stream);

/* vigil.c */
/* Acts on the deadlines, and gives the time of the next tick or NEVER. */
uint64_t stream_tick(struct socket *socket, uint64_t time_ns);
/* The kernel has news of the socket, as poll's events. */
void stream_alert(struct socket *socket, uint32_t events);
/* The link has ended, and nobody has said goodbye. */
void stream_lose_link(struct socket *socket);
void stream_resolve_doubt(struct socket *socket);
/* Whether the peer has written past its shim, so that nobody can say where those bytes belong. */
bool stream_has_stray_bytes(const struct socket *socket);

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
/* On sm, the peer has closed or died. Writes what is unread to its socket, for any reader. */
void stream_echo_for_peer(struct socket *socket);
/* Lets the kernel take over once it has the echo. */
void stream_match_echo(struct socket *socket);

/* Whether the program has read bytes that TCP will bring again, and should do so soon. */
bool stream_awaits_skip(struct socket *socket);

bool stream_has_room(struct socket *socket);
/* Whether the program has written past the shim, ahead of bytes that it wrote earlier. */
bool stream_has_written_unseen(const struct socket *socket);
void stream_write_backlog(struct socket *socket);
/* Whether the link's end, or this process's, would lose bytes. */
bool stream_is_at_risk(struct stream *stream);
void stream_set_armed(struct socket *socket, bool is_armed);

/* readiness.c: what poll would give. Events that are not wanted may be missing. */
uint32_t stream_events(struct socket *socket, uint32_t wanted);

#endif
