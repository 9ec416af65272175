/* One attempt at an outgoing pipe. */
#ifndef TCP_DIAL_H
#define TCP_DIAL_H

#include "tcp/state.h"

/* As the connect operation. */
cci_status_t dial_start(struct tcp *tcp, struct cci_ctp_connection *connection,
			const union cci_ctp_address *peer);

#endif
