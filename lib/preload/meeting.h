/* How a socket finds the shim at its other end, and gets its link. Guard held. */
#ifndef PRELOAD_MEETING_H
#define PRELOAD_MEETING_H

#include "preload/address.h"
#include "preload/carrier.h"
#include "util/list.h"
#include "util/siphash.h"

struct socket;

/* The socket is managed from TALKING on. */
enum meeting_stage {
	MEETING_IDLE,
	MEETING_WAITING, /* for a sign of the peer, which the program's own calls look for */
	MEETING_TALKING,
	MEETING_OFFERED, /* the peer has our URI and the ticket */
	MEETING_JOINING
};

struct meeting {
	enum meeting_stage stage;
	enum path path;
	struct ends ends;
	int channel;	    /* unless it is idle */
	struct list member; /* of those that wait, or of those that have offered */
	const struct carrier *carrier;
	bool offers;		   /* and the peer connects */
	struct siphash_key ticket; /* the secret that the connection request shows */
	uint32_t looks;
	uint64_t since_ns; /* when it began to wait, and later to talk */
	uint64_t next_ns;  /* of its tick, or 0 */

	/* On one host. */
	uint64_t peer_inode;
	pid_t peer_pid;
	bool has_shown_socket;

	/* Between hosts. */
	uint64_t nonce, peer_nonce;
};

/* A plain socket has done enough work. A one-shot interest in it may be about to be armed. */
void meeting_try(struct socket *socket, bool is_rearming);
/* Puts the next try off, for twice as long each time. */
void meeting_postpone(struct socket *socket);
/* Sets the next try of a socket that has just stopped being managed. */
void meeting_plan_return(struct socket *socket);
/* Its channel has input. */
void meeting_listen(struct socket *socket);
void meeting_tick(struct socket *socket, uint64_t time_ns);
/* It leaves any review to the caller. */
void meeting_end(struct socket *socket);
void meeting_abandon(struct socket *socket);

void meeting_take_request(const struct carrier *carrier, cci_event_t *request);
/* A connect or an accept has ended, with NULL if it failed. */
void meeting_conclude(struct socket *socket, cci_connection_t *link);

#endif
