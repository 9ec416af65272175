/* cci-run --stats. */
#ifndef RUN_REPORT_H
#define RUN_REPORT_H

#include <stdbool.h>
#include <sys/types.h>

/* Makes the totals and names them in the environment. Sets errno if it fails. */
bool report_open(void);
/* Forks. The parent passes signals on, waits, prints the totals and ends as the child did. */
bool report_supervise(void);

#endif
