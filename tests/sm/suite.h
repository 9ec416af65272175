/* What is true of the shared-memory transport alone. */
#ifndef TESTS_SM_SUITE_H
#define TESTS_SM_SUITE_H

#include "support/pattern.h"
#include "support/peer.h"
#include "support/runner.h"
#include "support/usage.h"

extern const struct device_spec sm_device;
/* The test's own TMPDIR. */
extern char scratch[];

/* Adds a topic whose tests each have a scratch directory. */
TCase *add_topic(Suite *suite, const char *name);
/* The text lasts for the next few calls. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *host_name(void);
/* Where the sockets are by default. */
const char *socket_directory(void);
void expect_sentence(const char *part);
/* A number below the bound, from a sequence that the state's first value decides. */
uint32_t draw(uint64_t *state, uint32_t bound);
/* Like node_open, with no OS handle. */
struct node poller_open(void);
struct node poller_open_with(int flags);

struct mapping {
	uintptr_t start, end;
};

/* This process's mappings of memfds with the name. Gives how many there are. */
size_t find_mappings(const char *name, struct mapping *found, size_t capacity);

void add_ring_tests(Suite *suite);
void add_name_tests(Suite *suite);
void add_stranger_tests(Suite *suite);
void add_garbage_tests(Suite *suite);
void add_death_tests(Suite *suite);
void add_shortage_tests(Suite *suite);
void add_fetching_tests(Suite *suite);
void add_cost_tests(Suite *suite);
void add_polling_tests(Suite *suite);

#endif
