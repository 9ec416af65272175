/* Each thread's last failure, as a sentence. */
#ifndef SYS_ERROR_H
#define SYS_ERROR_H

#include <cci.h>

/* Records the sentence and returns the status. The arguments may include error_last(). */
cci_status_t error_set(cci_status_t status, const char *format, ...)
	__attribute__((format(printf, 2, 3), cold));

const char *error_last(void);

#endif
