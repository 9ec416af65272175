/* A connect's attempts at its peer, until one is answered. Lock held. */
#ifndef CORE_DIAL_H
#define CORE_DIAL_H

#include "core/connection.h"

struct connect_call {
	union cci_ctp_address peer;
	const void *data;
	uint32_t data_len;
	cci_conn_attribute_t attribute;
	const void *context;
	uint64_t timeout_ns; /* or NEVER */
};

struct dial {
	union cci_ctp_address peer;
	bool is_waiting; /* no transport holds the connection */
	uint64_t due_ns; /* of the next attempt */
	uint32_t data_len;
	uint8_t data[];
};

/* Makes the first attempt. */
cci_status_t dial_start(struct connection *connection, const struct connect_call *call);
/* The transport has forgotten an attempt that nobody answered. */
void dial_again_later(struct connection *connection);
/* The next attempt is due. Not from an upcall. */
void dial_again(struct connection *connection);
void dial_finish(struct connection *connection);

static inline uint64_t dial_due_ns(const struct connection *connection)
{
	return connection->dial ? connection->dial->due_ns : NEVER;
}

#endif
