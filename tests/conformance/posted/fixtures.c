#include "posted.h"

#include <inttypes.h>
#include <poll.h>
#include <stdalign.h>
#include <stddef.h>

struct block {
	struct block *older;
	alignas(max_align_t) uint8_t bytes[];
};

static struct block *newest_block;

uint32_t number_of(cci_connection_t *connection)
{
	return (uint32_t)(uintptr_t)connection->context;
}

uint8_t *scratch(size_t length)
{
	struct block *block = malloc(sizeof(*block) + length);

	REQUIRE(block, "out of memory");
	block->older = newest_block;
	newest_block = block;
	return memset(block->bytes, UNTOUCHED, length);
}

uint8_t *patterned(size_t length, uint32_t seed)
{
	uint8_t *bytes = scratch(length);

	pattern_fill(bytes, length, seed);
	return bytes;
}

bool is_untouched(const uint8_t *bytes, size_t length)
{
	return length == 0 || (bytes[0] == UNTOUCHED && memcmp(bytes, bytes + 1, length - 1) == 0);
}

struct outcome check_match_at(const char *file, int line, struct outcome match, uint32_t message,
			      size_t length)
{
	if (match.details.length != length || match.details.stored != length)
		fail_at(file, line, "%" PRIu64 " of %" PRIu64 " bytes were stored, not all of %zu",
			match.details.stored, match.details.length, length);
	if (!pattern_holds(match.details.buffer, length, message))
		fail_at(file, line, "message %u is damaged, or another came in its place", message);
	return match;
}

uint64_t expose(const struct node *node, void *start, size_t length, int flags)
{
	cci_region_t region = {
		.size = sizeof(region), .flags = flags, .start = start, .length = length};
	cci_rma_handle_t *handle = NULL;

	EXPECT_OK(cci_rma_expose(node->endpoint, &region, &handle));
	return cci_rma_key(handle);
}

/* No test has a region with this key, so the write is a round trip that leaves no trace. */
void await_arrival(cci_connection_t *connection)
{
	EXPECT_STATUS(cci_post(connection->endpoint, OP(WRITE, .connection = connection, .key = 1,
							.flags = CCI_FLAG_BLOCKING)),
		      CCI_ERR_RMA_HANDLE);
}

cci_details_t await_unexpected(const struct node *node, const cci_op_t *receive)
{
	cci_details_t details;
	int status = CCI_ENOMSG;

	WAIT_UNTIL((status = cci_peek(node->endpoint, receive, &details, sizeof(details))) !=
		   CCI_ENOMSG);
	EXPECT_OK(status);
	return details;
}

int try_peek(const struct node *node, const cci_op_t *receive)
{
	cci_details_t details;

	return cci_peek(node->endpoint, receive, &details, sizeof(details));
}

void expect_drained(const struct node *node)
{
	cci_event_t *event = NULL;

	expect_nothing_set_aside();
	REQUIRE(cci_get_event(node->endpoint, &event) != CCI_SUCCESS, "got an unexpected %s %zu",
		cci_event_type_str(event->type), (size_t)(uintptr_t)event->send.context);
}

bool is_readable(cci_os_handle_t handle, int timeout_ms)
{
	return poll(&(struct pollfd){.fd = handle, .events = POLLIN}, 1, timeout_ms) == 1;
}

static void teardown_posted(void)
{
	expect_nothing_set_aside();
	teardown_library();
	while (newest_block) {
		struct block *block = newest_block;

		newest_block = block->older;
		free(block);
	}
}

TCase *posted_topic(Suite *suite, const char *name, SFun setup)
{
	return runner_add_topic(suite, name, setup, teardown_posted);
}

void add_posted_tests(Suite *suite)
{
	add_post_argument_tests(suite);
	add_tag_tests(suite);
	add_level_tests(suite);
	add_multi_receive_tests(suite);
	add_push_back_tests(suite);
	add_random_matching_tests(suite);
	add_key_tests(suite);
	add_atomic_tests(suite);
	add_counter_tests(suite);
	add_address_tests(suite);
	add_identity_tests(suite);
	add_group_tests(suite);
	add_cancel_tests(suite);
	add_control_tests(suite);
	add_departure_tests(suite);
	add_scale_tests(suite);
#if IS_PLAIN_BUILD
	add_lock_tests(suite);
#endif
	if (getenv("HUGE_MESSAGE"))
		add_huge_tests(suite);
}
