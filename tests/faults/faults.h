/* The loopback scenario that every fault is tried on, and the topics of the suite. */
#ifndef FAULTS_FAULTS_H
#define FAULTS_FAULTS_H

#include "calls.h"
#include "support/node.h"
#include "support/runner.h"

extern const struct device_spec loopback;

/* The fixture. The teardown requires that no thread or descriptor is left. */
void scenario_setup(void);
void scenario_teardown(void);

/* Connects, then moves messages and RMA, and requires that all arrives exactly. */
void exchange(const struct node *client, const struct node *server);
/* All of it, from cci_init to cci_finalize. */
void scenario_run(void);

void add_forking_tests(Suite *suite);
void add_group_tests(Suite *suite);
void add_opening_tests(Suite *suite);
void add_posting_tests(Suite *suite);
void add_traffic_tests(Suite *suite);

#endif
