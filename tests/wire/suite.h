#ifndef WIRE_SUITE_H
#define WIRE_SUITE_H

#include "old_peer.h"
#include "support/posting.h"
#include "support/runner.h"

enum {
	CARRIERS = 2
};

/* For loop tests. */
extern const struct carrier *const carriers[CARRIERS];

/* The library's next event must be a message with this text. */
void expect_text(const char *text);
/* The same, but the caller returns it. */
cci_event_t *hold_text(const char *text);
void send_text(cci_connection_t *connection, const char *text, uint32_t number);
void ask_for_notices(void);

void add_handshake_tests(Suite *suite);
void add_datagram_tests(Suite *suite);
void add_record_tests(Suite *suite);
void add_frame_tests(Suite *suite);
void add_version_1_tests(Suite *suite);
void add_keyed_tests(Suite *suite);

/* Whether the program has a network namespace of its own. */
extern bool is_isolated;

#endif
