/* Takes in connections, also when descriptors are short. */
#ifndef TCP_LISTENER_H
#define TCP_LISTENER_H

#include "tcp/state.h"

/* Sets the endpoint's port. */
cci_status_t listener_open(struct tcp *tcp, const union cci_ctp_address *address);
/* From progress, when the listener is readable. */
void listener_accept(struct tcp *tcp);
void listener_resume(struct tcp *tcp);
/* If the error is a lack of descriptors, frees one that no connection needs. Says if it did. */
bool listener_free_descriptor(struct tcp *tcp, int error);

#endif
