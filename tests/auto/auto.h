/* The auto device, on the two hosts of tests/network. */
#ifndef AUTO_AUTO_H
#define AUTO_AUTO_H

#include "../network/testbed.h"

#define EXPECT_CARRIED_BY(connection, name) ck_assert_str_eq(transport_of(connection), name)

const char *transport_of(cci_connection_t *over);
/* The URI with this scheme and no query. The text lasts until the next call. */
const char *plain_uri(const char *scheme, const char *uri);

/* Prepares the peer, on an auto device, and opens the client on the near host. */
void prepare_ends(const struct host *peers_host, enum family family, const char *clients_transport);

void add_choice_tests(Suite *suite);
void add_posted_tests(Suite *suite);
void add_slow_path_tests(Suite *suite);
void add_uri_tests(Suite *suite);

#endif
