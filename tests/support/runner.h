/* Builds and runs a Check suite whose tests each get a process of their own. */
#ifndef SUPPORT_RUNNER_H
#define SUPPORT_RUNNER_H

#include <check.h>

/* Adds a topic, which CK_RUN_CASE can choose. Either half of the fixture may be NULL. */
TCase *runner_add_topic(Suite *suite, const char *name, SFun setup, SFun teardown);

/*
 * These free the suite and give the program's exit status. Copies of a program share its topics
 * out if TOPIC_CLAIMS names a directory for them, which must start empty.
 */
int runner_run(Suite *suite);
int runner_skip(Suite *suite, const char *reason);

#endif
