/* One tagged message by address from each passing endpoint, so that address vectors churn too. */
#ifndef SOAK_POSTCARD_H
#define SOAK_POSTCARD_H

#include "support/expect.h"

void postcard_await(cci_endpoint_t *endpoint);
void postcard_send(cci_endpoint_t *endpoint, const char *uri);
bool postcard_is_under_way(void);
/* For the events that name no connection. */
void postcard_handle(cci_event_t *event);

#endif
