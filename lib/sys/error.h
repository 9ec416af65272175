/* Each thread's last failure, as a sentence. */
#ifndef SYS_ERROR_H
#define SYS_ERROR_H

#include <cci/ctp.h>

enum {
	SENTENCE_BYTES = 1024
};

struct error_memo {
	char sentence[SENTENCE_BYTES];
};

/* Records the sentence and returns the status. The arguments may include error_last(). */
cci_status_t error_set(cci_status_t status, const char *format, ...)
	__attribute__((format(printf, 2, 3), cold));

/*
 * For a failed system call: records "WHAT: CAUSE", with the limit if it hit one. Returns ENOMEM if
 * something ran out, and ERROR otherwise.
 */
cci_status_t error_set_errno(int error, const char *what);
cci_status_t error_set_resource(int error, enum cci_ctp_resource resource, const char *what);

const char *error_last(void);

/* Around steps that may fail in a call that does not. */
struct error_memo error_save(void);
void error_restore(const struct error_memo *memo);

#endif
