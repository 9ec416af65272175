/* Connecting and accepting, as the program sees them. Lock held. */
#ifndef CORE_HANDSHAKE_H
#define CORE_HANDSHAKE_H

#include "core/connection.h"

struct connect_call {
	union cci_ctp_address peer;
	const void *data;
	uint32_t data_len;
	cci_conn_attribute_t attribute;
	const void *context;
	uint64_t timeout_ns; /* or NEVER */
};

cci_status_t handshake_connect(struct link *link, const struct connect_call *call);
cci_status_t handshake_answer(struct event *request, bool accept, const void *context);

cci_status_t handshake_requested(struct link *link, const struct cci_ctp_request *request,
				 struct cci_ctp_connection **made);
void handshake_established(struct connection *connection, uint32_t max_message);
/* Raises the CONNECT or ACCEPT event with an error. */
void handshake_fail(struct connection *connection, cci_status_t status);

#endif
