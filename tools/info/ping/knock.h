/*
 * Asks the kernel what is at an address. The library waits out a closed port or a missing route,
 * since either may change, and so its timeout does not tell them from silence.
 */
#ifndef PING_KNOCK_H
#define PING_KNOCK_H

#include <cci/ctp.h>
#include <errno.h>

#define KNOCK_ANSWERED 0
#define KNOCK_SILENT EINPROGRESS

struct knock {
	int fd;
	int type;
	int outcome; /* one of those two, or an errno */
	bool is_keyed;
};

/* SOCK_DGRAM sends sock's HELLO, and SOCK_STREAM only connects. The local port is ignored. */
struct knock knock_start(int type, union cci_ctp_address local, const union cci_ctp_address *peer,
			 bool is_keyed);
/* At the socket of an sm endpoint. It is over at once. */
struct knock knock_at_name(const char *name);
/* Brings the outcome up to date and knocks again, without waiting. */
void knock_check(struct knock *knock);
void knock_end(struct knock *knock);

static inline bool knock_has_failed(const struct knock *knock)
{
	return knock->outcome != KNOCK_ANSWERED && knock->outcome != KNOCK_SILENT;
}

#endif
