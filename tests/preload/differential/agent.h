/* One end of a connection: a thread or a process that makes the calls it is told to. */
#ifndef DIFFERENTIAL_AGENT_H
#define DIFFERENTIAL_AGENT_H

#include <stdbool.h>
#include <stdint.h>

enum {
	AGENT_SLOTS = 3, /* for descriptors of its socket */
	AGENT_MAX_BYTES = 32 << 10,
	WRITE_FORMS = 7,
	READ_FORMS = 8,
	POLL_FORMS = 4,
	DUP_FORMS = 4,
	ESCAPE_FORMS = 5,
	QUERY_FORMS = 6
};

enum verb {
	LISTEN,	 /* form: IPv6; gives the port */
	CONNECT, /* form: IPv6; flags: without blocking; amount: the port */
	ACCEPT,
	CHAT,	/* amount: round trips; form: it speaks first */
	FLOOD,	/* amount: bytes; form: it writes */
	SETTLE, /* until amount bytes are unread and poll shows the flags */
	WRITE,
	READ,
	POLL,	    /* flags: events; amount: the timeout */
	EPOLL_CTL,  /* form: the operation; flags: events */
	EPOLL_WAIT, /* amount: the timeout */
	TOGGLE_PIPE,
	SHUTDOWN,
	DUP, /* amount: the new slot */
	CLOSE,
	SET_BLOCKING,
	SET_LINGER,
	TIME_OUT, /* a blocking read with SO_RCVTIMEO */
	QUERY,
	ESCAPE, /* reads in a way that needs the kernel */
	FINISH,
	VERB_COUNT
};

struct order {
	enum verb verb;
	int slot, form, flags, amount;
};

struct report {
	int64_t result;
	int error;
	int broken_pipes;
	uint64_t detail; /* a hash of the bytes, or the events */
};

/* Serves orders until the channel closes. */
void agent_serve(int channel);

#endif
