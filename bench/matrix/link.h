/*
 * One library's way of carrying blocks of one size. Each program of the matrix is the same client
 * and server over another link, so all do the same work. A failure ends the program with its cause.
 *
 * A server has one link, to all its peers. Each of those is a link of the client's, whose only peer
 * has the number 0.
 */
#ifndef MATRIX_LINK_H
#define MATRIX_LINK_H

#include <netinet/in.h>

#include "pattern.h"
#include "require.h"

enum {
	LINK_MAX_PEERS = 16,
	LINK_MAX_SLOTS = 64,
	LINK_NAME_BYTES = 4096
};

struct link;

struct link_spec {
	const struct pattern *pattern;
	const char *provider;	/* of libfabric */
	struct in_addr address; /* the server's */
	uint32_t number;	/* of a client's link, as the server knows it */
	uint32_t peers;
	uint32_t slots; /* blocks that may be under way, where the program must provide buffers */
	bool serves;
	bool sleeps; /* in place of polling */
	bool streams;
};

/* What the other end needs to find a link. */
struct link_name {
	_Alignas(uint64_t) char bytes[LINK_NAME_BYTES];
};

struct message {
	uint32_t peer;
	const void *data; /* until the next receive */
	size_t length;
};

/* The spec outlives the link, which lasts as long as the process. */
struct link *link_open(const struct link_spec *spec, struct link_name *name);
/* Both ends call it at once, for one peer after another. */
void link_join(struct link *link, uint32_t peer, const struct link_name *name);

/* Sends the pattern's block with this index. */
void link_send(struct link *link, uint32_t peer, uint64_t index);
struct message link_receive(struct link *link);
/* Lets a library that works only within its calls go on with what was sent. It never waits. */
void link_progress(struct link *link);

/* Zeroed memory. */
void *link_allocate(size_t size);

#endif
