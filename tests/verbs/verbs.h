/* What the tests of the verbs transport share. They use only the public interface. */
#ifndef TESTS_VERBS_H
#define TESTS_VERBS_H

#include "programs/program.h"
#include "support/pattern.h"
#include "support/peer.h"
#include "support/runner.h"
#include "support/stream.h"
#include "support/usage.h"

/* On the address from the command line. */
extern struct device_spec device;

extern struct node client;
extern struct node server;
extern struct pair pair;
extern struct peer peer;

/* These end the device's section with the lines, which may be NULL. */
void open_nodes(const char *lines);
/* The client, and a peer process that the test stops or kills. */
void open_client_and_peer(const char *lines);
void teardown_library(void);

/* The name of the software device, or NULL outside tests/rdma-guest. */
const char *guest_device(void);
bool is_iwarp(const struct node *node);
/* Reads the number at the start of a file of the guest's device's port. */
double port_figure(const char *file);
/* Runs a shell command, which must succeed. */
void shell(const char *command);

/* Takes CAP_IPC_LOCK away too. Threads and children that start later have the same limit. */
void limit_locked_memory(size_t bytes);

#define expect_last_error(part) assert_contains(cci_last_error(), part)

void add_absence_tests(Suite *suite);
void add_auto_tests(Suite *suite);
void add_connection_tests(Suite *suite);
void add_cost_tests(Suite *suite);
void add_datagram_tests(Suite *suite);
void add_discovery_tests(Suite *suite);
void add_ending_tests(Suite *suite);
void add_flood_tests(Suite *suite);
void add_key_tests(Suite *suite);
void add_link_tests(Suite *suite);
void add_locked_memory_tests(Suite *suite);
void add_perf_tests(Suite *suite);

#endif
