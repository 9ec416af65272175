/* Where the log's lines go. The caller holds the log's lock. */
#ifndef SYS_LOG_FILE_H
#define SYS_LOG_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Takes stderr, stdout, or a path with %h and %p. After a failure, lines go to stderr. */
bool log_file_open(const char *name);
void log_file_close(void);
/* In a forked child, which opens its own file when it has something to write. */
void log_file_forget(void);

bool log_file_is_path(void);
/* False if the file has failed, in which case the line is not written and stderr takes over. */
bool log_file_write(const char *line, size_t length);
/* The cause of the last failure. */
const char *log_file_problem(void);

#endif
