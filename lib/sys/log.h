/* Diagnostics on stderr. */
#ifndef SYS_LOG_H
#define SYS_LOG_H

#include <cci/ctp.h>

/* Reads CCI_DEBUG. Errors and warnings are always shown. */
void log_configure(void);

/* Writes one line, with control characters escaped so that foreign text stays text. */
void log_write(enum cci_ctp_log_class log_class, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
