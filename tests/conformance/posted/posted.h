/*
 * What the topics about posted operations share. A process is costly in the RDMA guest, so most of
 * their tests are a list of steps, each of which leaves nothing posted and nothing waiting.
 */
#ifndef CONFORMANCE_POSTED_H
#define CONFORMANCE_POSTED_H

#include "../conformance.h"
#include "support/posting.h"

enum {
	SHORT_BYTES = 100,
	LONG_BYTES = CCI_OP_EAGER_BYTES + 1001,
	/* What scratch memory holds at first. */
	UNTOUCHED = 0xee
};

#define TO_SERVER .connection = pair.client
#define ANY_TAG .ignore = UINT64_MAX
/* The number is the context and the seed of the pattern. */
#define FROM_PATTERN(number, length)                                                               \
	.context = CONTEXT(number), PART(patterned(length, number), length)
#define INTO_SCRATCH(number, length) .context = CONTEXT(number), PART(scratch(length), length)

/* The receive with the first number gets the whole of the message with the second. */
#define EXPECT_MATCH(node, receive, message, length)                                               \
	check_match_at(__FILE__, __LINE__, EXPECT_SOON(node, MATCH, receive, CCI_SUCCESS),         \
		       message, length)
struct outcome check_match_at(const char *file, int line, struct outcome match, uint32_t message,
			      size_t length);

/* The connection's context, which its CLOSED and WRITTEN events have. */
uint32_t number_of(cci_connection_t *connection);

/* Memory that lasts until the test ends. */
uint8_t *scratch(size_t length);
uint8_t *patterned(size_t length, uint32_t seed);
bool is_untouched(const uint8_t *bytes, size_t length);

/* Gives the region's key. */
uint64_t expose(const struct node *node, void *start, size_t length, int flags);

/* Returns once all that was sent on an RO connection has reached the peer's library. */
void await_arrival(cci_connection_t *connection);
/* Waits for an unexpected message that the receive would match. */
cci_details_t await_unexpected(const struct node *node, const cci_op_t *receive);
int try_peek(const struct node *node, const cci_op_t *receive);

/* No event is waiting now. */
void expect_drained(const struct node *node);
bool is_readable(cci_os_handle_t handle, int timeout_ms);

/* Its teardown fails a test that has set an event aside and never expected it. */
TCase *posted_topic(Suite *suite, const char *name, SFun setup);

void add_address_tests(Suite *suite);
void add_atomic_tests(Suite *suite);
void add_cancel_tests(Suite *suite);
void add_control_tests(Suite *suite);
void add_counter_tests(Suite *suite);
void add_departure_tests(Suite *suite);
void add_group_tests(Suite *suite);
void add_huge_tests(Suite *suite);
void add_identity_tests(Suite *suite);
void add_key_tests(Suite *suite);
void add_level_tests(Suite *suite);
void add_lock_tests(Suite *suite);
void add_multi_receive_tests(Suite *suite);
void add_post_argument_tests(Suite *suite);
void add_push_back_tests(Suite *suite);
void add_random_matching_tests(Suite *suite);
void add_scale_tests(Suite *suite);
void add_tag_tests(Suite *suite);

#endif
