/*
 * The steps of a connection. The client ASKs a passive endpoint, which REFUSEs or INVITEs it to the
 * accepting endpoint's port, which it then JOINs. So the connection ends up in the right domain.
 * Behind NAT, that port's address may be a stranger's, so the endpoint's WELCOME proves who it is.
 */
#ifndef LIBFABRIC_GREETING_H
#define LIBFABRIC_GREETING_H

#include "libfabric/name.h"

enum greeting_kind {
	GREETING_ASK = 1,
	GREETING_REFUSE,
	GREETING_INVITE,
	GREETING_JOIN,
	GREETING_WELCOME
};

enum {
	GREETING_MAX_BYTES = 40 + sizeof(union name) + CM_DATA_BYTES
};

struct greeting {
	enum greeting_kind kind;
	uint32_t queue;	      /* the sender's */
	uint64_t id, secret;  /* the accepting endpoint's */
	uint64_t countersign; /* in an INVITE and its WELCOME, and never in the JOIN */
	union name name;      /* the sender's, in an ASK or an INVITE */
	const void *data;     /* the program's; what is over CM_DATA_BYTES is left out */
	size_t data_length;
};

uint32_t greeting_write(const struct naming *naming, const struct greeting *greeting,
			uint8_t bytes[GREETING_MAX_BYTES]);
/* False if it is not one. The data points into the bytes. */
bool greeting_read(const struct naming *naming, const void *bytes, size_t length,
		   struct greeting *greeting);

#endif
