/* The end of an endpoint. */
#ifndef VERBS_CLOSING_H
#define VERBS_CLOSING_H

#include "verbs/state.h"

/* Also for one that is only partly open. */
void closing_close(struct cci_ctp_endpoint *endpoint);

#endif
