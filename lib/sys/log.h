/* Diagnostics, on stderr or where CCI_LOG_FILE says. */
#ifndef SYS_LOG_H
#define SYS_LOG_H

#include <cci/ctp.h>
#include <stdatomic.h>

/* Reads CCI_DEBUG and CCI_LOG_FILE. Errors and warnings are always shown. */
void log_configure(void);
/* Writes the counts of suppressed lines, and closes the file. Later lines go to stderr. */
void log_close(void);

/* The log's lock is taken after every other. */
void log_before_fork(void);
void log_after_fork(bool in_child);

/* Writes one line, with control characters escaped so that foreign text stays text. */
void log_write(enum cci_ctp_log_class log_class, const char *format, ...)
	__attribute__((format(printf, 2, 3), cold));

extern __attribute__((visibility("hidden"))) atomic_uint log_shown;

static inline bool log_shows(enum cci_ctp_log_class log_class)
{
	return atomic_load_explicit(&log_shown, memory_order_relaxed) & (unsigned)log_class;
}

/* For the paths of a message: if the class is off, it costs a test and evaluates no argument. */
#define LOG_TRACE(log_class, ...)                                                                  \
	(log_shows(log_class) ? log_write(log_class, __VA_ARGS__) : (void)0)

#endif
