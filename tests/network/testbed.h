/*
 * Two hosts joined by a cable: the test runs on the near one and an echoing peer on the far one.
 * Each is a network namespace with no way out, and calls its end of the cable "wire".
 */
#ifndef NETWORK_TESTBED_H
#define NETWORK_TESTBED_H

#include "support/peer.h"
#include "support/runner.h"
#include "support/stream.h"
#include "support/usage.h"

/* Loop tests take their family from _i. */
enum family {
	IPV4,
	IPV6,
	FAMILIES
};

struct host {
	struct netns netns;
	const char *addresses[FAMILIES];
};

/* "sock", unless main changes it to "tcp". */
extern const char *testbed_transport;

extern struct host near;
extern struct host far;

extern struct node client;
extern struct peer peer;
extern cci_connection_t *connection;

/* Adds a topic whose tests start with the cable laid, and end by finalizing the library. */
TCase *testbed_add_topic(Suite *suite, const char *name);

struct device_spec device_on(const struct host *host, enum family family);
struct peer_spec peer_on_far_host(enum family family);

void testbed_open_client(enum family family);
/* Starts the peer and then the client, and connects them by RO. */
void testbed_connect_to(const struct peer_spec *spec, enum family family);
void testbed_connect(enum family family);

/* Sends every datagram by itself. Otherwise a whole batch crosses, or is dropped, as one. */
void offload_off(void);

/* Adds an nftables rule for the UDP or TCP that arrives at a host. */
void filter_arrivals(const struct host *host, const char *rule);
void filter_clear(const struct host *host);
/* Fails the test unless some rule's counter has counted. */
void expect_filter_was_hit(const struct host *host);

/* Messages of all sizes come back once each, and RMA moves the right bytes in both directions. */
void expect_exact_traffic(void);

void add_address_tests(Suite *suite);
void add_limit_tests(Suite *suite);
void add_loss_tests(Suite *suite);
void add_mtu_tests(Suite *suite);
void add_multicast_tests(Suite *suite);
void add_nat_tests(Suite *suite);
void add_outage_tests(Suite *suite);

#endif
