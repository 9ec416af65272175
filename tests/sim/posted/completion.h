/* The promises that every operation's end must keep. */
#ifndef SIM_POSTED_COMPLETION_H
#define SIM_POSTED_COMPLETION_H

#include "book.h"

void completion_on_started(struct post *post);
/* A counter tells no more of a failure than CCI_ERROR. */
void completion_on_end(struct post *post, cci_status_t status);
/* Requires a cause for a failure of this kind. */
void completion_check_status(const struct post *post, cci_status_t status);
void completion_on_closed(struct route *route);
struct tally completion_audit(void);

#endif
