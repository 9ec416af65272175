/* Connecting and accepting, as the program sees them. Lock held. */
#ifndef CORE_HANDSHAKE_H
#define CORE_HANDSHAKE_H

#include "core/dial.h"

/* The caller flushes. */
cci_status_t handshake_connect(struct endpoint *endpoint, const struct connect_call *call,
			       struct connection **made);
/* For a request that the protocol has claimed. Not from an upcall. May free the connection. */
void handshake_answer_managed(struct connection *connection);
cci_status_t handshake_answer(struct event *request, bool accept, const void *context);

cci_status_t handshake_requested(struct link *link, const struct cci_ctp_request *request,
				 struct cci_ctp_connection **made);
/* For a connection that is greeting. It fails as the upcall requested does. */
cci_status_t handshake_raise_request(struct connection *connection,
				     const struct cci_ctp_request *request);
void handshake_established(struct connection *connection, uint32_t max_message);
/* Raises the CONNECT or ACCEPT event. */
void handshake_conclude(struct connection *connection, cci_status_t status);

#endif
