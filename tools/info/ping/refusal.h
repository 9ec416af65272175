/* The library gives one status for every refusal and names its cause in the log, so that is read.
 */
#ifndef PING_REFUSAL_H
#define PING_REFUSAL_H

#include "finding.h"

#include <stdio.h>

struct diverted_log {
	FILE *file; /* NULL if the log goes its usual way */
	bool is_asked_for;
};

/* Before cci_init. */
struct diverted_log refusal_divert_log(void);
/* Gives the finding its cause. */
void refusal_explain(const struct diverted_log *log, struct finding *finding);
/* After cci_finalize: writes to stderr what would have been logged anyway, and closes the file. */
void refusal_release_log(const struct diverted_log *log);

#endif
