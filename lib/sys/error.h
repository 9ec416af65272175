/* Each thread's last failure, as a sentence. */
#ifndef SYS_ERROR_H
#define SYS_ERROR_H

#include <cci.h>

enum {
	SENTENCE_BYTES = 1024
};

struct error_memo {
	char sentence[SENTENCE_BYTES];
};

/* Records the sentence and returns the status. The arguments may include error_last(). */
cci_status_t error_set(cci_status_t status, const char *format, ...)
	__attribute__((format(printf, 2, 3), cold));

/* For a failed system call: records "WHAT: CAUSE" and returns the nearest status. */
cci_status_t error_set_errno(int error, const char *what);

const char *error_last(void);

/* Around steps that may fail in a call that does not. */
struct error_memo error_save(void);
void error_restore(const struct error_memo *memo);

#endif
