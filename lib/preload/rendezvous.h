/* The two side channels: a Unix socket on one host, and UDP between hosts. Guard held. */
#ifndef PRELOAD_RENDEZVOUS_H
#define PRELOAD_RENDEZVOUS_H

#include "preload/socket.h"

#include <sys/un.h>

enum {
	RENDEZVOUS_URI_BYTES = 256
};

enum outcome {
	OUTCOME_NOTHING,
	OUTCOME_FAILED,
	OUTCOME_FOUND,	 /* the peer has a shim, and the channel leads to it */
	OUTCOME_OFFERED, /* to the peer */
	OUTCOME_OFFER	 /* from the peer: the URI and the ticket are set */
};

struct rendezvous {
	/* Makes the channel, or leaves it as -1. */
	enum outcome (*open)(struct socket *socket);
	enum outcome (*look)(struct socket *socket);
	/* Once the socket is managed, and again at each tick if the channel can lose things. */
	enum outcome (*speak)(struct socket *socket);
	enum outcome (*listen)(struct socket *socket, char uri[RENDEZVOUS_URI_BYTES]);
	bool repeats;
};

extern const struct rendezvous rendezvous_near, rendezvous_far;

/* The inode of the connection's other socket, 0 before its accept. False if it is elsewhere. */
bool neighbour_find(const struct ends *ends, uint64_t *inode);

/* What a process has open under a descriptor, as of one moment. */
struct holding {
	uint64_t flags, mount, inode;
};

/* A pid of 0 is this process. */
bool neighbour_read_holding(pid_t pid, uint32_t fd, struct holding *holding);

/* In the abstract namespace, so that it dies with its socket. */
struct unix_name {
	union {
		struct sockaddr any;
		struct sockaddr_un un;
	} address;
	socklen_t length;
};

struct unix_name unix_name_of(const char *kind, const void *bytes, size_t length);

#endif
