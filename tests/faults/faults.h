/* The loopback scenario that every fault is tried on, and the topics of the suite. */
#ifndef FAULTS_FAULTS_H
#define FAULTS_FAULTS_H

#include "calls.h"
#include "support/node.h"
#include "support/runner.h"

extern const struct device_spec loopback;

enum device_kind {
	PLAIN_SOCK,
	PLAIN_TCP,
	PLAIN_SM,
	PLAIN_AUTO,
	KEYED_SOCK,
	KEYED_TCP,
	DEVICE_KINDS = HAS_OPENSSL ? KEYED_TCP + 1 : KEYED_SOCK
};

/* In place of scenario_setup, for a test that loops over the kinds. */
void scenario_configure(enum device_kind kind);

/* The fixture. The teardown requires that no thread or descriptor is left. */
void scenario_setup(void);
void scenario_teardown(void);

/* Connects, then moves messages and RMA, and requires that all arrives exactly. */
void exchange(const struct node *client, const struct node *server);
/* All of it, from cci_init to cci_finalize. */
void scenario_run(void);

void add_connecting_tests(Suite *suite);
void add_forking_tests(Suite *suite);
void add_group_tests(Suite *suite);
void add_opening_tests(Suite *suite);
void add_posting_tests(Suite *suite);
void add_traffic_tests(Suite *suite);

#endif
