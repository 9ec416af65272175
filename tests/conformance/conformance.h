/* What the topics of the conformance suite share. Each test runs in a fresh process. */
#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include "support/pattern.h"
#include "support/peer.h"
#include "support/runner.h"
#include "support/stream.h"
#include "support/usage.h"
#include "traits.h"

/* A timeout that must not run out while the peer runs, however loaded the machine is. */
#define SAFE_TIMEOUT_MS scaled(1000, 3000)

enum {
	/* A timeout that a test means to run out. */
	SHORT_TIMEOUT_MS = 200,
	/* The first two are reliable. Loop tests take their attribute from _i. */
	RELIABLE_ATTRIBUTES = 2,
	UNICAST_ATTRIBUTES = 3
};

/* The device under test, from the command line. */
extern struct device_spec device;

extern struct node client;
extern struct node server;
extern struct pair pair;
extern struct peer peer;

/* Fixtures. Each does what the one before it does, and more. */
void setup_config(void);
void setup_library(void);
void setup_nodes(void); /* client and server */
void setup_pair(void);	/* connected, RO */
void teardown_library(void);

/* The client, with pair.client connected to a peer process. The test stops or kills the peer. */
void setup_peer(void);

/* Gives the status of what the peer's death will fail. If that is a timeout, it is shortened. */
cci_status_t prepare_for_death(cci_connection_t *connection);
/* Of verbs devices, these have no datagrams. */
bool is_iwarp(const struct node *node);
/* The service that asks for the node's URI again. */
const char *service_of(const struct node *node);

/* Marks a topic whose outcome could depend on the MTU. */
TCase *size_sensitive(TCase *topic);

void add_argument_tests(Suite *suite);
void add_buffer_tests(Suite *suite);
void add_closing_tests(Suite *suite);
void add_completion_tests(Suite *suite);
void add_connecting_tests(Suite *suite);
void add_conversation_tests(Suite *suite);
void add_crowd_tests(Suite *suite);
void add_datagram_tests(Suite *suite);
void add_device_tests(Suite *suite);
void add_ending_tests(Suite *suite);
void add_endpoint_tests(Suite *suite);
void add_extension_tests(Suite *suite);
void add_failure_tests(Suite *suite);
void add_init_tests(Suite *suite);
void add_interruption_tests(Suite *suite);
void add_message_tests(Suite *suite);
void add_option_tests(Suite *suite);
void add_os_handle_tests(Suite *suite);
void add_posted_tests(Suite *suite);
void add_process_tests(Suite *suite);
void add_rma_handle_tests(Suite *suite);
void add_rma_tests(Suite *suite);
void add_sandbox_tests(Suite *suite);
void add_stats_tests(Suite *suite);
void add_thread_tests(Suite *suite);

#endif
