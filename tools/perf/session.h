/* The server's end of one test. A client's failure is reported on stderr and ends only its test. */
#ifndef PERF_SESSION_H
#define PERF_SESSION_H

#include <sys/queue.h>

#include "buffers.h"
#include "protocol.h"

struct session {
	LIST_ENTRY(session) link;
	cci_endpoint_t *endpoint;
	cci_connection_t *connection; /* NULL until accepted; its context is the session */
	struct workload workload;
	struct buffers buffers;
	struct verdict verdict;
	uint32_t posted; /* operations that have yet to complete; their context is the session */
	bool has_ended;
};

/* NULL if the test cannot be run here. */
struct session *session_open(cci_endpoint_t *endpoint, struct workload workload);
/* Its memory is in use until nothing is posted, or the endpoint is gone. */
void session_end(struct session *session);
void session_free(struct session *session);

/* These say whether the session goes on. A next_uri that is not NULL sends the client there. */
bool session_welcome(struct session *session, cci_connection_t *connection, const char *next_uri);
bool session_receive(struct session *session, const cci_event_recv_t *message);
bool session_match(struct session *session, cci_event_t *event);

#endif
