/* The messages between the two shims of a connection. Guard held. */
#ifndef PRELOAD_LINK_H
#define PRELOAD_LINK_H

#include "preload/socket.h"

enum {
	LINK_VERSION = 2,
	/* The type in the top byte, and below it how much the sender's program has read. */
	LINK_HEADER_BYTES = 8,
	LINK_LEAST_WINDOW = 4096
};

enum message {
	MESSAGE_DATA = 1,
	MESSAGE_CREDIT,
	MESSAGE_INVITE, /* u32 window: the reader is ready */
	MESSAGE_MOVE,	/* u64 offset, u32 window: DATA follows that many bytes on TCP */
	MESSAGE_MOVED,	/* the reader will not read TCP beyond them */
	MESSAGE_CLOSED, /* the program has closed, and nothing is for the sender to take back */
	MESSAGE_LEAVE,	/* asks for a STOP, and DATA may go on until that comes */
	MESSAGE_STOP,	/* no more DATA, and the sender will take back what is unread */
	MESSAGE_RETURN, /* some of that */
	MESSAGE_RETURNED
};

/* The most that one message carries. */
uint32_t link_payload_bytes(const struct stream *stream);
/* Gives 0, EAGAIN if the link is about to end, or ENOMEM. */
int link_send_view(struct stream *stream, enum message type, struct view *view);
/* A failure breaks the stream, unless the link is about to end. */
void link_send(struct stream *stream, enum message type, const void *body, size_t length);
/* The bytes that would be lost with this process. */
uint32_t link_pending(const struct stream *stream);

/* Whether it is there, and this end has not begun to end it. */
bool link_may_leave(const struct stream *stream);
/* Each does nothing if the link is too far on its way out. */
/* Unlike a STOP, this holds no write back while the peer is stopped. */
void link_ask_to_leave(struct stream *stream);
void link_stop(struct socket *socket);
void link_close(struct socket *socket);

/* It may put that off, and set stop_is_waiting. */
void link_answer_stop(struct socket *socket);

/* Takes a RECV event, and sees to its return. */
void link_take(struct socket *socket, cci_event_t *event);

#endif
