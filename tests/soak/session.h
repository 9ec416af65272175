/* A server's connection. It checks and confirms what its visit sends, until that closes. */
#ifndef SOAK_SESSION_H
#define SOAK_SESSION_H

#include "support/expect.h"

struct session;

void session_accept(cci_event_t *request);
void session_handle(struct session *session, cci_event_t *event);
uint32_t sessions_open(void);

#endif
