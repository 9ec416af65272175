/* How the real library lives on its host: the log, limits, CPUs, huge pages and devices' facts. */
#ifndef SYSTEM_SYSTEM_H
#define SYSTEM_SYSTEM_H

#include "support/node.h"
#include "support/runner.h"

#define EXPECT_TEXT(text, part) REQUIRE(strstr(text, part), "\"%.900s\" lacks \"%s\"", text, part)
#define EXPECT_NO_TEXT(text, part) REQUIRE(!strstr(text, part), "\"%.900s\" has \"%s\"", text, part)

extern const struct device_spec sock_device;

/* Its tests run in an empty directory, and log to the file log.PID there. */
TCase *add_topic(Suite *suite, const char *name);
/* These texts last until the next call. */
const char *file_text(const char *path);
const char *log_of(pid_t process);

void add_affinity_tests(Suite *suite);
void add_exit_tests(Suite *suite);
void add_fact_tests(Suite *suite);
void add_limit_tests(Suite *suite);
void add_logging_tests(Suite *suite);
void add_page_tests(Suite *suite);

#endif
